"""Compiled code: extension modules and shared libraries."""
