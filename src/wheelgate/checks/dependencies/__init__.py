"""Requirements and extras."""
