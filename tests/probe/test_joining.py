"""`check --probe-report`. One real probe serves all the tests."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from tests.probe.probing import findings, probe, severities, text_of
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

LAZY = """
import os
def __getattr__(name):
    if name in os.environ.get("UNSET", "{}")[::-1].split():
        return 1
    raise AttributeError(name)
"""
OLD = {"pkg/__init__.py": "def kept(): pass\ndef lost(): pass", "pkg/a.py": "", "pkg/gone.py": ""}
NEW = {"pkg/__init__.py": LAZY.format("tpek"), "pkg/a.py": "raise OSError('<b>@all`\\n::error::')"}
_made = {}


@pytest.fixture
def report(tmp_path_factory):
    """The probe's report, with its wheels in the working folder."""
    if not _made:
        _made["report"] = probe(OLD, NEW, policy={"rules": {"import-failed": "notice"}}).out
        Path("wheelgate.yml").unlink()
        _made["folder"] = shutil.copytree(".", tmp_path_factory.mktemp("probed") / "copy")
    shutil.copytree(_made["folder"], ".", dirs_exist_ok=True)
    return json.loads(_made["report"])


def check(report, *flags, policy=None):
    Path("probe.json").write_text(json.dumps(report))
    Path("wheelgate.yml").write_text(json.dumps(policy or {}))
    return wheelgate("check", "new", "--baseline=old", "--probe-report=probe.json", "--format=json", *flags)


def test_suspects_are_confirmed_or_dropped_and_the_checks_policy_judges(report):
    alone = wheelgate("check", "new", "--baseline=old", "--format=json")

    joined = check(report)

    assert severities(alone)["export-removed", "pkg.kept"] == "warning"
    assert severities(alone)["export-removed", "pkg.lost"] == "warning"
    assert severities(joined) == {
        ("module-removed", "pkg.gone"): "error",
        ("export-removed", "pkg.lost"): "error",
        ("import-failed", "pkg.a"): "error",
    }
    assert "may still" not in text_of(joined, "pkg.lost")
    probed = {each["fingerprint"] for each in report["comparisons"][0]["findings"]}
    assert len(probed) == 2
    assert probed < {each["fingerprint"] for each in findings(joined)}
    jsonschema.validate(report, wheelgate("schema", "report").json)


def test_waivers_apply_and_are_stale_only_where_their_rule_ran(report):
    waivers = [
        {"rule": "import-failed", "subject": "pkg.a", "reason": "Known."},
        {"rule": "script-failed", "subject": "unused", "reason": "Old."},
    ]

    joined = check(report, policy={"waivers": waivers})
    alone = wheelgate("check", "new", "--baseline=old", "--format=json")

    assert joined.statuses["pkg.a"] == "waived"
    assert [each["subject"] for each in joined.json["stale_waivers"]] == ["unused"]
    assert alone.json["stale_waivers"] == []
    assert check(report, "--allow=import-failed").statuses["pkg.a"] == "waived"
    assert "pkg.a" not in check(report, policy={"rules": {"import-failed": "off"}}).statuses


@pytest.mark.parametrize("status", ["waived", "inherited"])
def test_a_report_cannot_excuse_anything(report, status):
    (result,) = report["comparisons"]
    result["findings"] = [each | {"status": status, "path": "../x"} for each in result["findings"]]
    result["findings"].append(result["findings"][0] | {"rule": "migration-added", "subject": "forged"})
    result["probe"]["present"] += ["pkg.gone"]

    ran = check(report | {"verdict": "pass", "fail_on": "never"})

    assert (ran.code, ran.statuses) == (1, dict.fromkeys(("pkg.a", "pkg.gone", "pkg.lost"), "active"))
    assert "../x" not in ran.out


def test_the_wheels_text_stays_text(report):
    text = check(report, "--format=markdown").out

    assert "`OSError: <b>@all' ::error::`" in text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda report: [], "is not a wheelgate report"),
        (lambda report: report | {"comparisons": []}, "is for another wheel"),
        (lambda report: report | {"verdict": "error", "error": "no Python"}, "no Python"),
        (
            lambda report: report | {"comparisons": [report["comparisons"][0] | {"probe": None}]},
            "not written by",
        ),
    ],
)
def test_a_report_that_cannot_be_used(report, spoil, cause):
    ran = check(spoil(report))

    assert ran.code == 2
    assert cause in ran.err


def test_a_report_is_needed_for_each_wheel_by_digest(report):
    assert "report is missing" in check(report, "--probe-report=other.json").err
    WheelSpec(NEW, version="1.1", tag="py3-none-win_amd64").write(Path("new"))
    assert "no probe report covers pkg-1.1-py3-none-win_amd64.whl" in check(report).err
    WheelSpec(OLD, version="1.1").write(Path("new"))
    assert "is for another wheel" in check(report).err
