"""Compares two wheels, runs the rules, and leads from sources to a report."""
