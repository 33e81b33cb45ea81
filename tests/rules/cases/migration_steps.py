"""Which steps are destructive, on top of a shipped migration that creates the tables."""

from tests.rules.table import fires, quiet
from tests.support.migrations import django_migration, revision

RULE = "migration-destructive"
SHIPPED = {
    "pkg/migrations/001.sql": """
        CREATE TABLE t (id int PRIMARY KEY, name varchar(50), n int NOT NULL, price numeric(8, 2));
        CREATE UNIQUE INDEX by_name ON t (name);
    """,
    "pkg/versions/a.py": revision("a", up="op.create_table('t', sa.Column('name', sa.String(50)))"),
    "pkg/shop/migrations/0001_a.py": django_migration(
        """CreateModel('Item', [
            ('id', models.AutoField(primary_key=True)),
            ('name', models.CharField(max_length=50, null=True)),
            ('code', models.CharField(max_length=9, db_column='sku')),
            ('tags', models.ManyToManyField('shop.Tag')),
        ], options={'unique_together': {('name', 'code')}})""",
        "CreateModel('View', [], options={'proxy': True})",
    ),
}
RENAMED = {
    "pkg/migrations/001.sql": "CREATE TABLE t (a int, UNIQUE NULLS NOT DISTINCT (a)); ALTER TABLE t RENAME a TO b;"
}


def sql(script):
    return {"pkg/migrations/002.sql": script}


def in_turn(*scripts):
    return {f"pkg/migrations/00{number}.sql": script for number, script in enumerate(scripts, 2)}


def alembic(code, top=""):
    return {"pkg/versions/b.py": revision("b", "a", code, "op.drop_table('t')", top)}


def django(*operations, top=""):
    return {"pkg/shop/migrations/0002_b.py": django_migration(*operations, after=["0001_a"], top=top)}


def harms(title, files, says=(), severity=None):
    return fires(RULE, title, SHIPPED, SHIPPED | files, list(files)[-1], says=says, severity=severity)


def may_harm(title, files, says=()):
    return harms(title, files, says, "warning")


def safe(title, files):
    return quiet(RULE, title, SHIPPED, SHIPPED | files)


def rebuild(columns, copied):
    return sql(
        f"CREATE TABLE t2 ({columns}); INSERT INTO t2 ({copied}) SELECT {copied} FROM t;"
        "DROP TABLE t; ALTER TABLE t2 RENAME TO t;"
    )


def name_field(arguments):
    return django(f"AlterField('item', 'name', models.{arguments})")


COLUMNS = "id int PRIMARY KEY, name varchar(50), n int NOT NULL"
REQUIRE = "ALTER TABLE t ALTER {} SET NOT NULL"
MAPPED = (
    "t = sa.table('t')\nclass T(Base): __tablename__ = 't'; name = sa.Column(sa.Text); n = sa.Column(sa.Text)"
)
QUERY = "sa.orm.Session(op.get_bind()).query(T)"
GET = "def go(apps, editor):\n    apps.get_model('shop', 'Item').objects"

