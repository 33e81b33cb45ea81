"""The names that a wheel offers and how they are called, followed as Python would follow them."""
