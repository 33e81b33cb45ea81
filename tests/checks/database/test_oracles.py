"""Checks the readers against Alembic, Django and SQLite themselves."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.checks.database.reading import chains_in, steps_of
from tests.support.migrations import django_migration, revision
from wheelgate.checks.database.hazards import HazardJudge
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.state import Database


def written(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def real_tables(path):
    """Each table's columns with whether they are nullable, and its unique sets of columns."""
    with closing(sqlite3.connect(path)) as db:

        def rows(function, name):
            return db.execute(f"SELECT * FROM pragma_{function}(?)", [name]).fetchall()

        tables = {}
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = rows("table_info", name)
            indexes = [each[1] for each in rows("index_list", name) if each[2]]
            unique = {frozenset(row[2] for row in rows("index_info", each)) for each in indexes}
            unique |= {frozenset(column[1] for column in columns if column[5])} - {frozenset()}
            tables[name] = ({column[1]: not (column[3] or column[5]) for column in columns}, unique)
    return {name: table for name, table in tables.items() if not name.startswith(("sqlite_", "django_"))}


def predicted_tables(database):
    return {
        name: ({key: column.nullable for key, column in table.columns.items()}, set(table.unique))
        for name, table in database.tables.items()
        if table.columns
    }


def replayed(database, steps):
    for step in steps:
        database.apply(step)
    return predicted_tables(database)


@pytest.mark.parametrize("seed", range(20))
def test_alembic_heads(tmp_path, seed):
    chance, names, files = random.Random(seed), [], {}
    for number in range(12):
        parents = tuple(chance.sample(names, min(len(names), chance.choice([1, 1, 1, 2]))))
        top = f"depends_on = {chance.choice(names)!r}" if names and chance.random() < 0.2 else ""
        top += f"\nbranch_labels = ('b{number}',)" if chance.random() < 0.2 else ""
        names.append(f"r{number}")
        parent = parents[0] if len(parents) == 1 else parents or None
        files[f"pkg/{'one' if number < 6 else 'two'}/r{number}.py"] = revision(names[-1], parent, top=top)
    root = written(tmp_path, files) / "pkg"

    real = ScriptDirectory(root, version_locations=[root / "one", root / "two"]).get_heads()

    [chain] = chains_in(tmp_path, files)
    assert {node.id for node in chain.heads()} == set(real)


HELPER = """
def add(table, name, **options):
    with op.batch_alter_table(table) as batch:
        batch.add_column(sa.Column(name, sa.Text, **options))
"""
ALEMBIC_STEPS = [
    """
    op.create_table('users', sa.Column('id', sa.Integer, primary_key=True), sa.Column('name', sa.String(9)))
    op.create_table('pairs', *(sa.Column(c, sa.Integer, primary_key=True) for c in ('a', 'b')))
    """,
    """
    for number, required in {1: True, 2: False}.items():
        add('users', f'extra_{number}', nullable=not required, server_default='')
    """,
    """
    with op.batch_alter_table('users') as batch:
        batch.alter_column('name', new_column_name='login', nullable=False)
        batch.drop_column('extra_2')
    op.create_index('by_login', 'users', ['login'], unique=True)
    """,
    """
    try:
        op.execute('ALTER TABLE %s ADD COLUMN note TEXT' % 'pairs')
    finally:
        op.rename_table('pairs', 'links')
    op.drop_index('by_login')
    """,
    "op.get_bind().execute(sa.text('DROP TABLE {}'.format('links')))",
]


def test_alembic_operations(tmp_path):
    files = {
        f"pkg/versions/r{n}.py": revision(f"r{n}", f"r{n - 1}" if n else None, code, top=HELPER)
        for n, code in enumerate(ALEMBIC_STEPS)
    }
    scripts = ScriptDirectory(written(tmp_path, files) / "pkg")
    engine, database = sa.create_engine(f"sqlite:///{tmp_path}/db", poolclass=sa.NullPool), Database()

    steps = steps_of(tmp_path, files).values()
    for script, expected in zip(reversed(list(scripts.walk_revisions())), steps, strict=True):
        with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
            script.module.upgrade()
        assert replayed(database, expected) == real_tables(tmp_path / "db")


SQL_SCRIPTS = [
    """CREATE TABLE "users" (id INTEGER PRIMARY KEY AUTOINCREMENT, name VARCHAR(9) NOT NULL UNIQUE, key TEXT, x);
       CREATE TABLE log (at TEXT DEFAULT 'a;b', n INT, UNIQUE (at, n)); -- DROP TABLE log;""",
    "CREATE TRIGGER g AFTER INSERT ON log BEGIN SELECT CASE WHEN 1 THEN 2 END; END; ALTER TABLE log ADD y INT",
    "ALTER TABLE users RENAME COLUMN name TO login; ALTER TABLE users DROP COLUMN x; DROP TRIGGER g",
    """CREATE TABLE new (at TEXT NOT NULL, n INT); INSERT INTO new SELECT at, n FROM log;
       DROP TABLE log; ALTER TABLE new RENAME TO log; CREATE UNIQUE INDEX i ON log (n DESC)""",
    """ALTER TABLE log RENAME TO old; CREATE TABLE log (n INT); INSERT INTO log (n) SELECT n FROM old;
       DROP TABLE old; DROP TABLE IF EXISTS users""",
]


def test_sql_statements(tmp_path):
    files = {f"pkg/migrations/V{n * 5}__x.sql": script for n, script in enumerate(SQL_SCRIPTS)}
    database = Database()
    for path, steps in steps_of(tmp_path, files).items():
        with closing(sqlite3.connect(tmp_path / "db")) as db:
            db.executescript(files[path])
        assert replayed(database, steps) == real_tables(tmp_path / "db")


