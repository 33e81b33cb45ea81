"""How table definitions differ between two wheels."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from wheelgate.checks.database import steps
from wheelgate.checks.database.frameworks import interpreter_of, isolated_interpreter
from wheelgate.checks.database.schema.definitions import CONSTRAINTS, Definitions, TableDefinition
from wheelgate.checks.database.schema.extraction import python_definitions, sql_definitions
from wheelgate.checks.database.schema.relevance import relevant_parts
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.wording import in_words
from wheelgate.python.changed_values import may_use_changed_value
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import HOLE
from wheelgate.python.model import Class
from wheelgate.python.reader import model_of
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.modules import module_name

# Stands in the place of a column for a table that is added or removed.
WHOLE_TABLE = "*"
_Sides = dict[str, tuple[Definitions, Definitions]]


class SchemaChange(NamedTuple):
    path: str
    table: TableDefinition
    column: str
    words: str
    # What the column has become.
    form: str = ""
    # The column is there on both sides.
    is_redefinition: bool = False
    # Only its own file tells of a change: what it imports shows none.
    is_apparent: bool = False


def schema_changes(old: Contents, new: Contents, paths: list[str]) -> Iterator[SchemaChange]:
    """A definition that only moves to another file, or between a class and its mixin, has not changed."""
    changes = list(_changes(_sides(old, new, paths, follows_imports=True)))
    # Fingerprints hold a column's form as its own file tells it, unless only an imported value changed.
    seen_alone = _changes(_sides(old, new, paths, follows_imports=False)) if changes else ()
    alone = {(each.path, each.words): each for each in seen_alone}
    for each in changes:
        yield each._replace(form=alone.pop((each.path, each.words), each).form)
    yield from (each._replace(is_apparent=True) for each in alone.values())


def _changes(sides: _Sides) -> Iterator[SchemaChange]:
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
                # Fingerprints hold a new table without its undecided columns.
                form = _form(
                    {name: its for name, its in table.columns.items() if name not in table.undecided}
                )
                changes.append(SchemaChange(path, table, WHOLE_TABLE, f"adds table `{table.name}`", form))
        for key, table in before.tables.items():
            if not (key in after.tables or key in arrived or table.is_mixin or HOLE in key):
                changes.append(SchemaChange(path, table, WHOLE_TABLE, f"removes table `{table.name}`"))
        for words, (statement, line) in after.alterations.items():
            changes += _alterations(path, statement, line) if words not in shipped else ()
    yield from _without_repeats(changes)


def _sides(old: Contents, new: Contents, paths: list[str], follows_imports: bool) -> _Sides:
    """Parts that mean the same on both sides are left out of both."""
    sides: _Sides = {}
    for path in paths:
        if path.endswith(".py"):
            before, after = _python_sides(old, new, path, follows_imports)
        else:
            before, after = old.fact(path, sql_definitions), new.fact(path, sql_definitions)
        if before and after:
            sides[path] = before, after
    return sides


def _python_sides(old: Contents, new: Contents, path: str, follows_imports: bool) -> list[Definitions | None]:
    models = [model_of(side, path) if path in side else None for side in (old, new)]
    if any(model is None and path in side for model, side in zip(models, (old, new), strict=True)):
        return [None, None]
    ours, theirs = (set(relevant_parts(model).values()) if model else set() for model in models)
    same = {text for text in ours & theirs if not may_use_changed_value(new, module_name(path) or "", text)}
    if same == ours == theirs:
        return [None, None]
    definitions = (model.nested.get(each) for model in models if model for each in relevant_parts(model))
    classes = {each.name for each in definitions if isinstance(each, Class)}
    found: list[Definitions | None] = []
    for side, model in zip((old, new), models, strict=True):
        interpreter = interpreter_of(side) if follows_imports else isolated_interpreter()
        parts = [each for each, text in relevant_parts(model).items() if text not in same] if model else []
        try:
            found.append(
                python_definitions(interpreter, model, path, parts, classes) if model else Definitions()
            )
        except (TooMuchWorkError, RecursionError):
            side.unreadable.setdefault(
                path, UnreadableError("its table definitions take too many steps to follow")
            )
            found.append(None)
    return found


def _column_changes(
    path: str, old: TableDefinition, new: TableDefinition, sides: _Sides
) -> Iterator[SchemaChange]:
    for column in dict.fromkeys([*new.columns, *old.columns]):
        before, after = old.columns.get(column), new.columns.get(column)
        was, now = old.key_types.get(column), new.key_types.get(column)
        if after and was and now and was != now:
            after = {(form, now) for form in after}
        if before and after:
            if before == after or (column in old.undecided | new.undecided and before & after):
                continue
        elif _is_inherited(column, new, before or after, sides, bool(before)):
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
    sides: _Sides,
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
