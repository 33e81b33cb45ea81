"""The tables as a chain's steps leave them. Names are compared without case."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.steps import Column, Step
from wheelgate.python.evaluator.values import HOLE


class Table(Struct):
    columns: dict[str, Column] = {}
    # Sets of columns that are unique together, each with the name of its constraint.
    unique: dict[frozenset[str], str] = {}
    # Those of the sets in which two NULLs count as equal.
    nulls_clash: set[frozenset[str]] = set()
    # Its CREATE TABLE was read, so `columns` is all of them.
    is_complete: bool = False

    def add(self, column: Column) -> None:
        self.columns[column.name.lower()] = column
        if column.unique:
            self.unique[folded([column.name])] = ""
        if column.nulls_clash:
            self.nulls_clash.add(folded([column.name]))

    def may_repeat_nulls(self, unique: frozenset[str]) -> bool:
        is_required = all(name in self.columns and self.columns[name].nullable is False for name in unique)
        return not (is_required or unique in self.nulls_clash)


def folded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)


class Database:
    def __init__(self) -> None:
        self.tables: dict[str, Table] = defaultdict(Table)
        self._indexed: dict[str, str] = {}

    def has(self, table: str) -> bool:
        known = self.tables.get(table.lower())
        return known is not None and HOLE not in table and (known.is_complete or bool(known.columns))

    def column(self, table: str, name: str) -> Column | None:
        return None if HOLE in table + name else self.tables[table.lower()].columns.get(name.lower())

    def is_unique(self, table: str, columns: tuple[str, ...], nulls_clash: bool = False) -> bool:
        """What is unique on some columns is unique on more."""
        known = self.tables[table.lower()]
        implying = (each for each in known.unique if each <= folded(columns))
        return any(not (nulls_clash and known.may_repeat_nulls(each)) for each in implying)

    def apply(self, step: Step) -> None:
        key = step.table.lower()
        match step:
            case steps.CreateTable() if not self.has(key):
                self.tables[key] = _created(step)
            case steps.RebuildTable(definition=definition):
                self.tables[key] = _created(definition)
            case steps.DropTable():
                self.tables.pop(key, None)
            case steps.RenameTable(to=to) if key in self.tables:
                self.tables[to.lower()] = self.tables.pop(key)
            case steps.AddUnique(name=name, columns=columns, partial=False) if (
                columns and HOLE not in "".join(columns)
            ):
                self.tables[key].unique[folded(columns)] = name
                self.tables[key].nulls_clash |= {folded(columns)} if step.nulls_clash else set()
                self._indexed[name] = key
            case steps.DropConstraint(name=name, columns=columns, noun=noun) if name or noun != "index":
                table = self.tables[self._indexed.get(name, key) if name else key]
                table.unique = {
                    on: its
                    for on, its in table.unique.items()
                    if on != folded(columns) and (its != name or not name)
                }
                table.nulls_clash &= table.unique.keys()
            case _:
                _change_column(self.tables[key], step)


def _created(step: steps.CreateTable) -> Table:
    table = Table(
        unique=dict.fromkeys(map(folded, filter(None, step.unique)), ""), is_complete=bool(step.columns)
    )
    table.nulls_clash = set(map(folded, step.nulls_clash))
    for column in step.columns:
        table.add(column)
    return table


def _change_column(table: Table, step: Step) -> None:
    match step:
        case steps.AddColumn(column=column) if column.name.lower() not in table.columns:
            table.add(column)
        case steps.DropColumn(name=name):
            table.columns.pop(name.lower(), None)
            table.unique = {on: its for on, its in table.unique.items() if name.lower() not in on}
        case steps.RenameColumn(name=name, to=to) if name.lower() in table.columns:
            table.columns[to.lower()] = replace(table.columns.pop(name.lower()), name=to)
            renamed = {on: folded(to if c == name.lower() else c for c in on) for on in table.unique}
            table.unique = {renamed[on]: its for on, its in table.unique.items()}
            table.nulls_clash = {renamed[on] for on in table.nulls_clash if on in renamed}
        case steps.AlterColumn(name=name):
            old = table.columns.get(name.lower()) or step.old_column
            table.columns[name.lower()] = replace(
                old,
                type=step.type or old.type,
                nullable=old.nullable if step.nullable is None else step.nullable,
                has_default=old.has_default if step.has_default is None else step.has_default,
                fills=step.fills if step.has_default else old.fills,
                is_python_default=old.is_python_default and step.has_default is None,
            )
