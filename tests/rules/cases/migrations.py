"""Which migrations are added, edited, removed or in conflict. What they do is in `migration_steps`."""

from tests.rules.table import fires, quiet
from tests.support.migrations import django_migration, revision

V, D, S = "pkg/db/versions", "pkg/shop/migrations", "pkg/migrations"
ADD = "op.add_column('users', sa.Column('age', sa.Integer, index=True))"
TABLE = "CREATE TABLE users (id int, name varchar(50));"
MODEL = "CreateModel('Item', [('id', models.AutoField(primary_key=True)), ('n', models.IntegerField())])"

ALEMBIC = {f"{V}/a.py": revision("a"), f"{V}/b.py": revision("b", "a", ADD)}
DJANGO = {
    f"{D}/0001_initial.py": django_migration(MODEL),
    f"{D}/0002_drop.py": django_migration("RemoveField('item', 'n')", after=["0001_initial"]),
}
SQUASH = {
    f"{D}/0001_squashed.py": django_migration(
        MODEL, "RemoveField('item', 'n')", replaces=[("shop", "0001_initial"), ("shop", "0002_drop")]
    )
}
SQL = {f"{S}/001_users.sql": TABLE}
TWINS = {f"pkg/db/{name}/001_start.py": revision("001", up=f"op.create_table('{name}')") for name in "xyz"}
NEXT = f"{D}/0003_x.py"
BROKEN = "\ndef broken(:\n"


def moved(files, old, new):
    return {path.replace(old, new): content for path, content in files.items()}


def without(files, path):
    return {other: content for other, content in files.items() if other != path}


def plus(base, **revisions):
    return base | {f"{V}/{name}.py": revision(name, parent) for name, parent in revisions.items()}


def app(base, name, *after, **attributes):
    return base | {f"{D}/{name}.py": django_migration(after=after, **attributes)}


def with_b(text):
    return ALEMBIC | {f"{V}/b.py": text}


rule = "migration-added"
CASES = [
    fires(rule, "Alembic", {f"{V}/a.py": revision("a")}, ALEMBIC, f"{V}/b.py",
          says="adds `users.age` (nullable, indexed); cannot be rolled back"),
    fires(rule, "Django", {}, DJANGO, *DJANGO, says="creates table `shop_item` (2 columns)"),
    fires(rule, "SQL", {}, SQL, *SQL, says="creates table `users` (2 columns); cannot be rolled back"),
    fires(rule, "only the way up", {}, {f"{S}/1_a.up.sql": TABLE, f"{S}/1_a.down.sql": "DROP TABLE users;"},
          f"{S}/1_a.up.sql", says="(2 columns)."),
    fires(rule, "a name that ends in down", {}, {f"{S}/1_scale_down.sql": TABLE}, f"{S}/1_scale_down.sql"),
    fires(rule, "a pair told apart by its ending", {}, {f"{S}/1_a_up.sql": TABLE, f"{S}/1_a_down.sql": ""},
          f"{S}/1_a_up.sql"),
    fires(rule, "Flyway with an undo", {}, {"pkg/V1__a.sql": TABLE, "pkg/U1__a.sql": ""}, "pkg/V1__a.sql"),
    fires(rule, "named by the policy", {}, {"pkg/steps/one.py": f"def upgrade(db):\n    db.execute({TABLE!r})"},
          "pkg/steps/one.py", says="creates table `users`", policy={"migrations": {"paths": ["pkg/steps/*"]}}),
    fires(rule, "in a format that cannot be read", {}, {"pkg/steps/one.xml": "<x/>"}, "pkg/steps/one.xml",
          says="cannot be read", policy={"migrations": {"paths": ["pkg/steps/*"]}}),
    fires(rule, "a merge", plus(ALEMBIC, c="a"), plus(ALEMBIC, c="a", m=("b", "c")), f"{V}/m.py",
          says="merges branches", severity="warning"),
    fires(rule, "a squash", DJANGO, DJANGO | SQUASH, *SQUASH, says="squashes 2 earlier migrations"),
    fires(rule, "with a syntax error", ALEMBIC, ALEMBIC | {f"{V}/c.py": revision("c", "b") + BROKEN},
          f"{V}/c.py", says="cannot be parsed"),
    fires(rule, "a long one keeps what cannot be read, and lists the rest", {},
          {f"{S}/1_a.sql": "".join(f"CREATE TABLE t{n} (id int);" for n in range(40)) + "CALL magic();"},
          f"{S}/1_a.sql", says=("(CALL magic()); and ", "creates table `t39`")),
    fires(rule, "a changed repeatable script", {"pkg/R__v.sql": "SELECT 1"}, {"pkg/R__v.sql": "DROP VIEW v"},
          "pkg/R__v.sql", severity="warning", says="runs again"),
    fires(rule, "another chain's id", {"pkg/db/x/001_start.py": TWINS["pkg/db/x/001_start.py"]},
          without(TWINS, "pkg/db/x/001_start.py"), "pkg/db/y/001_start.py", "pkg/db/z/001_start.py"),
    quiet(rule, "ignored by the policy", {}, SQL, policy={"migrations": {"ignore": ["**/*.sql"]}}),
    quiet(rule, "a rollback for a shipped migration", SQL, SQL | {f"{S}/001_users.rollback.sql": "SELECT 1"}),
    quiet(rule, "a renamed revision", ALEMBIC, moved(ALEMBIC, "b.py", "b_age.py")),
    quiet(rule, "a moved folder", ALEMBIC | DJANGO | SQL, moved(ALEMBIC | DJANGO | SQL, "pkg/", "pkg/core/")),
]  # fmt: skip

