"""The steps that Django takes to make one definition of a column into another."""

from collections.abc import Iterator

from wheelgate.checks.database import steps
from wheelgate.checks.database.django.fields import ModelField
from wheelgate.checks.database.steps import Column, Step
from wheelgate.python.evaluator.values import HOLE


def column_changes(table: str, old: ModelField, new: ModelField) -> list[Step]:
    if not (old.column and new.column):
        return []
    name = new.column.name
    found = [
        *_definition(table, old.column, new.column, new.fills_nulls),
        *_indexes(table, old.column, new.column),
    ]
    is_moved = old.target != new.target and HOLE not in old.target + new.target
    if new.is_checked and (is_moved or not old.is_checked):
        positive = steps.AddCheck(table, f"checks that `{table}.{name}` is not negative", columns=(name,))
        found.append(steps.foreign_key(table, (name,)) if new.target else positive)
    is_same = (old.rest, old.target, old.is_checked) == (new.rest, new.target, new.is_checked)
    return found if found or is_same else [steps.Other(table, f"changes a setting of `{table}.{name}`")]


def _definition(table: str, old: Column, new: Column, fills_nulls: bool) -> Iterator[Step]:
    if old.name != new.name:
        yield steps.RenameColumn(table, old.name, new.name)
    kind = new.type if new.type != old.type else None
    nullable = new.nullable if new.nullable != old.nullable else None
    default = new.keeps_default if new.keeps_default != old.keeps_default else None
    if (kind, nullable, default) != (None, None, None):
        yield steps.AlterColumn(
            table, new.name, kind, nullable, default, old, fills_nulls and nullable is False, fills=new.fills
        )


def _indexes(table: str, old: Column, new: Column) -> Iterator[Step]:
    on = (new.name,)
    if new.unique and not old.unique:
        yield steps.AddUnique(table, "", on)
    elif old.unique and not new.unique:
        yield steps.DropConstraint(table, "", "unique constraint", on)
    if new.indexed and not (old.indexed or new.unique):
        yield steps.AddIndex(table, "", on)
    elif old.indexed and not (new.indexed or old.unique):
        yield steps.DropConstraint(table, "", "index", on)
