"""Table definitions in ordinary code, and how they change."""
