"""How table definitions differ between two wheels."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.frameworks import DatabaseLibraries, interpreter_of
from wheelgate.checks.database.schema.definitions import (
    CONSTRAINTS,
    Definitions,
    SchemaChange,
    TableDefinition,
)
from wheelgate.checks.database.schema.extraction import python_definitions, sql_definitions
from wheelgate.checks.database.schema.statements import table_statements
from wheelgate.checks.database.schema.stored_fingerprints import (
    stored_form,
    stored_table_form,
    with_stored_forms,
)
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.wording import in_words
from wheelgate.memo import once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import HOLE
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.summary.model import Class
from wheelgate.wheel.contents import Contents, UnreadableError

# Stands in the place of a column for a table that is added or removed.
WHOLE_TABLE = "*"
_Sides = dict[str, tuple[Definitions, Definitions]]


def schema_changes(old: Contents, new: Contents, paths: list[str]) -> Iterator[SchemaChange]:
    """A definition that only moves to another file, or between a class and its mixin, has not changed."""
    changes = list(_changes(_sides(old, new, paths, follows_imports=True)))
    alone = _changes(_sides(old, new, paths, follows_imports=False)) if changes else ()
    return with_stored_forms(changes, alone)


def tables_in(contents: Contents, path: str) -> dict[str, TableDefinition]:
    """By their names in lower case."""
    found = _definitions(contents, path, frozenset(), follows_imports=True)
    return found.tables if isinstance(found, Definitions) else {}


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
                form = stored_table_form(table)
                changes.append(SchemaChange(path, table, WHOLE_TABLE, f"adds table `{table.name}`", form))
        for key, table in before.tables.items():
            if not (key in after.tables or key in arrived or table.is_mixin or HOLE in key):
                changes.append(SchemaChange(path, table, WHOLE_TABLE, f"removes table `{table.name}`"))
        for words, (statement, line) in after.alterations.items():
            changes += _alterations(path, statement, line) if words not in shipped else ()
    yield from _without_repeats(changes)


def _sides(old: Contents, new: Contents, paths: list[str], follows_imports: bool) -> _Sides:
    """The definitions of each file in which they differ."""
    sides: _Sides = {}
    for path in paths:
        summaries = [index_of(side).summary(path) for side in (old, new) if path.endswith(".py")]
        nested = (summary.nested.get(each) for summary in summaries for each in table_statements(summary))
        classes = frozenset(each.name for each in nested if isinstance(each, Class))
        outcomes = [_definitions(side, path, classes, follows_imports) for side in (old, new)]
        match outcomes:
            case [Definitions() as before, Definitions() as after]:
                sides |= {path: (before, after)} if _without_lines(before) != _without_lines(after) else {}
            case _ if path not in old.shared:
                for side, outcome in zip((old, new), outcomes, strict=True):
                    side.unreadable |= {path: outcome} if isinstance(outcome, UnreadableError) else {}
    return sides


def _definitions(
    contents: Contents, path: str, classes: frozenset[str], follows_imports: bool
) -> Definitions | UnreadableError:
    if path.endswith(".py"):
        return _python_definitions(index_of(contents), (path, classes, follows_imports))
    return contents.outcome(path, sql_definitions) if path in contents else Definitions()


@once_each
def _python_definitions(
    index: Index, question: tuple[str, frozenset[str], bool]
) -> Definitions | UnreadableError:
    path, classes, follows_imports = question
    interpreter = (
        interpreter_of(index.contents) if follows_imports else Interpreter(None, DatabaseLibraries())
    )
    try:
        source = index.files.source(path)
        return source.summary.error or python_definitions(interpreter, source, path, classes)
    except (TooMuchWorkError, RecursionError):
        return UnreadableError("its table definitions take too many steps to follow")


def _without_lines(found: Definitions) -> object:
    return {key: replace(table, line=0) for key, table in found.tables.items()}, found.alterations.keys()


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
        yield SchemaChange(
            path, new, column, words, stored_form({column: after or set()}), bool(before and after)
        )


def _is_inherited(column: str, table: TableDefinition, form: object, sides: _Sides, left: bool) -> bool:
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
