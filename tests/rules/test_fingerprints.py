"""`--base` and exact waivers know a change by its fingerprint."""

import pytest

from tests.support.comparing import findings_between
from tests.support.migrations import revision
from tests.support.wheels import WheelSpec


def chain(**parents):
    return WheelSpec({f"pkg/versions/{name}.py": revision(name, parent) for name, parent in parents.items()})


def module(text):
    return WheelSpec({"pkg/m.py": text})


def script(text):
    return WheelSpec({"pkg/migrations/1.sql": text})


def needs(*lines):
    return WheelSpec(requires=lines)


TRUNK = {"a": None, "b": "a"}
# The rule, the baseline, a change, the same change in a later build, and another change to that subject.
ROWS = [
    (
        "migration-conflict",
        *(chain(**TRUNK, **more) for more in ({}, {"c": "a"}, {"c": "a", "d": "b"}, {"d": "a"})),
    ),
    (
        "migration-conflict",
        *(chain(**TRUNK, **more) for more in ({}, {"c": "x"}, {"c": "x", "d": "b"}, {"c": "y"})),
    ),
    (
        "migration-destructive",
        WheelSpec(),
        *map(script, ("DROP TABLE a", "-- Why\ndrop table a;", "DROP TABLE b")),
    ),
    ("migration-edited", *map(script, ("SELECT 1", "SELECT 2", "select  2;", "SELECT 3"))),
    ("dependency-unpinned", needs(), needs("foo>=1"), needs("bar==1", "Foo (>=1)"), needs("foo>=2")),
    (
        "signature-changed",
        *map(module, ("def f(a): 1", "def f(a, b): 1", "\ndef f(a, b: int): 2", "def f(): 1")),
    ),
]


@pytest.mark.parametrize(("rule", "old", "first", "again", "other"), ROWS, ids=[row[0] for row in ROWS])
def test_a_fingerprint_follows_the_change(tmp_path, rule, old, first, again, other):
    def fingerprint(new, version):
        found = findings_between(old.write(tmp_path), new.but(version=version).write(tmp_path))
        (finding,) = (each for each in found if each.rule == rule)
        return finding.fingerprint

    assert fingerprint(first, "2") == fingerprint(again, "3") != fingerprint(other, "4")
