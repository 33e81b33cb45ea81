"""The one path from sources to a report, shared by the CLI, the action and the Python API."""
