"""Whether the new migrations account for a change to a table's definition."""

import re
from collections import defaultdict
from collections.abc import Iterable

from wheelgate.checks.database import steps
from wheelgate.checks.database.schema.changes import WHOLE_TABLE
from wheelgate.checks.database.schema.definitions import CONSTRAINTS, SchemaChange
from wheelgate.checks.database.steps import Reading, Step
from wheelgate.python.evaluator.values import HOLE

# A constraint, foreign key or index changes, and the step does not say on which columns.
_KEYS = "+"


class Coverage:
    """Each migration comes with its text, whose words stand in for the steps that cannot be read."""

    def __init__(self, migrations: Iterable[tuple[Reading, bytes]]) -> None:
        self._columns: dict[str, set[str]] = defaultdict(set)
        self._words: set[str] = set()
        self._creates_missing = False
        for reading, content in migrations:
            for model, field in reading.fields:
                self._columns[loose(model)].add(field)
            for step in reading.steps:
                self._note(step)
            if any(map(is_vague, reading.steps)):
                self._words |= words_in(content.decode("latin-1"))

    def _note(self, step: Step) -> None:
        columns = {name.lower() for name in _columns_of(step)}
        self._creates_missing |= isinstance(step, steps.CreateMissingTables)
        tables = (step.table, step.to) if isinstance(step, steps.RenameTable) else (step.table,)
        for table in tables if columns else ():
            self._columns[loose(table)] |= {CONSTRAINTS, *columns}

    def covers(self, change: SchemaChange) -> bool:
        table, column = change.table, change.column
        wanted = {column, f"{column}_id"} if table.model else {column}
        wanted |= {_KEYS} if change.is_redefinition else set()
        if table.is_mixin or HOLE in table.name:
            touched = set().union(*self._columns.values()) - {WHOLE_TABLE}
        else:
            names = [name for name in self._columns if table.model and name.endswith(loose(table.model))]
            touched = set().union(*(self._columns.get(name, ()) for name in (loose(table.name), *names)))
        if column == WHOLE_TABLE and self._creates_missing and change.form:
            return True
        named = table.name.lower() if column in (WHOLE_TABLE, CONSTRAINTS) else column
        return WHOLE_TABLE in touched or not touched.isdisjoint(wanted) or named in self._words


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def is_vague(step: Step) -> bool:
    columns = _columns_of(step)
    return isinstance(step, steps.Unread) or (bool(columns) and HOLE in "".join((step.table, *columns)))


def loose(name: str) -> str:
    """`UserGroup` is the class of `user_group`, in whichever schema."""
    return name.rpartition(".")[2].replace("_", "").lower()


def _columns_of(step: Step) -> tuple[str, ...]:
    match step:
        case steps.CreateTable() | steps.DropTable() | steps.RenameTable() | steps.RebuildTable():
            return (WHOLE_TABLE,)
        case steps.AddColumn(column=column):
            return (column.name,)
        case steps.DropColumn(name=name) | steps.AlterColumn(name=name):
            return (name,)
        case steps.RenameColumn(name=name, to=to):
            return name, to
        case steps.AddIndex(columns=columns) | steps.AddUnique(columns=columns):
            return (CONSTRAINTS, *columns)
        case steps.DropConstraint() | steps.Other():
            return CONSTRAINTS, _KEYS
    return ()