rule = "migration-edited"
RESTYLED = '''
    """Add the age."""
    from __future__ import annotations
    from alembic import op
    import sqlalchemy as sa

    revision: str = u"b"  # The id.
    down_revision: str | None = "a"

    def upgrade() -> None:
        """Up."""
        op.add_column(
            "users", sa.Column("age", sa.Integer, index=True),
        )

    def downgrade() -> None:
        """Nothing."""
'''
HELPERS = {"pkg/a.py": "def go(): ...", "pkg/b.py": "def go(): ...", "pkg/api.py": "from .a import go as run"}


def calling(code):
    imports, _, call = code.partition("; ")
    return revision("b", "a", call, top=imports)


CASES += [
    fires(rule, "another step", ALEMBIC, with_b(revision("b", "a", ADD.replace("Integer", "Text"))), f"{V}/b.py",
          says="now adds `users.age` (nullable, indexed) as text; no longer adds"),
    fires(rule, "its rollback", ALEMBIC, with_b(revision("b", "a", ADD, "op.drop_table('x')")), f"{V}/b.py",
          says="upgrade steps read the same"),
    fires(rule, "its parent", ALEMBIC, with_b(revision("b", None, ADD)), f"{V}/b.py"),
    fires(rule, "what an import binds", ALEMBIC, with_b(revision("b", "a", ADD).replace("sqlalchemy", "other")),
          f"{V}/b.py"),
    fires(rule, "and renamed", ALEMBIC, without(ALEMBIC, f"{V}/b.py") | {f"{V}/b2.py": revision("b", "a")},
          f"{V}/b2.py"),
    fires(rule, "Django", DJANGO,
          DJANGO | {f"{D}/0001_initial.py": django_migration(MODEL.replace("Int", "BigInt"))},
          f"{D}/0001_initial.py", says="as bigint"),
    fires(rule, "SQL", SQL, {f"{S}/001_users.sql": TABLE.replace("50", "60")}, *SQL),
    fires(rule, "a SQL string's case", {f"{S}/1.sql": "UPDATE t SET a = 'x'"},
          {f"{S}/1.sql": "UPDATE t SET a = 'X'"}, f"{S}/1.sql", severity="warning"),
    fires(rule, "a statement moves to the down section", {f"{S}/1.sql": "SELECT 1;\n-- migrate:down\n"},
          {f"{S}/1.sql": "-- migrate:down\nSELECT 1;"}, f"{S}/1.sql"),
    fires(rule, "emptied", ALEMBIC, with_b(""), f"{V}/b.py", says="no longer adds"),
    *(quiet(rule, f"{old} is {new}", HELPERS | with_b(calling(old)), HELPERS | with_b(calling(new)))
      for old, new in [
        ("import time; time.time()", "from time import time as now; now()"),
        ("import os.path; os.path.join()", "from os import path; path.join()"),
        ("from time import *; time()", "import time; time.time()"),
        ("import sqlalchemy.types as t; t.Text()", "import sqlalchemy; sqlalchemy.Text()"),
        ("from ... import a; a.go()", "from pkg.a import go; go()"),
        ("from pkg.a import go; go()", "from pkg.api import run; run()")]),
    *(fires(rule, f"{old} is not {new}", HELPERS | with_b(calling(old)), HELPERS | with_b(calling(new)),
            f"{V}/b.py") for old, new in [
        ("from time import time as now; now()", "from time import monotonic as now; now()"),
        ("from pkg.a import go; go()", "from pkg.b import go; go()"),
        ("import sqlalchemy as t; t.JSON()", "import sqlalchemy.dialects.mysql as t; t.JSON()")]),
    quiet(rule, "its helper moved", HELPERS | with_b(calling("from pkg.a import go; go()")),
          without(HELPERS, "pkg/a.py") | with_b(calling("from pkg.b import go; go()"))),
    fires(rule, "another class is re-exported", DJANGO | {NEXT: "from host import A as Migration"},
          DJANGO | {NEXT: "from host import B as Migration"}, NEXT),
    fires(rule, "an unknown tool's script", {f"{S}/1.cql": "a"}, {f"{S}/1.cql": "b"}, f"{S}/1.cql",
          severity="warning"),
    quiet(rule, "restyled Python", ALEMBIC, with_b(RESTYLED)),
    quiet(rule, "restyled SQL", SQL,
          {f"{S}/001_users.sql": b"-- Users\r\ncreate table users(\r\n  id INT, /* x */ name VARCHAR(50)\r\n)"}),
    quiet(rule, "reindented SQL in a string", with_b(revision("b", "a", "op.execute('UPDATE t SET a = 1')")),
          with_b(revision("b", "a", "op.execute('''\n  UPDATE t\n  SET a = 1\n''')"))),
    quiet(rule, "a syntax error", ALEMBIC, with_b(ALEMBIC[f"{V}/b.py"] + BROKEN)),
    quiet(rule, "a repeatable script", {"pkg/R__v.sql": "SELECT 1"}, {"pkg/R__v.sql": "SELECT 2"}),
]  # fmt: skip

