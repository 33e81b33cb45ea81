"""Alembic's revisions and operations, and the SQLAlchemy terms in them."""
