"""What one file says about tables."""

from collections.abc import Hashable
from typing import NamedTuple

from msgspec import Struct

# Stands in the place of a column for a table's constraints and indexes.
CONSTRAINTS = ""


class TableDefinition(Struct):
    # As the code calls it: the table's name if it gives one, else the class's.
    name: str
    line: int
    # A table may be defined once for each dialect, so a column has a set of forms.
    columns: dict[str, set[Hashable]] = {}
    # The Django model, in lower case.
    model: str = ""
    # Its columns belong to whichever tables inherit them.
    is_mixin: bool = False
    # It is written as SQL, and not with an ORM.
    is_ddl: bool = False
    # The types that foreign keys state. Their forms lack them, since the code may leave one to the target.
    key_types: dict[str, str] = {}
    # The columns that have a form for each branch of a `try` or `if`, of which only one is taken.
    undecided: set[str] = set()

    def add(self, column: str, form: Hashable) -> None:
        self.columns.setdefault(column.lower(), set()).add(form)


class Definitions(Struct):
    tables: dict[str, TableDefinition] = {}
    # ALTER TABLE and CREATE INDEX statements by their normal form, each with its text and line.
    alterations: dict[tuple[str, ...], tuple[str, int]] = {}

    def table(self, name: str, line: int) -> TableDefinition:
        return self.tables.setdefault(name.lower(), TableDefinition(name, line))


class SchemaChange(NamedTuple):
    path: str
    table: TableDefinition
    column: str
    words: str
    # What the column has become.
    form: str = ""
    # The column is there on both sides.
    is_redefinition: bool = False
    # Kept to reproduce version 1 fingerprints: the file differs, and with its imports followed it does not.
    is_apparent: bool = False
