"""The one model of operations that the Alembic, Django and SQL readers all feed."""

from typing import Literal, NamedTuple

from msgspec import Struct

# Whether a default gives every row the same value, or each row its own.
Filling = Literal["same", "distinct", "unknown"]


class Column(Struct, frozen=True):
    name: str
    # As `column_types` spells it. Empty if unknown.
    type: str = ""
    nullable: bool | None = True
    # Existing rows get a value without the migration's help.
    has_default: bool = False
    unique: bool = False
    indexed: bool = False
    fills: Filling = "unknown"
    # The default is the application's: the database does not keep it for later inserts.
    is_python_default: bool = False
    # It is unique, and two NULLs count as equal.
    nulls_clash: bool = False

    @property
    def keeps_default(self) -> bool:
        return self.has_default and not self.is_python_default

    @property
    def needs_value(self) -> bool:
        """An insert that omits it fails."""
        return self.nullable is False and not self.keeps_default


class Step(Struct, frozen=True):
    """One thing that a migration does to the database."""

    table: str


class CreateTable(Step, frozen=True):
    columns: tuple[Column, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()
    # Those of `unique` that are the primary key, or NULLS NOT DISTINCT.
    nulls_clash: tuple[tuple[str, ...], ...] = ()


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
    # IF NOT EXISTS: its author expects some databases to have the column already.
    if_missing: bool = False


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
    # Django replaces the NULLs with the field's default as it makes the column NOT NULL.
    fills_nulls: bool = False
    # The new values come from an expression that is more than a cast.
    is_converted: bool = False
    # Written for MySQL, whose times have no fractions of a second unless told.
    is_mysql: bool = False
    # Of the new default.
    fills: Filling = "unknown"

    @property
    def old_column(self) -> Column:
        """`before`, or else a column of which only the name is known."""
        return self.before or Column(self.name, nullable=None)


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
    # NULLS NOT DISTINCT, or a primary key, which refuses NULL altogether.
    nulls_clash: bool = False


class DropConstraint(Step, frozen=True):
    """Known by `name`, or else by `columns`."""

    name: str
    noun: str = "constraint"
    columns: tuple[str, ...] = ()


class ChangeRows(Step, frozen=True):
    """`verb` is `inserts`, `rewrites` or `deletes`, and only some rows are deleted."""

    verb: str
    # Those that are rewritten. Empty if unknown.
    columns: tuple[str, ...] = ()
    # Each of them gets one value in all the rows that are rewritten.
    is_constant: bool = False
    # A deletion chooses the rows in which these are NULL.
    null_columns: tuple[str, ...] = ()


class CopyRows(Step, frozen=True):
    """Every row of `source` is inserted."""

    source: str
    columns: tuple[str, ...]


class DeleteAllRows(Step, frozen=True):
    pass


class Other(Step, frozen=True):
    """Understood, and described by its `words`."""

    words: str
    # It only creates something apart from every table, such as a view or a type.
    is_standalone: bool = False


class AddCheck(Other, frozen=True):
    """A check, foreign key or exclusion that the existing rows must meet."""

    # For a check, every name in its condition.
    columns: tuple[str, ...] = ()
    is_foreign_key: bool = False
    # Its condition tests for NULL, which passes any other.
    refuses_null: bool = False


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
    # False if its code makes calls that are neither steps nor known to leave the database alone.
    is_exhaustive: bool = True

    @property
    def touches_no_table(self) -> bool:
        return self.is_exhaustive and all(
            isinstance(step, Other) and step.is_standalone for step in self.steps
        )


class Hazard(NamedTuple):
    words: str
    certain: bool = True


def foreign_key(table: str, columns: tuple[str, ...]) -> AddCheck:
    return AddCheck(table, f"adds a foreign key to `{table}`", columns=columns, is_foreign_key=True)


def qualified(schema: str, table: str) -> str:
    return table if schema.lower() in ("", "public", "main", "dbo") else f"{schema}.{table}"
