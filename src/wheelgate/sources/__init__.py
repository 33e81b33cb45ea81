"""Where wheels come from: paths, URLs, indexes and GitHub."""
