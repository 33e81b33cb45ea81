"""What counts as a new migration, and which are only warnings."""

from tests.rules.cases.migrations import ALEMBIC, DJANGO, NEXT, SQL, D, S, V, moved
from tests.rules.table import fires, quiet
from tests.support.migrations import django_migration, revision

rule = "migration-added"
AFTER = "dependencies = [('shop', '0002_drop')]"
STEP, ALTER = "pkg/changes/1.sql", "ALTER TABLE person ADD COLUMN age integer;"
SHARED = {"pkg/shared.py": django_migration("DeleteModel('Item')", after=["0002_drop"])}


def spelled(title, text, says="drops table `shop_item`"):
    return fires(rule, title, DJANGO, DJANGO | SHARED | {NEXT: text}, NEXT, says=says)


def no_tables(title, shipped, path, text):
    return fires(rule, title, shipped, shipped | {path: text}, path, severity="warning")


def unknown_tool(path, text="", says="its steps were not read"):
    return fires(rule, path, {}, {path: text}, path, severity="warning", says=says)


CASES = [
    spelled("re-exported", "from pkg.shared import Migration"),
    spelled("by a star import", "from pkg.shared import *"),
    spelled("assigned", "from pkg import shared\nMigration = shared.Migration"),
    spelled("inherited", "from pkg import shared\nclass Migration(shared.Migration): ..."),
    spelled("in one branch of two", "import os\nfrom django.db import migrations\nif os.environ.get('A'):\n"
            f"    class Migration(migrations.Migration): {AFTER}\nelse:\n    from pkg.shared import Migration"),
    spelled("from another distribution", "from host import Migration", "cannot be read"),
    spelled("another distribution's base", "import host\nclass Migration(host.Base): ...", "cannot be read"),
    *(spelled(line, django_migration(after=["0002_drop"]) + line, "cannot be read") for line in (
        "Migration.operations = [DeleteModel('Item')]", "Migration.operations.append(DeleteModel('Item'))",
        "setattr(Migration, 'operations', [DeleteModel('Item')])", "import host\nhost.extend(Migration)")),
    spelled("filled in by a loop", django_migration(after=["0002_drop"])
            + "    for name in ['Item']:\n        operations.append(DeleteModel(name))"),
    spelled("filled in by a helper", django_migration(after=["0002_drop"], top="from host import fill")
            + "    fill(operations)", "cannot be read"),
    fires(rule, "the first of its app, re-exported", {},
          SHARED | {NEXT: "from pkg.shared import Migration"}, NEXT),
    fires(rule, "a revision by a star import", ALEMBIC,
          ALEMBIC | {"pkg/c.py": "from alembic import op\nfrom .ids import *\ndef upgrade(): op.drop_table('t')",
                     "pkg/ids.py": "revision, down_revision = 'c', 'b'", f"{V}/c.py": "from pkg.c import *"},
          f"{V}/c.py", says="drops"),
    fires(rule, "in a package that the settings name", {},
          {"pkg/settings.py": "MIGRATION_MODULES = {'shop': 'pkg.ddl'}", "pkg/ddl/first.py": django_migration()},
          "pkg/ddl/first.py", severity="warning"),
    *(fires(rule, f"an app called {name}", {}, moved(DJANGO | {f"{D}/__init__.py": ""}, "shop", name),
            *moved(DJANGO, "shop", name)) for name in ("templates", "ab_tests", "vendors", "examples")),
    fires(rule, "a folder in the policy", {}, {"pkg/steps/a/one.py": "", "pkg/steps/README.md": ""},
          "pkg/steps/a/one.py", policy={"migrations": {"paths": ["pkg/steps"]}}),
    quiet(rule, "an ignored folder", {}, SQL, policy={"migrations": {"ignore": [f"{S}/"]}}),

    *(fires(rule, f"numbered SQL at {path}", {}, {path: ALTER}, path, says="adds `person.age`")
      for path in ("pkg/changes/0001_age.sql", "pkg/2.sql", "pkg/store/steps/v3_age.sql", "pkg/x/1.2/01.sql")),
    *(fires(rule, f"numbered SQL {title}", {}, {STEP: text}, STEP) for title, text in {
        "in UTF-16": ALTER.encode("utf-16"), "over lines": "-- It's new.\r\nalter\r\n  table t add a int",
        "that renames": "RENAME TABLE a TO b", "unlogged": "CREATE UNLOGGED TABLE t (a int)"}.items()),
    fires(rule, "rows are rewritten in such a series", {STEP: ALTER},
          {STEP: ALTER, "pkg/changes/2.sql": "UPDATE person SET age = 0"}, "pkg/changes/2.sql"),
    quiet(rule, "a query beside such a series", {STEP: ALTER}, {STEP: ALTER, "pkg/changes/2.sql": "SELECT 1"}),
    *(quiet(rule, f"numbered SQL that changes no table: {text}", {}, {STEP: text}) for text in (
        "SELECT 1 -- create table of contents", "SELECT 'DROP TABLE t'", "CREATE VIEW v AS SELECT 1",
        "CREATE TEMP TABLE s AS SELECT 1; SELECT * FROM s; DROP TABLE IF EXISTS s")),
    *(quiet(rule, f"DDL at {path}", {}, {path: ALTER}) for path in (
        "pkg/api/v1/tables.sql", "pkg/2fa.sql", "pkg/tests/1.sql", "pkg/docs/1.sql", "pkg/_vendor/x/1.sql")),

    no_tables("help text", DJANGO, NEXT, django_migration(
        "AlterField('item', 'id', models.AutoField(primary_key=True, help_text='x'))", after=["0002_drop"])),
    no_tables("an empty revision", ALEMBIC, f"{V}/c.py", revision("c", "b")),
    no_tables("a view", SQL, f"{S}/2.sql", "CREATE VIEW v AS SELECT 1"),
    *(fires(rule, f"not known to touch no table: {code}", ALEMBIC,
            ALEMBIC | {f"{V}/c.py": revision("c", "b", code, top="import host, os")}, f"{V}/c.py")
      for code in ("x = host.wipe()", "os.remove('db')", "op.get_bind().wipe()",
                   "op.execute('SELECT f(a) FROM t')")),
    fires(rule, "a decorator may do the work", {},
          {f"{V}/a.py": revision("a").replace("def upgrade", "@host.wipes\ndef upgrade")}, f"{V}/a.py"),
    fires(rule, "bytecode", ALEMBIC, ALEMBIC | {f"{V}/c.pyc": "", f"{V}/a.pyc": ""}, f"{V}/c.pyc",
          severity="warning"),
    spelled("a collation", django_migration(
        "AlterField('item', 'id', models.AutoField(primary_key=True, db_collation='C'))"), "changes a setting"),

    unknown_tool(f"{S}/models/1_20250101_update.py", "async def upgrade(db):\n    return 'DROP TABLE t'",
                 "drops table `t`; cannot be rolled back. Its tool is unknown"),
    unknown_tool(f"{S}/002_x.py", "def migrate(migrator, database):\n    migrator.remove_fields('t', 'x')"),
    unknown_tool("pkg/app/piccolo_migrations/app_2025_01_01t10_00_00.py", "async def forwards(): ..."),
    unknown_tool(f"{S}/add_email.py", "def up(db): ...\ndef down(db): ..."),
    unknown_tool(f"{S}/add_email.sql", "ALTER TABLE t ADD email text", "adds `t.email`"),
    unknown_tool(f"{S}/002_x.sql.j2", "DROP TABLE {{ schema }}.t"),
    unknown_tool(f"{S}/002_x.cql"),
    unknown_tool("pkg/db/changelog/x.yaml", "databaseChangeLog:\n- changeSet: {}"),
    *(unknown_tool(path, ALTER, "adds `person.age`") for path in ("pkg/x/patch-002.sql", "pkg/002_age/x.sql")),
    unknown_tool("pkg/sql/upgrade_1.2_to_1.3.sql"),
    fires(rule, "an unknown tool's folder in the policy", {}, {f"{S}/002_x.cql": ""}, f"{S}/002_x.cql",
          policy={"migrations": {"paths": [S]}}),
    *(quiet(rule, f"the lone runner {path}", {}, {path: "def migrate(source, target): ..."})
      for path in ("pkg/migrate/migrate.py", "pkg/migrations/runner.py", "pkg/upgrades/main.py")),
    unknown_tool(f"{S}/add_email/migrate.py", "def migrate(db): ..."),
    quiet(rule, "what lies around migrations", DJANGO, DJANGO | dict.fromkeys(
        [f"{S}/runner.py", f"{S}/schema.sql", f"{S}/README.md", f"{S}/x.down.sql", f"{S}/down/x.sql",
         f"{D}/0002_data.json", "pkg/changelog/0001.yaml", "pkg/sql/users.sql", "pkg_migrate/v2.py",
         "pkg/tests/migrations/002_x.py"], "")),
]  # fmt: skip
