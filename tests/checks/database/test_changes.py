import subprocess
import sys

import pytest

from tests.support.comparing import compared, findings_between
from tests.support.migrations import django_migration, revision
from tests.support.wheels import WheelSpec
from wheelgate.checks.database.changes import MigrationChanges

DROP = "op.drop_table('t')"


def wheels(folder, old, new):
    return WheelSpec(old).write(folder / "old"), WheelSpec(new).write(folder / "new")


@pytest.mark.parametrize(
    ("path", "first", "restyled", "rewritten"),
    [
        (
            "pkg/a.py",
            revision("a", up=DROP),
            revision("a", up='"""Drop."""\nop.drop_table(\n    "t",  # Unused.\n)'),
            revision("a", up=f"{DROP}\nprint()"),
        ),
        ("pkg/migrations/1.sql", "DROP TABLE t", "-- Unused.\ndrop  table t;", "DROP TABLE t CASCADE"),
    ],
)
def test_fingerprints_follow_the_code(tmp_path, path, first, restyled, rewritten):
    def fingerprints(text):
        found = findings_between(*wheels(tmp_path, {}, {path: text}))
        return {each.fingerprint for each in found if each.rule.startswith("migration-")}

    assert len(fingerprints(first)) == 2
    assert fingerprints(first) == fingerprints(restyled)
    assert fingerprints(first).isdisjoint(fingerprints(rewritten))


@pytest.mark.parametrize(
    "link",
    [
        lambda n: (f"pkg/v/{n}.py", revision(f"r{n}", f"r{n - 1}" if n else None)),
        lambda n: (f"pkg/shop/migrations/{n}.py", django_migration(after=[str(n - 1)] if n else [])),
    ],
    ids=["alembic", "django"],
)
def test_a_chain_deeper_than_the_recursion_limit(tmp_path, link):
    files = [link(n) for n in range(sys.getrecursionlimit() + 100)]
    with compared(*wheels(tmp_path, dict(files[:-1]), dict(files))) as comparison:
        changes = MigrationChanges(comparison.old, comparison.new)
        assert [each.node.path for each in changes.added] == [files[-1][0]]
        assert not list(changes.conflicts())


@pytest.mark.parametrize("damage", ["def (", revision("a") + "def f():\n    (\n", b"\xff\xfe\x00"])
def test_a_damaged_migration_is_only_not_analysed(tmp_path, damage):
    files = {"pkg/v/a.py": revision("a"), "pkg/v/b.py": revision("b", "a")}
    rules = {each.rule for each in findings_between(*wheels(tmp_path, files, files | {"pkg/v/a.py": damage}))}
    assert rules - {"syntax-too-new"} == {"not-analysed"}


@pytest.mark.parametrize(
    ("sql", "loads"), [("UPDATE t SET a = 1", False), ("ALTER TABLE t ADD a int FROB (1) 2", True)]
)
def test_sqlglot_is_loaded_only_for_column_definitions_and_keeps_quiet(request, tmp_path, sql, loads):
    shipped = {"pkg/migrations/1.sql": "CREATE TABLE t (id int)"}
    old, new = wheels(tmp_path, shipped, shipped | {"pkg/migrations/2.sql": sql})
    code = (
        "import sys; from pathlib import Path; from tests.support.comparing import findings_between;"
        "findings_between(*map(Path, sys.argv[1:])); print('sqlglot' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, old, new], cwd=request.config.rootpath, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == (str(loads), "")
