"""Rehearses the upgrade from the baseline to the candidate, on a database and a home of its own."""
