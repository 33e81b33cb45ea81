"""Follows Python migrations symbolically. No code from a wheel is ever run."""
