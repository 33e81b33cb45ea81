import pytest

from tests.support.comparing import compared
from tests.support.migrations import revision
from tests.support.wheels import WheelSpec
from wheelgate.checks.database.migration_rules import migration_added
from wheelgate.engine.runner import notes_on

SHIPPED = {"pkg/v/a.py": revision("a"), "pkg/v/b.py": revision("b", "?").replace("'?'", "head()")}


def comparing(folder, added, policy=None):
    return compared(
        WheelSpec(SHIPPED).write(folder / "a"), WheelSpec(SHIPPED | added).write(folder / "b"), policy
    )


@pytest.mark.parametrize(
    ("added", "policy", "says"),
    [
        ({"pkg/v/c.py": revision("c", "b")}, {}, ["parent of `b.py` cannot be worked out"]),
        ({"pkg/other/c.py": revision("c")}, {}, []),
        ({"pkg/templates/v/c.py": revision("c")}, {}, ["were not checked: `pkg/templates/v/c.py`"]),
        ({"pkg/templates/v/c.py": revision("c")}, {"ignore": ["pkg/templates"]}, []),
        ({"pkg/tests/v/c.py": revision("c")}, {}, []),
        (
            {},
            {"paths": ["pkg/v", "pkg/v/", "pkg/*/a.py", "src/pkg/v"]},
            ["`migrations.paths` has `src/pkg/v`"],
        ),
        ({}, {"ignore": ["**/b.py", "pkg/*.py"]}, ["`migrations.ignore` has `pkg/*.py`"]),
    ],
)
def test_what_is_not_checked_is_said(tmp_path, added, policy, says):
    with comparing(tmp_path, added, {"migrations": policy}) as comparison:
        notes = [note.text for note in notes_on(comparison)]

    assert all(words in note for words, note in zip(says, notes, strict=True))


@pytest.mark.parametrize(
    ("code", "kind"), [("", "no-tables"), ("op.drop_table('t')", None), ("wipe()", None)]
)
def test_profiles_can_tell_a_migration_that_touches_no_table(tmp_path, code, kind):
    with comparing(tmp_path, {"pkg/v/c.py": revision("c", "b", code)}) as comparison:
        assert [each.kind for each in migration_added(comparison)] == [kind]