@pytest.mark.parametrize(
    "script",
    [
        "ALTER TABLE t ADD c INT",
        "ALTER TABLE t ADD c INT NOT NULL",
        "ALTER TABLE t ADD c INT NOT NULL DEFAULT 0",
        "ALTER TABLE t ADD c INT; CREATE UNIQUE INDEX i ON t (c)",
        "ALTER TABLE t ADD c INT; ALTER TABLE t DROP c",
        "ALTER TABLE t DROP a",
        "ALTER TABLE t RENAME a TO c",
        "ALTER TABLE t RENAME TO u",
        "CREATE INDEX i ON t (a)",
        "CREATE UNIQUE INDEX i ON t (a)",
        "CREATE UNIQUE INDEX i ON t (a, id)",
        "CREATE TABLE u (a INT); DELETE FROM u; DROP TABLE u",
        "CREATE TABLE IF NOT EXISTS t (a INT); DELETE FROM t",
        "DELETE FROM t WHERE id > 9",
        "DROP TABLE t",
    ],
)
def test_a_step_is_dangerous_if_it_fails_or_the_old_query_does(script):
    shipped = "CREATE TABLE t (id INTEGER PRIMARY KEY, a INT)"
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(f"{shipped}; INSERT INTO t VALUES (1, 7), (2, 7)")
        try:
            harmed = db.executescript(script).execute("SELECT id, a FROM t").fetchall() != [(1, 7), (2, 7)]
        except sqlite3.Error:
            harmed = True

    (judged,) = HazardJudge(read_sql(shipped)).release([(read_sql(script), True)])

    assert any(each.hazards for each in judged) == harmed


RUN_DJANGO = """
import json, sys, django
from django.conf import settings
databases = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}}
settings.configure(INSTALLED_APPS=sys.argv[2:], DATABASES=databases)
django.setup()
from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader
if sys.argv[1] == "migrate":
    call_command("migrate", verbosity=0)
print(json.dumps(MigrationLoader(None).graph.leaf_nodes()))
"""


def run_django(folder, files, command, apps):
    packages = {f"{path.rpartition('/')[0]}/__init__.py": "" for path in files}
    packages |= {f"pkg/{app}/__init__.py": "" for app in apps}
    arguments = [sys.executable, "-c", RUN_DJANGO, command, *(f"pkg.{app}" for app in apps)]
    done = subprocess.run(arguments, cwd=written(folder, packages | files), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {tuple(leaf) for leaf in json.loads(done.stdout)}


def test_django_leaves(tmp_path):
    chance, files, apps = random.Random(0), {}, [f"app{n}" for n in range(25)]
    for app in apps:
        keys = [(app, f"000{n}_m") for n in range(1, 9)]
        squashed = chance.choice(["", "beside", "instead"])
        for n, (_, name) in enumerate(keys):
            after = keys[n - 1 : n] if n < 3 else chance.sample(keys[:n], chance.choice([1, 1, 2]))
            after += [(apps[0], "0005_m")] if app != apps[0] and n == 4 else []
            if n >= 3 or squashed != "instead":
                files[f"pkg/{app}/migrations/{name}.py"] = django_migration(after=after)
        if squashed:
            files[f"pkg/{app}/migrations/0001_squashed.py"] = django_migration(replaces=keys[:3])

    heads = {(chain.label, node.id) for chain in chains_in(tmp_path, files) for node in chain.heads()}

    assert heads == run_django(tmp_path, files, "load", apps)


KEY = "('id', models.AutoField(primary_key=True))"
DJANGO_OPERATIONS = [
    f"CreateModel('Tag', [{KEY}, ('word', models.SlugField(unique=True))], {{'db_table': 'tags'}})",
    f"CreateModel('Item', [{KEY}, ('name', models.TextField(null=True)), ('n', models.IntegerField())])",
    f"CreateModel('Gone', [{KEY}])",
    "CreateModel('View', [], options={'proxy': True}, bases=('shop.item',))",
    "AddField('item', 'tag', models.ForeignKey('shop.Tag', models.CASCADE, null=True))",
    "AddField('item', 'code', models.CharField(max_length=3, default='', db_column='sku'))",
    "RenameField('item', 'tag', 'label')",
    "RenameField('item', 'code', 'ref')",
    "AlterField('item', 'name', models.TextField(default='', unique=True))",
    "AlterField('tag', 'word', models.SlugField(null=True))",
    "AlterUniqueTogether('item', {('label', 'ref')})",
    "AddConstraint('item', models.UniqueConstraint(fields=['ref'], name='one_ref'))",
    "AlterOrderWithRespectTo('item', 'label')",
    "RemoveField('item', 'n')",
    "DeleteModel('View')",
    "RenameModel('Item', 'Thing')",
    "AlterModelTable('tag', 'labels')",
    "SeparateDatabaseAndState(state_operations=[DeleteModel('Gone')])",
    "RunSQL('ALTER TABLE shop_gone ADD note TEXT')",
]


def test_django_operations(tmp_path):
    files = {
        f"pkg/shop/migrations/{n:04}_m.py": django_migration(operation, after=[f"{n - 1:04}_m"] if n else [])
        for n, operation in enumerate(DJANGO_OPERATIONS)
    }
    run_django(tmp_path, files, "migrate", ["shop"])

    steps = [step for each in steps_of(tmp_path, files).values() for step in each]

    assert replayed(Database(), steps) == real_tables(tmp_path / "db")
