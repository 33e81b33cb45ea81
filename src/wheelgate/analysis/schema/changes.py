"""How table definitions differ between two wheels."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations import steps
from wheelgate.analysis.migrations.sql.script import read_sql
from wheelgate.analysis.migrations.steps import HOLE
from wheelgate.analysis.migrations.wording import in_words
from wheelgate.analysis.schema.definitions import CONSTRAINTS, Definitions, TableDefinition
from wheelgate.analysis.schema.extraction import python_definitions, sql_definitions
from wheelgate.analysis.schema.relevance import relevant_parts

# Stands in the place of a column for a table that is added or removed.
WHOLE_TABLE = "*"


class SchemaChange(NamedTuple):
    path: str
    table: TableDefinition
    column: str
    words: str
    # What the column has become.
    form: str = ""
    # The column is there on both sides.
    is_redefinition: bool = False


def schema_changes(old: Contents, new: Contents, paths: list[str]) -> Iterator[SchemaChange]:
    """A definition that only moves to another file, or between a class and its mixin, has not changed."""
    sides = {path: pair for path in paths if (pair := _both_sides(old, new, path))}
    left = {
        key: table
        for before, after in sides.values()
        for key, table in before.tables.items()
        if key not in after.tables
    }
    arrived = {key for before, after in sides.values() for key in after.tables.keys() - before.tables.keys()}
    shipped = {words for before, _ in sides.values() for words in before.alterations}
    changes: list[SchemaChange] = []
    for path, (before, after) in sides.items():
        for key, table in after.tables.items():
            if earlier := before.tables.get(key) or left.get(key):
                changes += _column_changes(path, earlier, table, sides)
            elif not table.is_mixin and HOLE not in key:
                changes.append(
                    SchemaChange(path, table, WHOLE_TABLE, f"adds table `{table.name}`", _form(table.columns))
                )
        for key, table in before.tables.items():
            if not (key in after.tables or key in arrived or table.is_mixin or HOLE in key):
                changes.append(SchemaChange(path, table, WHOLE_TABLE, f"removes table `{table.name}`"))
        for words, (statement, line) in after.alterations.items():
            changes += _alterations(path, statement, line) if words not in shipped else ()
    yield from _without_repeats(changes)


def _both_sides(old: Contents, new: Contents, path: str) -> tuple[Definitions, Definitions] | None:
    """Parts that are the same on both sides are left out of both. None if there is nothing to compare."""
    if not path.endswith(".py"):
        before, after = old.fact(path, sql_definitions), new.fact(path, sql_definitions)
        return (before, after) if before and after else None
    ours, theirs = (side.fact(path, relevant_parts) if path in side else {} for side in (old, new))
    if ours is None or theirs is None or ours.keys() == theirs.keys():
        return None
    before, after = (
        side.fact(
            path, python_definitions, frozenset(line for text, line in own.items() if text not in other)
        )
        if path in side
        else Definitions()
        for side, own, other in ((old, ours, theirs), (new, theirs, ours))
    )
    return (before, after) if before and after else None


def _column_changes(
    path: str, old: TableDefinition, new: TableDefinition, sides: dict[str, tuple[Definitions, Definitions]]
) -> Iterator[SchemaChange]:
    for column in dict.fromkeys([*new.columns, *old.columns]):
        before, after = old.columns.get(column), new.columns.get(column)
        if before == after or (
            not (before and after) and _is_inherited(column, new, before or after, sides, bool(before))
        ):
            continue
        verb = "changes" if before and after else "adds" if after else "removes"
        words = f"{verb} column `{new.name}.{column}`"
        if column == CONSTRAINTS:
            words = f"changes the constraints or indexes of `{new.name}`"
        yield SchemaChange(path, new, column, words, _form({column: after or set()}), bool(before and after))


def _is_inherited(
    column: str,
    table: TableDefinition,
    form: object,
    sides: dict[str, tuple[Definitions, Definitions]],
    left: bool,
) -> bool:
    """Whether the column went to a mixin, or came from one, in the same form."""
    for pair in sides.values():
        here, there = pair[::-1] if left else pair
        for key, other in here.tables.items():
            crossed = other.is_mixin or table.is_mixin
            was_absent = key not in there.tables or column not in there.tables[key].columns
            if crossed and other.columns.get(column) == form and (was_absent or other.is_mixin):
                return True
    return False


def _alterations(path: str, statement: str, line: int) -> Iterator[SchemaChange]:
    for step in read_sql(statement):
        column = CONSTRAINTS
        if isinstance(step, steps.AddColumn):
            column = step.column.name
        elif isinstance(step, steps.DropColumn | steps.RenameColumn | steps.AlterColumn):
            column = step.name
        if HOLE not in step.table + column and not isinstance(step, steps.Unread):
            yield SchemaChange(path, TableDefinition(step.table, line), column.lower(), in_words(step))


def _without_repeats(changes: list[SchemaChange]) -> Iterator[SchemaChange]:
    """An ALTER that goes with a changed CREATE, or an index on a new table, is the same change."""
    seen = set()
    for change in changes:
        table = (change.path, change.table.name.lower())
        if (table, change.column) not in seen and (table, WHOLE_TABLE) not in seen:
            yield change._replace(words=change.words.replace(HOLE, "?"))
        seen.add((table, change.column))


def _form(columns: dict[str, set[Hashable]]) -> str:
    return repr(sorted((name, sorted(map(repr, forms))) for name, forms in columns.items()))
