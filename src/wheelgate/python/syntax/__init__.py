"""The oldest Python that can parse a file."""
