"""Follows a wheel's code symbolically, to learn values that no single statement shows. It knows no framework."""