rule = "migration-removed"
CASES += [
    fires(rule, "Alembic", ALEMBIC, without(ALEMBIC, f"{V}/b.py"), f"{V}/b.py"),
    fires(rule, "though other chains have its id", TWINS, without(TWINS, "pkg/db/x/001_start.py"),
          "pkg/db/x/001_start.py"),
    fires(rule, "a renamed Django migration", DJANGO, moved(DJANGO, "0002_drop", "0002_x"), f"{D}/0002_drop.py"),
    fires(rule, "another script takes its number", SQL, {f"{S}/001_other.sql": "SELECT 1"}, *SQL),
    fires(rule, "a pair is one", {f"{S}/1.up.sql": "", f"{S}/1.down.sql": ""}, {}, f"{S}/1.up.sql"),
    fires(rule, "only its rollback", {f"{S}/1.up.sql": "", f"{S}/1.down.sql": ""}, {f"{S}/1.up.sql": ""},
          f"{S}/1.down.sql", severity="warning"),
    fires(rule, "with the squash that replaced it", DJANGO | SQUASH, {}, *SQUASH, *DJANGO),
    quiet(rule, "squashed", DJANGO, SQUASH),
    quiet(rule, "a squash becomes an ordinary migration", DJANGO | SQUASH,
          {f"{D}/0001_squashed.py": django_migration(MODEL)}),
    quiet(rule, "renamed", ALEMBIC | SQL, moved(ALEMBIC, "b.py", "b_age.py") | moved(SQL, "users", "people")),
    quiet(rule, "a moved folder", ALEMBIC | DJANGO | SQL, moved(ALEMBIC | DJANGO | SQL, "pkg/", "pkg/core/")),
    quiet(rule, "it no longer parses", ALEMBIC, with_b("revision = (")),
    quiet(rule, "renamed, and it no longer parses", ALEMBIC,
          without(ALEMBIC, f"{V}/b.py") | {f"{V}/b2.py": revision("b", "a") + BROKEN}),
    quiet(rule, "a test fixture", moved(SQL, "pkg/", "pkg/tests/"), {}),
]  # fmt: skip

