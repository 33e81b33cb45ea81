"""The GitHub Action: what a workflow run adds to a check, and how the outcome gets back to it."""
