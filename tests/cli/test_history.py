from pathlib import Path

import pytest

from tests.support.published import FOLDER
from tests.support.running import NEW, OLD, wheelgate


@pytest.fixture(autouse=True)
def nightlies():
    for spec in (OLD, NEW, NEW.but(version="1.2"), NEW.but(version="1.10", requires=("kept", "loose>1"))):
        spec.write(Path("nightlies"))


def test_a_timeline_and_counts_per_rule():
    ran = wheelgate("history", "nightlies")

    assert ran.code == 0
    assert ran.out == (
        "pkg 1.0 → 1.10\n\n"
        "1.1   fail  2 errors, 1 notice\n"
        "    dependency-unpinned: `loose`\n"
        "    extra-removed: `gpu`\n"
        "1.2   pass\n"
        "1.10  fail  1 error, 1 notice\n"
        "    dependency-unpinned: `loose`\n\n"
        "rule                 findings  versions  blocked\n"
        "dependency-unpinned         2         2        2\n"
        "extra-removed               1         1        1\n"
        "dependency-changed          2         2        0\n\n"
        "2 of 3 versions would have been blocked.\n"
    )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--last", "1"], [("1.2", "1.10", "fail")]),
        (["--from", "1.1", "--to", "1.2"], [("1.1", "1.2", "pass")]),
        (["--to", "1.2", "--fail-on", "never"], [("1.0", "1.1", "pass"), ("1.1", "1.2", "pass")]),
    ],
)
def test_range(flags, expected):
    results = wheelgate("history", "nightlies", "--format", "json", *flags).json["comparisons"]

    assert [(r["baseline"]["version"], r["candidate"]["version"], r["verdict"]) for r in results] == expected


@pytest.mark.parametrize("flags", [["--last", "1", "--from", "1.0"], ["--from", "1.10"], ["--from", "soon"]])
def test_a_range_with_nothing_to_compare_is_exit_2(flags):
    ran = wheelgate("history", "nightlies", *flags)

    assert (ran.code, ran.out) == (2, "")
    assert "internal error" not in ran.err


def test_a_passing_nightly_says_what_it_warned_of():
    for version, source in (("1", "def load(): ...\n"), ("2", "")):
        OLD.but(version=version, files={"pkg/__init__.py": "", "pkg/a.py": source}).write(Path("warned"))

    said = wheelgate("history", "warned").out

    assert "2  pass  1 warning\n    warning: name-removed: The function `pkg.a.load` is gone.\n" in said


@pytest.mark.published
def test_real_nightlies(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(FOLDER))
    versions = ["--from", "1.0.0.dev20250904", "--to", "1.0.0.dev20251021"]

    results = wheelgate("history", "skypilot-nightly", *versions, "--format", "json").json["comparisons"]

    failed = [result["candidate"]["version"][-4:] for result in results if result["verdict"] == "fail"]
    assert len(results) == 34
    assert failed == ["0910", "0912", "0913", "0925", "0926", "1002", "1003", "1004", "1008"]
