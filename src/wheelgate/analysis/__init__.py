"""Facts read from the text of a wheel, without running any of it."""