rule = "migration-conflict"
LABELLED = {f"{V}/c.py": revision("c", "a", top="branch_labels = ('audit',)")}
COMPUTED = {f"{V}/c.py": revision("c", "?", top="from host import HEAD").replace("'?'", "HEAD")}
NAMELESS = {f"{V}/c.py": revision("?", "b", top="from host import ID").replace("'?'", "ID")}
IMPORTED = {"pkg/ids.py": "HEAD = 'a'", f"{V}/c.py": COMPUTED[f"{V}/c.py"].replace("host", "pkg.ids")}
SWAPPED = {
    NEXT: django_migration(after=["0002_drop", "?"], top="import host").replace("('shop', '?')", "host.A")
}
ELSEWHERE = {"pkg/db/later/c.py": revision("c", "b")}
CASES += [
    fires(rule, "two heads", ALEMBIC, plus(ALEMBIC, c="a"), V, says="2 heads (`b` and `c`)"),
    fires(rule, "one head more", plus(ALEMBIC, c="a"), plus(ALEMBIC, c="a", d="a"), V, says="baseline had 2"),
    fires(rule, "a missing parent", ALEMBIC, plus(ALEMBIC, c="x"), V, says="`c` needs `x`."),
    fires(rule, "a parent that only another chain has", TWINS | {"pkg/db/x/002.py": revision("002", "001")},
          TWINS | {"pkg/db/x/002.py": revision("002", "001"), "pkg/db/y/003.py": revision("003", "002")},
          "pkg/db/y"),
    fires(rule, "a plugin's branch", {}, {f"{V}/c.py": LABELLED[f"{V}/c.py"]}, V, severity="warning"),
    fires(rule, "a duplicate id", ALEMBIC, ALEMBIC | {f"{V}/b2.py": revision("b", "a")}, V,
          says="duplicate id `b`"),
    fires(rule, "a cycle", ALEMBIC, plus(ALEMBIC, a="b", c="b"), V, says="a cycle through `a` and `b`"),
    fires(rule, "two heads on one labelled branch", ALEMBIC | LABELLED, plus(ALEMBIC | LABELLED, d="c", e="c"), V),
    fires(rule, "heads in two version folders", plus(ALEMBIC, d="b"), plus(ALEMBIC, d="b") | ELSEWHERE,
          "pkg/db/later"),
    fires(rule, "Django leaves", DJANGO, app(DJANGO, "0002_b", "0001_initial"), D, says="2 heads"),
    fires(rule, "a missing Django parent", DJANGO, app(DJANGO, "0004_b", "0003_a"), D, says="`shop.0003_a`"),
    fires(rule, "missing from another app in the wheel", DJANGO,
          DJANGO | {"pkg/blog/migrations/0001_a.py": django_migration(after=["0009_x"])}, "pkg/blog/migrations"),
    fires(rule, "two scripts with one version", SQL, SQL | {f"{S}/1_posts.sql": ""}, S, says="version `1`"),
    fires(rule, "Flyway spellings of one version", {}, {"pkg/db/V1_1__a.sql": "", "pkg/db/V1.1__b.sql": ""},
          "pkg/db"),
    fires(rule, "an imported parent", ALEMBIC, ALEMBIC | IMPORTED, V, says="2 heads (`b` and `c`)"),
    fires(rule, "a fork after a computed parent", ALEMBIC | COMPUTED, plus(ALEMBIC | COMPUTED, d="c", e="c"), V,
          says="at least 2 heads (`d` and `e`)"),
    fires(rule, "a fork after a computed dependency", DJANGO | SWAPPED,
          app(app(DJANGO | SWAPPED, "0004_a", "0003_x"), "0004_b", "0003_x"), D, says="have 2 heads"),
    fires(rule, "a rival to a computed link", ALEMBIC | COMPUTED, plus(ALEMBIC | COMPUTED, d="b"), V,
          severity="warning"),
    fires(rule, "missing beside a computed parent", ALEMBIC | COMPUTED, plus(ALEMBIC | COMPUTED, d="x"), V),
    fires(rule, "more missing than computed ids", ALEMBIC | NAMELESS, plus(ALEMBIC | NAMELESS, d="x", e="y"), V),
    fires(rule, "an unknown depends_on", ALEMBIC,
          ALEMBIC | {f"{V}/c.py": revision("c", "b", top="depends_on = 'x'")}, V, says="`c` needs `x`"),
    quiet(rule, "depends_on in another chain", ALEMBIC | LABELLED,
          ALEMBIC | LABELLED | {"pkg/other/z.py": revision("z", top="depends_on = ('b', 'audit')")}),
    quiet(rule, "the child of a computed parent", ALEMBIC | COMPUTED, plus(ALEMBIC | COMPUTED, d="c")),
    quiet(rule, "the child of a computed id", ALEMBIC | NAMELESS, plus(ALEMBIC | NAMELESS, d="c")),
    quiet(rule, "as many heads as before", plus(ALEMBIC, c="a"), plus(ALEMBIC, c="a", d="c")),
    quiet(rule, "merged", ALEMBIC, plus(ALEMBIC, c="a", m=("b", "c"))),
    quiet(rule, "a labelled branch", ALEMBIC, ALEMBIC | LABELLED),
    quiet(rule, "a parent that was already missing", plus({}, b="x"), plus({}, b="x", c="b")),
    quiet(rule, "chains that reuse ids", {}, TWINS),
    quiet(rule, "a chain across folders", ALEMBIC, ALEMBIC | ELSEWHERE),
    quiet(rule, "two dialects on one trunk", ALEMBIC, ALEMBIC | ELSEWHERE | moved(ELSEWHERE, "later", "other")),
    quiet(rule, "a parent that does not parse", ALEMBIC, plus(with_b(revision("b", "a") + BROKEN), c="b")),
    quiet(rule, "a parent that is unrecognisable", ALEMBIC, plus(with_b(BROKEN), c="b")),
    quiet(rule, "a computed parent", ALEMBIC,
          ALEMBIC | {f"{V}/c.py": revision("c", "?", top="from pkg import HEAD").replace("'?'", "HEAD")}),
    quiet(rule, "a squash beside its originals", DJANGO, app(DJANGO | SQUASH, "0003_a", "0001_squashed")),
    quiet(rule, "a parent that a squash replaced", DJANGO, app(SQUASH, "0003_a", "0002_drop")),
    quiet(rule, "another distribution's app", DJANGO, app(DJANGO, "0003_a", "0002_drop", ("taggit", "0001_x"))),
    quiet(rule, "an app with a label of its own", {}, moved(DJANGO, "shop", "store")),
    quiet(rule, "a labelled app", {}, moved(DJANGO, "shop", "x") | {"pkg/x/apps.py": "class C:\n label = 'shop'"}),
    quiet(rule, "directions, dialects and folders", {}, dict.fromkeys(
        [f"{S}/1_a.up.sql", f"{S}/1_a.down.sql", f"{S}/2_a.mysql.sql", f"{S}/2_a.mariadb.sql",
         f"{S}/3_a.sql", f"{S}/3_a.spanner.sql", f"{S}/pg/4_a.sql", f"{S}/sqlite/4_b.sql"], "")),
    quiet(rule, "Prisma folders with one timestamp", {},
          {f"{S}/20250101_a/migration.sql": "", f"{S}/20250101_b/migration.sql": ""}),
    quiet(rule, "scripts in a numbered folder", {}, {"pkg/delta/80/01_a.sql": "", "pkg/delta/80/01_b.sql": ""}),
]  # fmt: skip
