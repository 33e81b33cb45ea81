"""A database part of the way through the new migrations: what in it is new, and what has been filled in."""

from collections.abc import Iterable, Sequence
from itertools import product

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.state import Database
from wheelgate.checks.database.steps import Column, Step
from wheelgate.python.evaluator.values import HOLE


class Upgrade:
    """Starts from the steps of the shipped migrations. `begin` and `end` go round each new one."""

    def __init__(self, history: Iterable[Step]) -> None:
        self.database = Database()
        for step in history:
            self.database.apply(step)
        self.has_history = any(map(self.database.has, self.database.tables))
        # A name stays here after a DROP, since two branches of one migration may both drop it.
        self._new_tables: set[str] = set()
        # The columns that were rewritten, and whether their rows may have got different values.
        self._filled: dict[tuple[str, str], bool] = {}
        self._new_columns: dict[tuple[str, str], Column] = {}
        # The columns whose NULL rows were deleted.
        self._cleared: set[tuple[str, str]] = set()
        # The new columns that were there when an earlier migration ran code that was not understood.
        self._maybe_filled: set[tuple[str, str]] = set()
        # The columns that an earlier new migration added only where they were missing.
        self._maybe_old: set[tuple[str, str]] = set()
        self.begin(())

    def begin(self, found: Sequence[Step], is_exhaustive: bool = True) -> None:
        self._steps = found
        # Code that was not understood has run, and may have written to any column.
        self._has_unread_code = not is_exhaustive
        self.created = {step.table.lower() for step in found if isinstance(step, steps.CreateTable)}
        self.loosened = {step.table.lower() for step in found if isinstance(step, steps.DropConstraint)}
        self._had_default = {
            _key(step.table, step.name)
            for step in found
            if isinstance(step, steps.AlterColumn)
            and any(
                each and each.keeps_default
                for each in (step.before, self.database.column(step.table, step.name))
            )
        }
        self._defaulted = {
            _key(step.table, step.name)
            for step in found
            if isinstance(step, steps.AlterColumn) and step.has_default
        }

    def end(self) -> None:
        """Rows that were unique when the migration began still are when it adds the constraint back."""
        self._maybe_filled.update(self._new_columns if self._has_unread_code else ())
        additions = (step for step in self._steps if isinstance(step, steps.AddColumn))
        self._maybe_old |= {_key(step.table, step.column.name) for step in additions if step.if_missing}
        added = {step.name for step in self._steps if isinstance(step, steps.AddUnique) and step.name}
        for step in self._steps:
            if isinstance(step, steps.DropConstraint) and step.name not in added:
                self.database.apply(step)

    def apply(self, step: Step) -> None:
        table = step.table.lower()
        match step:
            case steps.CreateTable() if not self.database.has(table):
                self._new_tables.add(table)
            case steps.RenameTable(to=to):
                (self._new_tables.add if table in self._new_tables else self._new_tables.discard)(to.lower())
            case steps.AddColumn(column=column) if not self.database.column(table, column.name):
                self._new_columns[_key(table, column.name)] = column
                for key in (_key(table, column.name), (table, HOLE), (HOLE, HOLE)):
                    self._filled.pop(key, None)
            case steps.RenameColumn(name=name, to=to):
                self._rename(table, name, to)
            case steps.AlterColumn(name=name, fills_nulls=True) if self.starts_empty(table, name):
                key = _key(table, name)
                self._new_columns[key] = replace(self._new_columns[key], has_default=True, fills="same")
            case steps.ChangeRows(verb="rewrites" | "deletes", columns=columns):
                self._cleared |= {_loose_key(table, name) for name in step.null_columns}
                for name in columns or [HOLE]:
                    key = _loose_key(table, name)
                    self._filled[key] = self._filled.get(key) or not step.is_constant
            case steps.Unread() | steps.Remark():
                self._has_unread_code = True
        if not isinstance(step, steps.DropConstraint):
            self.database.apply(step)

    def _rename(self, table: str, name: str, to: str) -> None:
        self._new_columns.pop(_key(table, to), None)
        if added := self.new_column(table, name):
            self._new_columns[_key(table, to)] = added
        if self.is_filled(table, name):
            self._filled[_key(table, to)] = self.is_varied(table, name)

    def is_new_table(self, table: str) -> bool:
        return table.lower() in self._new_tables and HOLE not in table

    def new_column(self, table: str, name: str) -> Column | None:
        """As a new migration added it."""
        return self._new_columns.get(_key(table, name))

    def may_be_old(self, table: str, name: str) -> bool:
        return _key(table, name) in self._maybe_old

    def has_new_columns(self, table: str) -> bool:
        return any(owner == table.lower() for owner, _ in self._new_columns)

    def is_filled(self, table: str, name: str) -> bool:
        """Whether a new migration has rewritten the column, or rows that it may be part of."""
        return bool(self._fillings(table, name))

    def may_be_filled(self, table: str, name: str) -> bool:
        return self._has_unread_code or _key(table, name) in self._maybe_filled

    def is_varied(self, table: str, name: str) -> bool:
        """Whether it is filled, and with more than a constant."""
        return any(self._fillings(table, name))

    def _fillings(self, table: str, name: str) -> list[bool]:
        return [self._filled[key] for key in _keys_matching(table, name) if key in self._filled]

    def is_cleared(self, table: str, name: str) -> bool:
        """Whether a new migration has deleted the rows in which the column is NULL."""
        return not self._cleared.isdisjoint(_keys_matching(table, name))

    def starts_empty(self, table: str, name: str) -> bool:
        """Whether a new migration added the column with NULL in every row."""
        column = self.new_column(table, name)
        return bool(column and column.nullable and not column.has_default)

    def had_default(self, table: str, name: str) -> bool:
        """For a column that this migration alters, as it was at the start."""
        return _key(table, name) in self._had_default

    def gets_default(self, table: str, name: str) -> bool:
        return _key(table, name) in self._defaulted


def _key(table: str, column: str) -> tuple[str, str]:
    return table.lower(), column.lower()


def _loose_key(table: str, column: str) -> tuple[str, str]:
    """A name that is partly computed may be any."""
    return _key(HOLE if HOLE in table else table, HOLE if HOLE in column else column)


def _keys_matching(table: str, column: str) -> Iterable[tuple[str, str]]:
    # Django's code names a foreign key without its `_id`.
    return product((table.lower(), HOLE), (column.lower(), column.lower().removesuffix("_id"), HOLE))
