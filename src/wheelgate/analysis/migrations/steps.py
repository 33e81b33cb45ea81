"""The one model of operations that the Alembic, Django and SQL readers all feed."""

from msgspec import Struct

# Stands for the part of a name or statement that is known only at run time. A letter, so that it
# passes for an identifier in SQL.
HOLE = "\N{LATIN LETTER RETROFLEX CLICK}"


class Column(Struct, frozen=True):
    name: str
    # As `column_types` spells it. Empty if unknown.
    type: str = ""
    nullable: bool | None = True
    # Existing rows get a value without the migration's help.
    has_default: bool = False
    unique: bool = False
    indexed: bool = False


class Step(Struct, frozen=True):
    """One thing that a migration does to the database."""

    table: str


class CreateTable(Step, frozen=True):
    columns: tuple[Column, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()


class CreateMissingTables(Step, frozen=True):
    """Whichever tables the application defines and the database lacks."""


class DropTable(Step, frozen=True):
    if_exists: bool = False
    # Or `schema` or `database`, which take their tables with them.
    noun: str = "table"


class RenameTable(Step, frozen=True):
    to: str


class RebuildTable(Step, frozen=True):
    """Create, copy, drop and rename: SQLite's way to alter a table."""

    definition: CreateTable
    # Empty if the copy does not list its columns.
    copied: tuple[str, ...]


class AddColumn(Step, frozen=True):
    column: Column


class DropColumn(Step, frozen=True):
    name: str


class RenameColumn(Step, frozen=True):
    name: str
    to: str


class AlterColumn(Step, frozen=True):
    """`type`, `nullable` and `has_default` are None where they stay as they were."""

    name: str
    type: str | None = None
    nullable: bool | None = None
    has_default: bool | None = None
    before: Column | None = None


class AddIndex(Step, frozen=True):
    name: str
    columns: tuple[str, ...]
    # Built without CONCURRENTLY, on a database that may be PostgreSQL.
    blocks_writes: bool = True


class AddUnique(Step, frozen=True):
    """A unique constraint, unique index or primary key."""

    name: str
    columns: tuple[str, ...]
    blocks_writes: bool = False
    # It holds only for the rows that meet a condition.
    partial: bool = False


class DropConstraint(Step, frozen=True):
    """Known by `name`, or else by `columns`."""

    name: str
    noun: str = "constraint"
    columns: tuple[str, ...] = ()


class ChangeRows(Step, frozen=True):
    """`verb` is `inserts`, `rewrites` or `deletes`, and only some rows are deleted."""

    verb: str


class CopyRows(Step, frozen=True):
    """Every row of `source` is inserted."""

    source: str
    columns: tuple[str, ...]


class DeleteAllRows(Step, frozen=True):
    pass


class Other(Step, frozen=True):
    """Understood, and no danger to data."""

    words: str


class Remark(Step, frozen=True):
    """Introduces the steps that follow it, and is none itself."""

    words: str


class Unread(Step, frozen=True):
    """Could do anything."""

    what: str


class Reading(Struct, frozen=True):
    """What one migration does on the way up."""

    steps: tuple[Step, ...]
    # None if there is no telling.
    reversible: bool | None = None
    # The Django models and fields that it names, in lower case, even where the database stays as it is.
    fields: frozenset[tuple[str, str]] = frozenset()


def qualified(schema: str, table: str) -> str:
    return table if schema.lower() in ("", "public", "main", "dbo") else f"{schema}.{table}"
