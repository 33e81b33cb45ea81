"""One wheel, read in place and lazily."""
