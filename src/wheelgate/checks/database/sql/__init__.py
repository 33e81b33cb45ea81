"""Reads SQL scripts, and the SQL inside Python migrations."""
