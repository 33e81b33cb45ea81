"""Writes a first policy and workflow for a project."""
