"""The one path from sources to a report."""
