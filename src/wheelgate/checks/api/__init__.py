"""The modules and names that a wheel offers, and how they are called."""
