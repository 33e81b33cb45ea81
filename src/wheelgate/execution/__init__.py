"""Runs uv and other commands, in a temporary folder and under a time limit."""
