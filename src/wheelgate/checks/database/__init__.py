"""Migrations, and table definitions that change without one."""
