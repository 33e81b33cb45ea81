"""The wheel's files, metadata and tags."""
