"""Says in words what a step does."""

from wheelgate.checks.database import steps
from wheelgate.checks.database.column_types import holds_every_value
from wheelgate.checks.database.steps import Column, Step
from wheelgate.plaintext import count, shorten
from wheelgate.python.evaluator.values import HOLE

_MAX_QUOTED = 90


def in_words(step: Step) -> str:
    return (_about_tables(step) or _about_columns(step) or _about_the_rest(step)).replace(HOLE, "?")


def _about_tables(step: Step) -> str:
    match step:
        case steps.CreateTable(table, columns):
            return f"creates table `{table}`" + (f" ({count(len(columns), 'column')})" if columns else "")
        case steps.CreateMissingTables():
            return "creates whichever of the application's tables are missing"
        case steps.DropTable(table, noun=noun):
            return f"drops {noun} `{table}`"
        case steps.RenameTable(table, to):
            return f"renames table `{table}` to `{to}`"
        case steps.RebuildTable(table):
            return f"rebuilds table `{table}` (create, copy, drop, rename)"
        case steps.ChangeRows(table, verb):
            preposition = {"inserts": "rows into", "rewrites": "rows of", "deletes": "some rows of"}[verb]
            return f"{verb} rows" if table == HOLE else f"{verb} {preposition} `{table}`"
        case steps.CopyRows(table, source):
            return f"copies the rows of `{source}` into `{table}`"
        case steps.DeleteAllRows(table):
            return f"deletes every row of `{table}`"
    return ""


def _about_columns(step: Step) -> str:
    match step:
        case steps.AddColumn(table, column):
            return f"adds `{table}.{column.name}`{_traits(column)}"
        case steps.DropColumn(table, name):
            return f"drops column `{table}.{name}`"
        case steps.RenameColumn(table, name, to):
            return f"renames column `{table}.{name}` to `{to}`"
        case steps.AlterColumn():
            return _altered(step)
    return ""


def _about_the_rest(step: Step) -> str:
    match step:
        case steps.AddIndex(table, _, columns, blocks):
            return f"indexes {_on(table, columns)}" + " without CONCURRENTLY" * blocks
        case steps.AddUnique(table, _, columns, blocks):
            return f"adds a unique constraint on {_on(table, columns)}" + " without CONCURRENTLY" * blocks
        case steps.DropConstraint(table, name, noun, columns):
            return f"drops {noun} `{name}`" if name else f"drops the {noun} on {_on(table, columns)}"
        case steps.Other(_, words) | steps.Remark(_, words):
            return words
    what = step.what if isinstance(step, steps.Unread) else ""
    quoted = shorten(" ".join(what.replace("`", "").split()), _MAX_QUOTED)
    return f"has a step that cannot be read ({quoted})"


def _traits(column: Column) -> str:
    traits = {
        "nullable": column.nullable,
        "NOT NULL": column.nullable is False,
        "with a default": column.keeps_default,
        "with a default only in Python": column.is_python_default,
        "no default": column.nullable is False and not column.has_default,
        "unique": column.unique,
        "indexed": column.indexed and not column.unique,
    }
    listed = ", ".join(trait for trait, holds in traits.items() if holds)
    return f" ({listed})" if listed else ""


def _altered(step: steps.AlterColumn) -> str:
    before = step.old_column
    subject, parts = f"`{step.table}.{step.name}`", []
    if step.type and (step.type != before.type or HOLE in step.type):
        verb = "widens" if holds_every_value(before.type, step.type, step.is_mysql) else "changes the type of"
        was = f" from {before.type}" if before.type not in ("", HOLE) else ""
        parts.append(f"{verb} {subject}{was} to {step.type}")
    if step.nullable is not None and step.nullable != before.nullable:
        parts.append(f"makes {'it' if parts else subject} {'nullable' if step.nullable else 'NOT NULL'}")
    if step.has_default is not None:
        whose = "its default" if parts else f"the default of {subject}"
        parts.append(f"{'sets' if step.has_default else 'drops'} {whose}")
    return " and ".join(parts) or f"alters {subject}, keeping its type and nullability"


def _on(table: str, columns: tuple[str, ...]) -> str:
    listed = shorten(", ".join(columns).replace("`", ""), _MAX_QUOTED)
    return f"`{table}({listed})`" if columns else f"`{table}`"
