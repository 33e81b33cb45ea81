"""How much a probe tried, and the probe that could import nothing."""

from pathlib import Path

import pytest

from tests.probe.probing import findings, notes, probe, severities, text_of
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

BROKEN = {"pkg/__init__.py": "import absent", "pkg/a.py": ""}


@pytest.mark.parametrize(
    ("files", "subject"),
    [(BROKEN, "pkg"), ({"space/pkg/__init__.py": "import absent"}, "space.pkg")],
    ids=["package", "in a namespace"],
)
def test_a_probe_that_imported_nothing_fails_though_the_baseline_does_too(files, subject):
    ran = probe(files, files)

    assert (ran.code, severities(ran)) == (1, {("import-failed", subject): "error"})
    assert "`probe.requires`" in text_of(ran, subject) and "`probe.ignore`" in text_of(ran, subject)


def test_with_a_base_it_is_inherited_also_in_the_gate():
    WheelSpec(BROKEN).write(Path("base"))

    ran = probe(BROKEN, BROKEN, "--base=base")
    Path("probe.json").write_text(ran.out)
    gate = ("check", "new", "--baseline=old", "--probe-report=probe.json")

    assert (ran.code, [each["status"] for each in findings(ran)]) == (0, ["inherited"])
    assert (wheelgate(*gate, "--base=base").code, wheelgate(*gate).code) == (0, 1)


@pytest.mark.parametrize(
    ("files", "policy"), [({"data/a.txt": ""}, None), (BROKEN, {"probe": {"ignore": ["pkg"]}})]
)
def test_a_wheel_with_nothing_to_import_passes(files, policy):
    ran = probe(files, files, policy=policy)

    assert (ran.code, findings(ran)) == (0, [])


def test_it_says_what_was_imported_and_what_was_skipped():
    names = ("__init__", "a", "_b", "gui", "tests/test_a")
    files = {f"pkg/{name}.py": "" for name in names} | {"pkg/plot.py": "import absent"}

    ran = probe(files, files, policy={"probe": {"ignore": ["pkg.gui"]}})

    summary = ran.json["comparisons"][0]["probe"]
    assert summary["imported"] == 2
    assert {each["reason"]: each["modules"] for each in summary["skipped"]} == {
        "`absent` is not installed": ["pkg.plot"],
        "not public": ["pkg._b"],
        "in `probe.ignore`": ["pkg.gui"],
        "among tests, examples or vendored code": ["pkg.tests.test_a"],
    }
    assert "imported 2 of 3 modules" in notes(ran) and "1 in `probe.ignore`" in notes(ran)
    assert "Neither wheel imports 1 module: `pkg.plot` (`absent` is not installed)" in notes(ran)


def test_a_wheel_without_a_baseline_is_said_to_be_unprobed():
    ran = wheelgate("probe", WheelSpec().write(Path("new")), "--if-no-baseline=pass")

    assert "has no baseline, so it was not probed" in ran.out
