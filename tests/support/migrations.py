"""Writes the text of small migrations."""

import textwrap


def _indented(code, levels=1):
    return textwrap.indent(textwrap.dedent(code).strip("\n") or "pass", "    " * levels)


def revision(name, parent=None, up="", down="", top=""):
    return (
        f"import sqlalchemy as sa\nfrom alembic import op\n{textwrap.dedent(top)}\n"
        f"revision = {name!r}\ndown_revision = {parent!r}\n\n"
        f"def upgrade():\n{_indented(up)}\n\ndef downgrade():\n{_indented(down)}\n"
    )


def django_migration(*operations, after=(), top="", **attributes):
    """`after` holds names in the app `shop`, or (app, name) pairs."""
    dependencies = [("shop", each) if isinstance(each, str) else each for each in after]
    lines = [f"{name} = {value!r}" for name, value in {"dependencies": dependencies, **attributes}.items()]
    lines.append(f"operations = [{', '.join(operations)}]")
    body = _indented("\n".join(lines))
    return (
        "from django.db import migrations, models\nfrom django.db.migrations import *\n"
        f"{textwrap.dedent(top)}\nclass Migration(migrations.Migration):\n{body}\n"
    )
