"""The generated rows, on both databases."""

import sqlite3
from contextlib import ExitStack, closing

import pytest

from wheelgate.probe.upgrade.deployment import Deployment
from wheelgate.probe.upgrade.postgres import PostgresServer, postgres_engine
from wheelgate.probe.upgrade.rows import fill

TABLES = """
CREATE TABLE users (id INTEGER PRIMARY KEY, email VARCHAR(12) NOT NULL UNIQUE, name VARCHAR(8), born DATE);
CREATE TABLE a_posts (
    owner INTEGER NOT NULL REFERENCES users (id), slug TEXT NOT NULL, price NUMERIC(3, 2) NOT NULL,
    twice NUMERIC GENERATED ALWAYS AS (price * 2) STORED, starts TIMESTAMP NOT NULL, ends TIMESTAMP NOT NULL,
    CHECK (ends > starts), PRIMARY KEY (owner, slug)
);
CREATE TABLE picky (code TEXT NOT NULL CHECK (code = 'secret'));
CREATE TABLE seeded (name TEXT);
INSERT INTO seeded VALUES ('real');
CREATE TABLE alembic_version (version_num VARCHAR(32));
"""


def sqlite(home, script, name="state.db"):
    with closing(sqlite3.connect(home / name)) as db:
        db.executescript(script)
    return Deployment(home, None)


def rows(deployment, query):
    with closing(deployment.tables()) as tables:
        return [tuple(row) for row in next(tables)[2].exec_driver_sql(query)]


def assert_filled_as_the_schema_allows(deployment):
    assert fill(deployment, {}, (), None) == ["users", "a_posts"]
    users = rows(deployment, "SELECT email, name FROM users ORDER BY id")
    assert [len(email) for email, _ in users[:1]] == [12]
    assert [name for _, name in users] == ["fadedfad", "cab", "cab", None]
    assert len(rows(deployment, "SELECT 1 FROM a_posts JOIN users ON owner = id")) == 5
    assert rows(deployment, "SELECT * FROM seeded") == [("real",)]
    assert rows(deployment, "SELECT * FROM alembic_version") == []


def test_on_sqlite(tmp_path):
    assert_filled_as_the_schema_allows(sqlite(tmp_path, TABLES))


@pytest.mark.rig
def test_on_postgresql_with_its_own_types(tmp_path):
    own = """
        CREATE TYPE mood AS ENUM ('ok', 'sad');
        CREATE SCHEMA other;
        CREATE TABLE other.kinds (
            id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a mood NOT NULL, b JSONB NOT NULL, c UUID NOT NULL,
            d INET NOT NULL, e INT[] NOT NULL, f INTERVAL NOT NULL, g BYTEA NOT NULL, h TSVECTOR NOT NULL,
            i TIMESTAMPTZ NOT NULL, j BOOLEAN NOT NULL, k POINT
        )
    """
    with ExitStack() as cleanup:
        server = PostgresServer(cleanup)
        usual, special = Deployment(tmp_path, server), Deployment(tmp_path, server)
        for deployment, script in ((usual, TABLES), (special, own)):
            with postgres_engine(deployment.url).begin() as connection:
                connection.exec_driver_sql(script)

        assert_filled_as_the_schema_allows(usual)
        assert fill(special, {}, (), None) == ["other.kinds"]
        assert len(rows(special, "SELECT 1 FROM other.kinds")) == 4


def test_json_checks_choices_and_a_cycle_of_keys(tmp_path):
    script = """
        CREATE TABLE a (id INTEGER PRIMARY KEY, b_id INTEGER NOT NULL REFERENCES b (id), state TEXT NOT NULL);
        CREATE TABLE b (
            id INTEGER PRIMARY KEY, a_id INTEGER REFERENCES a (id), lost INTEGER REFERENCES gone (id),
            "data" text NOT NULL CHECK ((JSON_VALID("data") OR "data" IS NULL))
        );
    """
    deployment = sqlite(tmp_path, script)

    assert fill(deployment, {"a": {"state": ["on", "off"]}}, (), "null") == ["b", "a"]
    assert set(rows(deployment, "SELECT state FROM a")) == {("on",), ("off",)}


def test_each_column_of_a_key_repeats(tmp_path):
    deployment = sqlite(
        tmp_path, "CREATE TABLE vm_migrations (a TEXT NOT NULL, b TEXT NOT NULL, UNIQUE (a, b))"
    )

    assert fill(deployment, {}, (), None) == ["vm_migrations"]
    assert rows(deployment, "SELECT count(*), count(DISTINCT a), count(DISTINCT b) FROM vm_migrations") == [
        (5, 4, 4)
    ]


def test_a_table_that_cannot_be_read_is_left_empty(tmp_path):
    with closing(sqlite3.connect(tmp_path / "own.db")) as db:
        db.create_collation("natural_order", lambda a, b: 0)
        db.execute("CREATE TABLE sorted (a TEXT COLLATE natural_order PRIMARY KEY) WITHOUT ROWID")
    deployment = sqlite(tmp_path, "CREATE TABLE orphan (a INT REFERENCES gone); CREATE TABLE sound (a INT)")

    assert fill(deployment, {}, (), None) == ["sound"]
    assert {name: bool(each.rows) for name, each in deployment.state().items()} == {
        "sorted": False,
        "orphan": False,
        "sound": True,
    }


def test_a_full_text_index_and_a_link_to_another_file_are_left_alone(tmp_path):
    (home := tmp_path / "home").mkdir()
    users_own = sqlite(tmp_path, "CREATE TABLE precious (name TEXT)")
    (home / "link.db").symlink_to(tmp_path / "state.db")
    before = users_own.state()["precious"]

    assert fill(sqlite(home, "CREATE VIRTUAL TABLE search USING fts5 (body)"), {}, (), None) == []
    assert users_own.state()["precious"] == before
