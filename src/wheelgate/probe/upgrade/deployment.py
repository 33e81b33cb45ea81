"""The home and the database that the steps of one play share, and what their tables hold."""

import hashlib
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import sqlalchemy as sa

from wheelgate.probe.upgrade.postgres import PostgresServer, postgres_engine

# A generated row here would say that a migration has run, or is running.
_BOOKKEEPING = re.compile(
    r"_?yoyo_\w+|\w*alembic_version\w*|(?:flyway_|goose_)?(?:schema|db|migrate)_(?:version|history)s?"
    r"|_?(?:(?:schema|db|django|prisma|applied)_)?migrations?(?:_history|_lock)?"
)
_STORAGE = {
    "sqlite": "SELECT name, rootpage FROM sqlite_master WHERE type = 'table'",
    "postgresql": "SELECT replace(oid::regclass::text, '\"', ''), relfilenode FROM pg_class WHERE relkind = 'r'",
}
_ROWS_COMPARED = 1000


class TableState(NamedTuple):
    """`parts` describes each column by its name, and each key and index by a phrase. `rows` is a digest."""

    parts: dict[str, str]
    # It changes when the table is rewritten.
    storage: int
    # Empty without rows.
    rows: bytes


class Deployment:
    """Without a `server`, every SQLite file in the home counts, since a program may choose the place itself."""

    def __init__(self, home: Path, server: PostgresServer | None) -> None:
        self.home = home
        self.url = server.new_database() if server else _sqlite_url(home / "wheelgate.sqlite3")
        self._is_sqlite = not server

    @property
    def address(self) -> str:
        """SQLAlchemy would leave a space in a password as it is."""
        if self._is_sqlite:
            return f"sqlite:///{self.url.database}"
        return self.url.render_as_string().replace(":***@", f":{quote(self.url.password or '', safe='')}@", 1)

    @property
    def database(self) -> str:
        if self._is_sqlite:
            return "SQLite"
        with postgres_engine(self.url).connect() as connection:
            return f"PostgreSQL {(connection.dialect.server_version_info or ('',))[0]}"

    def tables(self) -> Iterator[tuple[str, sa.Table, sa.Connection]]:
        """Each after those that it refers to. Every statement on the connection commits at once."""
        seen: set[str] = set()
        for engine in self._engines():
            with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                for table in _parents_first(_reflected(connection)):
                    name = str(table.fullname)
                    if name in seen:
                        name = f"{Path(engine.url.database or '').name}:{name}"
                    seen.add(name)
                    yield name, table, connection

    def state(self) -> dict[str, TableState]:
        states = {}
        storage: dict[sa.Connection, dict[str, int]] = {}
        for name, table, connection in self.tables():
            if connection not in storage:
                found = connection.exec_driver_sql(_STORAGE[connection.dialect.name])
                storage[connection] = {row[0]: row[1] for row in found}
            place = storage[connection].get(table.fullname, 0)
            states[name] = TableState(_parts(table, connection), place, _digest_of_rows(table, connection))
        return states

    def _engines(self) -> Iterator[sa.Engine]:
        if not self._is_sqlite:
            yield postgres_engine(self.url)
            return
        # A link may lead to the user's own data.
        paths = (Path(folder, name) for folder, _, names in os.walk(self.home) for name in names)
        for path in sorted(each for each in paths if each.is_file() and not each.is_symlink()):
            with path.open("rb") as file:
                is_database = file.read(16) == b"SQLite format 3\0"
            if is_database:
                yield sa.create_engine(_sqlite_url(path), poolclass=sa.NullPool)


def unique_keys(table: sa.Table, connection: sa.Connection) -> set[tuple[str, ...]]:
    """With the primary key. SQLite's own indexes tell more reliably than the text of its tables."""
    with warnings.catch_warnings(action="ignore"):
        indexes = sa.inspect(connection).get_indexes(table.name, table.schema, include_auto_indexes=True)
    keys = {tuple(filter(None, each["column_names"])) for each in indexes if each["unique"]}
    return (keys | {tuple(table.primary_key.columns.keys())}) - {()}


def _digest_of_rows(table: sa.Table, connection: sa.Connection) -> bytes:
    # As text, since a column's type may refuse what it holds.
    plain = sa.LargeBinary if connection.dialect.name == "sqlite" else sa.Text
    columns = [sa.cast(each, plain) for each in table.columns if each.computed is None]
    with suppress(sa.exc.SQLAlchemyError):  # The table may need a function or collation of the application's.
        found = connection.execute(sa.select(sa.null(), *columns).select_from(table).limit(_ROWS_COMPARED))
        if rows := sorted(map(repr, found)):
            return hashlib.sha256(repr(rows).encode()).digest()
    return b""


def _parts(table: sa.Table, connection: sa.Connection) -> dict[str, str]:
    """Without defaults and the names of constraints, in which a fresh install differs harmlessly."""
    if not table.columns:
        return {}
    parts = {}
    for column in table.columns:
        kind = f"enum {sorted(column.type.enums)}" if isinstance(column.type, sa.Enum) else str(column.type)
        parts[str(column.name)] = kind.lower() + " not null" * (
            not column.nullable and not column.primary_key
        )
    keys = [
        *(("unique key", each) for each in unique_keys(table, connection)),
        *(("index", each.columns.keys()) for each in table.indexes if not each.unique),
        *(("foreign key", each.column_keys) for each in table.foreign_key_constraints),
    ]
    return parts | {f"the {noun} on `{', '.join(columns)}`": "" for noun, columns in keys}


def _reflected(connection: sa.Connection) -> list[sa.Table]:
    metadata, inspector = sa.MetaData(), sa.inspect(connection)
    left_out: set[str] = set()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        # A full-text index keeps its data in tables of its own.
        left_out = {
            row.name for row in connection.exec_driver_sql("PRAGMA table_list") if row.type != "table"
        }
    others = set(inspector.get_schema_names()) - {inspector.default_schema_name, "information_schema"}
    # It warns of the types and indexes that it does not know.
    with warnings.catch_warnings(action="ignore"):
        for schema in (None, *sorted(others)):
            found = set(inspector.get_table_names(schema)) - left_out
            names = sorted(each for each in found if not _BOOKKEEPING.fullmatch(each.lower()))
            with suppress(sa.exc.SQLAlchemyError):  # All at once is faster.
                metadata.reflect(connection, schema, only=names, resolve_fks=False)
            for name in names:
                try:
                    sa.Table(name, metadata, schema=schema, autoload_with=connection, resolve_fks=False)
                except sa.exc.SQLAlchemyError:  # Without columns it gets no rows, and is named for that.
                    sa.Table(name, metadata, schema=schema)
    return list(metadata.tables.values())


def _parents_first(tables: list[sa.Table]) -> Iterator[sa.Table]:
    """A cycle is entered at a table whose keys may be NULL. SQLAlchemy's own order ignores all its keys."""
    pending = {each.fullname: each for each in tables}
    parents = {each: [(_parent_of(key), key.parent.nullable) for key in each.foreign_keys] for each in tables}

    def waits(table: sa.Table) -> tuple[bool, bool]:
        keys = [nullable for name, nullable in parents[table] if name in pending and name != table.fullname]
        return not all(keys), bool(keys)

    while pending:
        yield pending.pop(min(pending.values(), key=waits).fullname)


def _parent_of(key: sa.ForeignKey) -> str:
    with suppress(sa.exc.SQLAlchemyError):  # SQLite lets a key refer to nothing.
        return key.column.table.fullname
    return ""


def _sqlite_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=path.as_posix())
