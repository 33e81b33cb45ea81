"""What differs when both wheels are installed and imported. probe/ does that, and these rules judge it."""
