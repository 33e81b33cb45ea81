import pytest

from wheelgate.checks.database.column_types import holds_every_value
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.wording import in_words

UNREAD = "has a step that cannot be read"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("BEGIN; SET lock_timeout = 1; SELECT pg_sleep(1); SELECT max(a) FROM t; COMMIT", ""),
        ("SELECT drop_old()", f"{UNREAD} (SELECT drop_old())"),
        ("DROP TYPE mood CASCADE", f"{UNREAD} (DROP TYPE mood CASCADE)"),
        ("ALTER TABLE t FROB 1 2", f"{UNREAD} (ALTER TABLE t FROB 1 2)"),
        (
            'ALTER TABLE "T" ADD COLUMN IF NOT EXISTS "a b" "Mood"[] DEFAULT ARRAY[1, 2]',
            "adds `T.a b` (nullable, with a default)",
        ),
        ("ALTER TABLE s.t ADD key varchar(9) NOT NULL", "adds `s.t.key` (NOT NULL, no default)"),
        ("ALTER TABLE t ADD (a int, b int UNIQUE)", "adds `t.a` (nullable); adds `t.b` (nullable, unique)"),
        (
            "ALTER TABLE [t] DROP COLUMN [a], [b]\nGO\nTRUNCATE u",
            "drops column `t.a`; drops column `t.b`; deletes every row of `u`",
        ),
        (
            "ALTER TABLE t ADD KEY i (a(9)), ADD UNIQUE KEY u (b), LOCK=NONE",
            "indexes `t(a)`; adds a unique constraint on `t(b)`",
        ),
        (
            "ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES u (id) ON DELETE CASCADE",
            "adds a foreign key to `t`",
        ),
        (
            "ALTER TABLE t ADD CONSTRAINT u UNIQUE USING INDEX i",
            "turns a unique index of `t` into a constraint",
        ),
        ("ALTER TABLE t DROP PRIMARY KEY, DROP INDEX i", "drops the primary key of `t`; drops index `i`"),
        ("ALTER TABLE t DROP PARTITION p", "deletes some rows of `t`"),
        ("ALTER TABLE t RENAME CONSTRAINT a TO b", "renames constraint `a`"),
        ("ALTER TABLE t SET SCHEMA old", "renames table `t` to `old.t`"),
        ("ALTER TABLE t ENABLE ROW LEVEL SECURITY", "changes a setting of `t`"),
        (
            "ALTER TABLE t ALTER a SET DEFAULT 1, ALTER b DROP DEFAULT",
            "sets the default of `t.a`; drops the default of `t.b`",
        ),
        (
            "ALTER TABLE t ALTER COLUMN a bigint NULL",
            "changes the type of `t.a` to bigint and makes it nullable",
        ),
        ("CREATE INDEX ON t USING gin (lower(a))", "indexes `t(lower(a))` without CONCURRENTLY"),
        ("CREATE INDEX CONCURRENTLY IF NOT EXISTS i ON t (a DESC)", "indexes `t(a)`"),
        ("ALTER TYPE mood ADD VALUE 'ok'", "adds the value `'ok'` to type `mood`"),
        (
            "CREATE OR REPLACE VIEW v AS SELECT 1; DROP SCHEMA s",
            "creates view `v`; drops the empty schema `s`",
        ),
        ("\\set x 1\nDROP TABLE a; IF f('b') = 1 BEGIN DROP TABLE b END", "drops table `a`; drops table `b`"),
        ("DELETE FROM t WHERE 1 = 1", "deletes every row of `t`"),
        ("DELETE a FROM t a JOIN u ON 1", "deletes some rows of `t`"),
        (
            "WITH d AS (DELETE FROM t RETURNING *) INSERT INTO u VALUES (1)",
            "deletes every row of `t`; inserts rows into `u`",
        ),
        ("INSERT INTO u SELECT * FROM t", "copies the rows of `t` into `u`"),
        (
            r"UPDATE t SET a = 'it\'s'; DROP TABLE u; UPDATE t SET a = ''",
            "rewrites rows of `t`; drops table `u`; rewrites rows of `t`",
        ),
        (
            "DELIMITER //\nCREATE PROCEDURE p() BEGIN IF a THEN DROP TABLE t; END IF; END//\n"
            "DELIMITER ;\nDROP TABLE u",
            "creates procedure `p`; drops table `u`",
        ),
        (
            """DO $x$ DECLARE r record; n int; BEGIN n := 1;
               FOR r IN SELECT 1 LOOP EXECUTE format('DROP TABLE %I', r.name); END LOOP;
               EXECUTE 'ALTER TABLE t DROP ' || r.name; EXECUTE r.sql;
               EXCEPTION WHEN others THEN NULL; END $x$""",
            f"drops table `?`; drops column `t.?`; {UNREAD} (EXECUTE r.sql)",
        ),
    ],
)
def test_words(script, words):
    assert "; ".join(map(in_words, read_sql(script))) == words


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("varchar(9)", "varchar(10)", True),
        ("varchar(9)", "varchar", True),
        ("varchar", "varchar(9)", False),
        ("text", "varchar(9)", False),
        ("bigint", "int", False),
        ("uint", "int", False),
        ("float", "double", True),
        ("decimal(8,2)", "decimal", True),
        ("decimal(8,2)", "decimal(9)", False),
        ("enum(a,b)", "enum(a,b,c)", True),
        ("enum(a,b)", "enum(a)", False),
        ("array(int)", "array(bigint)", True),
        ("timestamp", "timestamptz", False),
        ("citext", "text", None),
        ("", "bigint", None),
        ("", "boolean", False),
    ],
)
def test_widening(old, new, holds):
    assert holds_every_value(old, new) is holds
