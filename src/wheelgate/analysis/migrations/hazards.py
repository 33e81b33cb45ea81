"""Decides which steps can lose data or break the version that is running."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.analysis.migrations import steps
from wheelgate.analysis.migrations.column_types import holds_every_value
from wheelgate.analysis.migrations.database import Database, folded
from wheelgate.analysis.migrations.steps import HOLE, Column, Step
from wheelgate.analysis.migrations.wording import in_words

_ALWAYS_SAFE = (
    steps.CreateTable,
    steps.CreateMissingTables,
    steps.AddIndex,
    steps.DropConstraint,
    steps.ChangeRows,
    steps.CopyRows,
    steps.Other,
    steps.Remark,
    steps.Unread,
)


class Hazard(NamedTuple):
    words: str
    certain: bool = True


class Judged(NamedTuple):
    """A step, completed with what earlier migrations say of its column."""

    step: Step
    hazards: tuple[Hazard, ...] = ()
    on_new_table: bool = False


def needs_history(step: Step) -> bool:
    """Whether the verdict on a step may depend on the shipped migrations."""
    if isinstance(step, steps.AddColumn):
        return _lacks_value(step.column) or step.column.unique
    return not isinstance(step, _ALWAYS_SAFE)


class Judge:
    """Judges the new migrations of one chain, in order, after the steps of the shipped ones."""

    def __init__(self, history: Iterable[Step] = ()) -> None:
        self._database = Database()
        for step in history:
            self._database.apply(step)
        self._has_history = any(map(self._database.has, self._database.tables))
        # A name stays here after a DROP, since two branches of one migration may both drop it.
        self._new_tables: set[str] = set()
        self._new_columns: dict[tuple[str, str], Column] = {}
        self._defaulted: set[tuple[str, str]] = set()
        self._created_here: set[str] = set()
        self._loosened_here: set[str] = set()

    def migration(self, found: Sequence[Step]) -> list[Judged]:
        self._new_columns = {}
        self._created_here = {step.table.lower() for step in found if isinstance(step, steps.CreateTable)}
        self._defaulted = {
            _key(step.table, step.name)
            for step in found
            if isinstance(step, steps.AlterColumn) and step.has_default
        }
        self._loosened_here = {step.table.lower() for step in found if isinstance(step, steps.DropConstraint)}
        judged = []
        for step in map(self._completed, found):
            is_new = step.table.lower() in self._new_tables and HOLE not in step.table
            judged.append(Judged(step, () if is_new else tuple(self._hazards(step)), is_new))
            self._note(step)
            if not isinstance(step, steps.DropConstraint):
                self._database.apply(step)
        # Rows that were unique when the migration began still are when it adds the constraint back.
        added = {step.name for step in found if isinstance(step, steps.AddUnique) and step.name}
        for step in found:
            if isinstance(step, steps.DropConstraint) and step.name not in added:
                self._database.apply(step)
        return judged

    def _note(self, step: Step) -> None:
        table = step.table.lower()
        match step:
            case steps.CreateTable() if not self._database.has(table):
                self._new_tables.add(table)
            case steps.RenameTable(to=to):
                (self._new_tables.add if table in self._new_tables else self._new_tables.discard)(to.lower())
            case steps.AddColumn(column=column) if not self._database.column(table, column.name):
                self._new_columns[_key(table, column.name)] = column
            case steps.RenameColumn(name=name, to=to):
                self._new_columns.pop(_key(table, to), None)
                if added := self._new_columns.get(_key(table, name)):
                    self._new_columns[_key(table, to)] = added

    def _completed(self, step: Step) -> Step:
        if not isinstance(step, steps.AlterColumn):
            return step
        stated = step.before or Column(step.name, nullable=None)
        known = self._database.column(step.table, step.name) or stated
        before = replace(
            stated,
            type=stated.type if stated.type and HOLE not in stated.type else known.type,
            nullable=known.nullable if stated.nullable is None else stated.nullable,
        )
        return replace(step, before=before)

    def _hazards(self, step: Step) -> Iterator[Hazard]:
        # A name that is computed may be one that this migration made.
        name = getattr(step, "name", "")
        certain = not (HOLE in step.table and self._created_here) and not (
            HOLE in name and any(table == step.table.lower() for table, _ in self._new_columns)
        )
        match step:
            case steps.DropColumn() | steps.RenameColumn() | steps.AlterColumn() if (
                _key(step.table, name) in self._new_columns and HOLE not in name
            ):
                return
            case steps.DropTable(if_exists=True) if self._is_scratch(step.table):
                yield Hazard(in_words(step), certain=False)
            case (
                steps.DropTable()
                | steps.RenameTable()
                | steps.DropColumn()
                | steps.RenameColumn()
                | steps.DeleteAllRows()
            ):
                yield Hazard(in_words(step), certain)
            case steps.AddColumn(column=column) if _lacks_value(column):
                is_new = _key(step.table, column.name) in self._new_columns
                if is_new or not self._database.column(step.table, column.name):
                    yield Hazard(f"adds `{step.table}.{column.name}` as NOT NULL without a default", certain)
            case steps.AlterColumn():
                yield from (Hazard(words, sure and certain) for words, sure in self._altered(step))
            case steps.AddUnique():
                yield from (Hazard(words, sure and certain) for words, sure in self._unique(step))
            case steps.RebuildTable():
                yield from self._rebuilt(step)

    def _is_scratch(self, table: str) -> bool:
        """Cleared away before it is created, and made by no shipped migration."""
        return table.lower() in self._created_here and self._has_history and not self._database.has(table)

    def _altered(self, step: steps.AlterColumn) -> Iterator[Hazard]:
        before = step.before or Column(step.name, nullable=None)
        if step.type and (holds := holds_every_value(before.type, step.type)) is not True:
            words = in_words(replace(step, nullable=None, has_default=None))
            yield Hazard(words + ", which may not be a widening" * (holds is None), certain=holds is False)
        defaulted = before.has_default or _key(step.table, step.name) in self._defaulted
        if step.nullable is False and before.nullable is not False and not defaulted:
            # A step that restates the whole column, as MySQL's MODIFY does, may be repeating NOT NULL.
            restated = before.nullable is None and step.type is not None
            yield Hazard(f"makes `{step.table}.{step.name}` NOT NULL without a default", not restated)

    def _unique(self, step: steps.AddUnique) -> Iterator[Hazard]:
        added = [self._new_columns.get(_key(step.table, name)) for name in step.columns]
        if (added and all(added)) or self._database.is_unique(step.table, step.columns):
            return
        # Rows with NULL in any of the columns never clash, and a new column starts as NULL.
        starts_empty = any(column and column.nullable and not column.has_default for column in added)
        # The constraint that it replaces may be stricter, and older than any migration.
        may_replace = step.table.lower() in self._loosened_here and (any(added) or HOLE in step.columns)
        yield Hazard(in_words(replace(step, blocks_writes=False)), not (starts_empty or may_replace))

    def _rebuilt(self, step: steps.RebuildTable) -> Iterator[Hazard]:
        table, old = step.table, self._database.tables[step.table.lower()]
        if not old.is_complete:
            yield Hazard(f"drops table `{table}` and replaces it with a copy")
            return
        new = {column.name.lower(): column for column in step.definition.columns}
        copied = folded(step.copied) or new.keys()
        changes: list[Step] = [
            steps.DropColumn(table, column.name) for key, column in old.columns.items() if key not in copied
        ]
        for key, column in new.items():
            if key in old.columns:
                before = replace(old.columns[key], has_default=column.has_default)
                changes.append(
                    steps.AlterColumn(table, column.name, column.type, column.nullable, None, before)
                )
                changes += [steps.AddUnique(table, "", (column.name,))] if column.unique else []
            elif key not in copied:
                changes.append(steps.AddColumn(table, column))
        changes += [
            steps.AddUnique(table, "", on)
            for on in step.definition.unique
            if folded(on) <= old.columns.keys()
        ]
        found = [hazard for change in changes for hazard in self._hazards(change)]
        yield from (hazard._replace(words=f"{hazard.words} while rebuilding the table") for hazard in found)
        if not found:
            # The drop still takes the table's triggers with it, and can cascade to the rows of others.
            yield Hazard(f"drops table `{table}` and replaces it with a copy that keeps every column")


def _lacks_value(column: Column) -> bool:
    return column.nullable is False and not column.has_default


def _key(table: str, column: str) -> tuple[str, str]:
    return table.lower(), column.lower()
