"""How a function or class of the wheel is called."""
