"""Runs a trial with the real tool on a table with rows, and holds wheelgate's findings against the outcome."""

from contextlib import closing
from typing import NamedTuple

import django
import sqlalchemy as sa
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from django.conf import settings
from django.db import connections
from django.db.migrations.state import ProjectState
from django.db.utils import ConnectionHandler

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.checks.database.migration_rules import migration_added, migration_destructive


class Outcome(NamedTuple):
    # `fails`, `loses data`, `refuses inserts` (the shipped version's), or empty.
    harm: str
    changes_tables: bool


def _names(source):
    exec(source, names := {})
    return names


def _apply(tool, source, engine, state):
    """Gives Django's state after the migration."""
    if tool == "django":
        return _apply_django(source, engine.url, state or ProjectState())
    with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
        connection.exec_driver_sql(source) if tool == "sql" else _names(source)["upgrade"]()
    return None


def _apply_django(source, url, state):
    if not settings.configured:
        settings.configure(USE_TZ=False, TIME_ZONE="UTC")
        django.setup()
    backend = {"sqlite": "sqlite3", "postgresql": "postgresql"}[url.get_backend_name()]
    options = {"NAME": url.database, "USER": url.username, "HOST": url.query.get("host")}
    handler = ConnectionHandler({"default": {"ENGINE": f"django.db.backends.{backend}", **options}})
    connections["default"] = handler["default"]
    with closing(handler["default"]) as connection, connection.schema_editor() as editor:
        return _names(source)["Migration"]("migration", "shop").apply(state, editor)


def _schema(engine):
    if engine.name == "sqlite":
        queries = ["SELECT name, sql FROM sqlite_master"]
    else:
        queries = [
            "SELECT table_name, column_name, data_type, character_maximum_length, numeric_precision,"
            " numeric_scale, datetime_precision, is_nullable, column_default"
            " FROM information_schema.columns WHERE table_schema = 'public'",
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
            "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace",
            "SELECT description FROM pg_description WHERE objoid >= 16384",
        ]
    with engine.connect() as connection:
        return {tuple(row) for query in queries for row in connection.exec_driver_sql(query)}


def _results(engine, statements):
    """None for one that fails."""
    results = []
    for statement in statements:
        try:
            with engine.begin() as connection:
                result = connection.exec_driver_sql(statement)
                results.append(result.all() if result.returns_rows else [])
        except sa.exc.DBAPIError:
            results.append(None)
    return results


def _queries(engine):
    """What the shipped version reads, leaving out the NULLs that a migration may fill in."""
    inspector = sa.inspect(engine)
    names = {
        table: [each["name"] for each in inspector.get_columns(table)]
        for table in inspector.get_table_names()
    }
    return [
        f"SELECT {', '.join(columns)} FROM {table} WHERE id < 3 ORDER BY id"
        for table, columns in names.items()
    ]


def outcome_of(trial, engine):
    if engine.name == "sqlite":
        _results(engine, [f"DROP TABLE {table}" for table in sa.inspect(engine).get_table_names()])
    else:
        _results(engine, ["DROP SCHEMA public CASCADE; CREATE SCHEMA public"])
    state = _apply(trial.tool, trial.shipped, engine, None)
    column = trial.column
    first, second, modest = column.type.values
    # As awkward as the shipped table allows: full values, duplicates and NULLs.
    values = [first, second if column.unique else first, *["NULL"] * (2 * column.null)]
    assert None not in _results(
        engine, [f"INSERT INTO shop_item VALUES ({n}, {v})" for n, v in enumerate(values, 1)]
    )
    queries, schema = _queries(engine), _schema(engine)
    before = _results(engine, queries)
    try:
        _apply(trial.tool, trial.new, engine, state)
    except (sa.exc.DBAPIError, django.db.Error):
        return Outcome("fails", changes_tables=True)
    inserts = [f"INSERT INTO shop_item (id, x) VALUES (7, {modest if column.unique else second})"]
    if not column.unique and (column.null or column.default == "server"):
        inserts.append("INSERT INTO shop_item (id) VALUES (8)")
    is_lost = _results(engine, queries) != before
    harm = "loses data" if is_lost else "refuses inserts" if None in _results(engine, inserts) else ""
    return Outcome(harm, _schema(engine) != schema)


def verdicts_on(trials, folder):
    """For each trial: `error`, `warning`, `quiet` or `no-tables`."""
    files = [trial.files(f"pkg{number}") for number, trial in enumerate(trials)]
    verdicts = []
    for number, (shipped, new) in enumerate(files):
        wheels = (
            WheelSpec(shipped).write(folder / f"{number}a"),
            WheelSpec(shipped | new).write(folder / f"{number}b"),
        )
        with compared(*wheels) as comparison:
            [added] = migration_added(comparison)
            dangers = ["warning" if each.uncertain else "error" for each in migration_destructive(comparison)]
        verdicts.append(next(iter(dangers), added.kind or "quiet"))
    return verdicts


def fault_in(verdict, outcome, is_strict):
    """SQLite ignores lengths and more, so only a database that `is_strict` can show an error to be false."""
    if outcome.harm and verdict not in ("error", "warning"):
        return f"passed, though it {outcome.harm}"
    if verdict == "no-tables" and outcome.changes_tables:
        return "said to touch no table"
    return "false error" if is_strict and verdict == "error" and not outcome.harm else ""


def judged(trials, url, folder):
    """Each trial with its verdict, its outcome, and what is wrong between the two."""
    engine = sa.create_engine(url)
    try:
        for trial, verdict in zip(trials, verdicts_on(trials, folder), strict=True):
            outcome = outcome_of(trial, engine)
            yield trial, verdict, outcome, fault_in(verdict, outcome, engine.name != "sqlite")
    finally:
        engine.dispose()
