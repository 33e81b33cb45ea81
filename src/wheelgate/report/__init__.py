"""Renders a report. One file per format."""