CASES = [
    harms("DROP TABLE", sql('DROP TABLE IF EXISTS public."t", u'), ("drops table `t`", "drops table `u`")),
    harms("DROP SCHEMA", sql("DROP SCHEMA old CASCADE"), "drops schema `old`"),
    harms("DROP COLUMN beside a strange clause", sql("ALTER TABLE t FROB 1 2, DROP name"), "`t.name`"),
    harms("RENAME", sql("ALTER TABLE t RENAME name TO title; RENAME TABLE t TO u"), ("`title`", "to `u`")),
    harms("narrowing", sql("ALTER TABLE t ALTER name TYPE varchar(9)"), "from varchar(50) to varchar(9)"),
    harms("fewer whole digits", sql("ALTER TABLE t ALTER price TYPE numeric(8, 4)")),
    harms("another kind of type", sql("ALTER TABLE t ALTER COLUMN n SET DATA TYPE text USING n::text")),
    harms("MySQL's MODIFY", sql("ALTER TABLE `t` MODIFY name varchar(50) NOT NULL AFTER id"), "NOT NULL"),
    harms("MySQL's CHANGE", sql("ALTER TABLE `t` CHANGE name title varchar(50)"), "renames column"),
    harms("a required column", sql("ALTER TABLE t ADD x int DEFAULT NULL NOT NULL"), "without a default"),
    harms("SET NOT NULL", sql("ALTER TABLE t ALTER name SET NOT NULL")),
    harms("a unique index", sql("CREATE UNIQUE INDEX CONCURRENTLY i ON t (n)"), "unique constraint on `t(n)`"),
    harms("a unique constraint", sql("ALTER TABLE t ADD CONSTRAINT c UNIQUE (n, price)")),
    harms("TRUNCATE", sql("TRUNCATE TABLE t"), "deletes every row of `t`"),
    harms("DELETE", sql("DELETE FROM t -- WHERE n = 1")),
    harms("DELETE with a WHERE that is not its own", sql("WITH x AS (SELECT 1 WHERE n) DELETE FROM t")),
    harms("in a DO block", sql("DO $$ BEGIN IF EXISTS (SELECT 1) THEN DROP TABLE t; END IF; END $$")),
    harms("dropped, then created", sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id int)")),
    harms("IF NOT EXISTS makes no table new", sql("CREATE TABLE IF NOT EXISTS t (id int); DELETE FROM t")),
    harms("nor a column", sql("ALTER TABLE t ADD IF NOT EXISTS n int; ALTER TABLE t DROP n")),
    *(safe(f"a column from an earlier new file: {then}", in_turn("ALTER TABLE t ADD x int", then)) for then in (
        "ALTER TABLE t DROP x", "ALTER TABLE t RENAME x TO y", "ALTER TABLE t ALTER x TYPE date",
        "UPDATE t SET x = id; ALTER TABLE t ADD UNIQUE (x)")),
    may_harm("a column that some databases may have had",
             in_turn("ALTER TABLE t ADD COLUMN IF NOT EXISTS x int", "ALTER TABLE t DROP x")),
    harms("a shipped column after a new one", in_turn("ALTER TABLE t ADD x int", "ALTER TABLE t DROP n")),
    harms("NOT NULL on an earlier new, empty column", in_turn("ALTER TABLE t ADD x int", REQUIRE.format("x"))),
    may_harm("added, filled and made NOT NULL in three files",
             in_turn("ALTER TABLE t ADD x int", "UPDATE t SET x = 0", REQUIRE.format("x")), "omit it fail"),
    harms("unread code ran before the column was there",
          in_turn("CALL fill()", f"ALTER TABLE t ADD x int; {REQUIRE.format('x')}")),
    may_harm("unread code ran after", in_turn("ALTER TABLE t ADD x int", "CALL fill()", REQUIRE.format("x"))),
    may_harm("a required new column is renamed", in_turn(
        "ALTER TABLE t ADD x int NOT NULL DEFAULT 0, ALTER x DROP DEFAULT", "ALTER TABLE t RENAME x TO y")),
    safe("NULL rows are deleted first", in_turn("DELETE FROM t WHERE t.name IS NULL", REQUIRE.format("name"))),
    *(harms(f"other rows are deleted: {rows}", sql(f"DELETE FROM {rows}; {REQUIRE.format('name')}")) for rows in (
        "t WHERE n = 1", "t WHERE price IS NULL", "t WHERE name IS NULL AND n = 1", "u WHERE name IS NULL",
        "t WHERE n IN (SELECT id FROM u WHERE name IS NULL)")),
    harms("a table that is new in another dialect", {
        "pkg/migrations/002.mysql.sql": "CREATE TABLE u (id int)",
        "pkg/migrations/002.sqlite.sql": "DROP TABLE u"}),
    harms("a rebuild that loses a column", rebuild(COLUMNS, "id, name, n"), "`t.price` while rebuilding"),
    harms("OR REPLACE", sql("CREATE OR REPLACE TABLE t (id int)"), "drops table `t`"),
    harms("a short type, from an unknown one", sql("ALTER TABLE other ALTER x TYPE varchar(10)")),
    harms("a rebuild that keeps all", rebuild(f"{COLUMNS}, price numeric(8, 2)", "id, name, n, price")),
    may_harm("a roomy type, from an unknown one", sql("ALTER TABLE other ALTER x TYPE text")),
    may_harm("clearing a scratch table", sql("DROP TABLE IF EXISTS tmp; CREATE TABLE tmp (id int)")),
    may_harm("unique with an empty new column", sql("ALTER TABLE t ADD x int, ADD UNIQUE (n, x)")),
    safe("widening",
         sql("ALTER TABLE t ALTER name TYPE text, ALTER n TYPE bigint, ALTER price TYPE decimal(9,3)")),
    safe("MODIFY that repeats NOT NULL", sql("ALTER TABLE `t` MODIFY n bigint NOT NULL")),
    safe("columns that fill themselves", sql("ALTER TABLE t ADD x int NOT NULL DEFAULT 0, ADD y serial NOT NULL")),
    safe("a column of this file", sql("ALTER TABLE t ADD x int, ADD UNIQUE (x); ALTER TABLE t RENAME x TO y; "
                                      "ALTER TABLE t DROP y")),
    harms("NOT NULL on a new, empty column", sql("ALTER TABLE t ADD x int; ALTER TABLE t ALTER x SET NOT NULL")),
    harms("a default fills no NULL", sql("ALTER TABLE t ALTER name SET DEFAULT '', ALTER name SET NOT NULL")),
    safe("an UPDATE does", sql("UPDATE t SET name = ''; ALTER TABLE t ALTER name SET DEFAULT '', "
                               "ALTER name SET NOT NULL")),
    harms("one default for a unique column", sql("ALTER TABLE t ADD x int DEFAULT 0 UNIQUE"), "one value"),
    safe("a default for each row", sql("ALTER TABLE t ADD x uuid DEFAULT gen_random_uuid() UNIQUE")),
    harms("NULLS NOT DISTINCT", sql("ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (name)"), "NULLs clash"),
    quiet(RULE, "NULLS NOT DISTINCT again, after a rename", RENAMED,
          RENAMED | sql("ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (b)")),
    may_harm("a constant default for a new unique column",
             sql("ALTER TABLE t ADD x int UNIQUE; ALTER TABLE t ALTER x SET DEFAULT 0"), "clash"),
    safe("a counter for one", sql("ALTER TABLE t ADD x int UNIQUE, ALTER x SET DEFAULT nextval('s')")),
    may_harm("unique, filled with a constant",
             sql("ALTER TABLE t ADD x int; UPDATE t SET x = 0; ALTER TABLE t ADD UNIQUE (x)")),
    safe("filled row by row", sql("ALTER TABLE t ADD x int; UPDATE t SET x = id; ALTER TABLE t ADD UNIQUE (x)")),
    may_harm("a check that old inserts break",
             sql("ALTER TABLE t ADD x int; UPDATE t SET x = 0; ALTER TABLE t ADD CHECK (x IS NOT NULL)")),
    may_harm("a check", sql("ALTER TABLE t ADD CHECK (n > 0)"), "existing rows may break"),
    safe("a check that is not validated", sql("ALTER TABLE t ADD CHECK (n > 0) NOT VALID")),
    safe("a table created since the baseline", sql("CREATE TABLE u (id int); ALTER TABLE u RENAME TO v")
         | {"pkg/migrations/003.sql": "ALTER TABLE V ADD x int NOT NULL; TRUNCATE v; DROP TABLE v"}),
    safe("a table that a script for every dialect created",
         sql("CREATE TABLE u (id int)") | {"pkg/migrations/003.sqlite.sql": "DROP TABLE u"}),
    safe("a looser unique index", sql("DROP INDEX by_name; CREATE UNIQUE INDEX by_name ON t (name, n)")),
    safe("other drops", sql("DROP INDEX i; DROP VIEW v; ALTER TABLE t DROP CONSTRAINT c, ALTER n DROP NOT NULL")),
    safe("words in strings and comments", sql("/* DROP TABLE t; */ UPDATE t SET name = '; DROP TABLE t'")),
    safe("a trigger's body", sql("CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; DELETE FROM t; END;")),
    safe("a function's body", sql("CREATE FUNCTION f() RETURNS void AS $$ SELECT 1; TRUNCATE t; $$ LANGUAGE sql")),
    safe("a down section", sql("-- migrate:up\nDELETE FROM t WHERE n = 1;\n-- migrate:down\nDROP TABLE t;")),
    safe("a down file", {"pkg/migrations/002.down.sql": "DROP TABLE t"}),
    quiet("module-removed", "an ignored migration is still no module", SHIPPED | alembic(""), SHIPPED,
          {"migrations": {"ignore": ["pkg/versions/*"]}}),
    safe("what cannot be read", sql("CALL drop_everything()")),

    harms("in a batch", alembic("with op.batch_alter_table('t') as b:\n    b.drop_column('name')"), "`t.name`"),
    harms("by keyword", alembic("op.alter_column(table_name='t', column_name='name', new_column_name='x')")),
    harms("a default that only Python knows",
          alembic("op.add_column('t', sa.Column('x', sa.Integer, nullable=False, default=0))")),
    harms("narrower than it was created", alembic("op.alter_column('t', 'name', type_=sa.String(length=9))")),
    harms("a name that is computed",
          alembic("for c in sa.inspect(op.get_bind()).x():\n    op.drop_column('t', c)"),
          "`t.?`"),
    harms("through a helper in the wheel", {"pkg/db.py": "from alembic import op\ndef drop(t): op.drop_table(t)"}
          | alembic("db.drop('t')", "from pkg import db"), "drops table `t`"),
    *(harms(line, {"pkg/versions/b.py": f"{line}\nrevision, down_revision = 'b', 'a'\ndef upgrade(): {call}('t')"})
      for line, call in [("from alembic import *", "op.drop_table"), ("from host.db import op", "op.drop_table"),
                         ("from alembic.op import *", "drop_table")]),
    fires("migration-added", "a call that only a star import explains", SHIPPED,
          SHIPPED | alembic("wipe()", "from host import *"), "pkg/versions/b.py", says="be read (?.wipe())"),
    harms("after a name from a module that does much on load",
          {"pkg/conf.py": "R = range(99)\nif [0 for a in R for b in R for c in R]:\n    T = 1"}
          | alembic("op.add_column('t', sa.Column('x', T))\nop.drop_table('t')", "from pkg.conf import T")),
    *(harms(call, alembic(call, "import host\ndef go(conn): op.drop_table('t')"))
      for call in ("op.run_async(go)", "host.retry(lambda: go(1))", "list(map(go, [1]))")),
    safe("a function that is only looked at", alembic("print(downgrade)")),
    harms("a core DELETE", alembic("op.execute(sa.table('t').delete())"), "every row of `t`"),
    may_harm("a computed name that may be its own table",
             alembic("op.create_table('u')\nop.drop_table(os.environ['T'])", "import os")),
    *(safe(code, alembic(f"{code}\nop.alter_column('t', 'name', nullable=False)", MAPPED)) for code in (
        f"{QUERY}.filter(T.name.is_(None)).delete()", f"{QUERY}.filter(T.name == None).delete()",
        f"{QUERY}.filter_by(name=None).delete()", "op.execute(t.delete().where(t.c.name.is_(None)))")),
    *(harms(code, alembic(f"{code}\nop.alter_column('t', 'name', nullable=False)", MAPPED)) for code in (
        f"{QUERY}.filter(T.name == 'x').delete()", "op.execute(t.delete().where(t.c.n.is_(None)))",
        f"{QUERY}.filter(T.n.is_(None)).delete()", f"{QUERY}.filter_by(name=None, n=1).delete()",
        f"{QUERY}.filter(sa.not_(T.name.is_(None))).delete()")),
    safe("only in downgrade", alembic("op.create_index('i', 't', ['name'])")),
    safe("a stated widening",
         alembic("op.alter_column('u', 'n', existing_type=sa.Integer, type_=sa.BigInteger)")),
    safe("a server default",
         alembic("op.add_column('t', sa.Column('x', sa.Text, nullable=False, server_default=''))")),
    safe("a branch that is not taken", alembic("go()", "def go(drop=False):\n    if drop: op.drop_table('t')")),
    safe("a helper that only downgrade would call", alembic("", "def undo(): op.drop_table('t')")),

    harms("RemoveField", django("RemoveField('item', 'code')"), "drops column `shop_item.sku`"),
    harms("a many-to-many field", django("RemoveField('item', 'tags')"), "drops table `shop_item_tags`"),
    harms("DeleteModel", django("DeleteModel('Item')"), "drops table `shop_item`"),
    harms("RenameModel", django("RenameModel('Item', 'Thing')"), "to `shop_thing`"),
    harms("RenameField", django("RenameField('item', 'name', 'title')")),
    harms("a shorter max_length", name_field("CharField(max_length=9, null=True)"), "varchar(50) to varchar(9)"),
    harms("no longer null", name_field("CharField(max_length=50)"), "NOT NULL"),
    harms("newly unique", name_field("CharField(max_length=50, null=True, unique=True)"), "unique"),
    harms("a required field", django("AddField('item', 'n', models.IntegerField())")),
    harms("UniqueConstraint",
          django("AddConstraint('item', models.UniqueConstraint(fields=['name'], name='u'))")),
    harms("RunSQL", django("RunSQL([('DELETE FROM shop_item', None)], RunSQL.noop)")),
    harms("RunPython", django("RunPython(go)", top=f"{GET}.all().delete()"), "every row of `shop_item`"),
    harms("the database half", django("SeparateDatabaseAndState([RemoveField('item', 'name')])")),
    harms("a model that is new only to the state",
          django("SeparateDatabaseAndState(state_operations=[CreateModel('Old', [])])", "DeleteModel('Old')")),
    safe("help text and choices", name_field("CharField(max_length=50, null=True, help_text='x', choices=[])")),
    safe("a wider field", name_field("TextField(null=True)")),
    may_harm("NOT NULL with a default", name_field("CharField(max_length=50, default='')"), "still write NULL"),
    *(may_harm(field, django(f"AddField('item', 'a', models.{field})"), "inserts that omit it fail")
      for field in ("IntegerField(default=0)", "TextField(blank=True)", "DateField(auto_now=True)")),
    safe("fields that the database fills", django(
        "AddField('item', 'a', models.IntegerField(default=0, db_default=0))",
        "AddField('item', 'b', models.TextField(null=True, default=''))",
        "AddField('item', 'c', models.ManyToManyField('shop.Tag'))")),
    harms("a callable default is called once",
          django("AddField('item', 'u', models.UUIDField(default=uuid.uuid4, unique=True))", top="import uuid")),
    harms("managed again", django("AlterModelOptions('item', {'managed': False})",
                                  "AlterModelOptions('item', {})", "RemoveField('item', 'name')")),
    safe("a proxy stays one", django("AlterModelOptions('view', {'managed': True})", "DeleteModel('View')")),
    harms("a join table's name", django(
          "AlterField('item', 'tags', models.ManyToManyField('Tag', db_table='x'))"),
          "renames table `shop_item_tags` to `x`"),
    harms("a join table's target", django("AlterField('item', 'tags', models.ManyToManyField('shop.Word'))"),
          "`shop_item_tags.tag_id` to `word_id`"),
    harms("a model that another app joins", {"pkg/blog/migrations/0001_a.py": django_migration(
        "CreateModel('Post', [('items', models.ManyToManyField('shop.Item'))])")}
        | django("SeparateDatabaseAndState([], [AlterModelTable('item', 'items')])",
                 "RenameModel('Item', 'Ware')"),
        ("`items_tags.item_id` to `ware_id`", "`blog_post_items.item_id` to `ware_id`")),
    safe("a renamed field that keeps its column", django("RenameField('item', 'code', 'ref')")),
    safe("a proxy", django("DeleteModel('View')")),
    safe("the state half", django("SeparateDatabaseAndState(state_operations=[DeleteModel('Item')])")),
    safe("reverse_sql", django("RunSQL('SELECT 1', reverse_sql='DROP TABLE shop_item')")),
    safe("some rows", django("RunPython(go)", top=f"{GET}.filter(name='').delete()")),
    *(safe(f"deleting {rows} first", django(
        "RunPython(go)", "AlterField('item', 'name', models.CharField(max_length=50))",
        top=f"{GET}.filter({rows}).delete()")) for rows in ("name=None", "name__isnull=True")),
    safe("a field that comes and goes", django("AddField('item', 'a', models.IntegerField(default=0))")
         | {"pkg/shop/migrations/0003_c.py": django_migration("RemoveField('item', 'a')", after=["0002_b"])}),
    safe("a looser unique_together", django("AlterUniqueTogether('item', {('name', 'code', 'id')})")),
    safe("a new app that ships only its squash", {"pkg/blog/migrations/0001_s.py": django_migration(
        "CreateModel('Post', [])", "DeleteModel('Post')", replaces=[("blog", "0001_a")])}),
    safe("a squash of shipped migrations", {"pkg/shop/migrations/0001_s.py": django_migration(
        "RemoveField('item', 'name')", replaces=[("shop", "0001_a")])}),
]  # fmt: skip
