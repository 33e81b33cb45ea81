"""What decides a level, and how reports explain it."""

import json
from pathlib import Path
from typing import get_args

import pytest

from tests.generated import DOCS
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.policy import levels
from wheelgate.rules.facts import MarginalKind

F = "def f(a): ...\n"
WARNED = "import warnings\ndef f(a):\n    warnings.warn({!r}, DeprecationWarning)\n"
FORMATS = ["text", "markdown", "html", "sarif", "junit", "gitlab"]


def release(version, inner="", top="", description=None):
    files = {"pkg/__init__.py": top, "pkg/inner.py": inner}
    if description:
        files[".dist-info/METADATA"] = f"Metadata-Version: 2.1\nName: pkg\nVersion: {version}\n{description}"
    return WheelSpec(files, version=version)


def findings(old, new, *words):
    ran = wheelgate("check", *pair(old, new), "--format=json", *words)
    return {each["rule"]: each for each in ran.json["comparisons"][0]["findings"]}


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (release("1.0", F), release("1.0.1"), "this is a patch release and the name is public"),
        (release("1.0", top=F), release("1.1"), "this is a minor release and the name is exported"),
        (release("0.4", top=F), release("0.4.1"), "this counts as a minor release and the name is exported"),
        (
            release("1.0", WARNED.format("f will be removed in 2.0")),
            release("1.1"),
            "this is a minor release and the deprecation promised a later version",
        ),
        (
            release("1.0"),
            WheelSpec(version="1.1"),
            "this is a minor release and the break needs a major one",
        ),
        (release("1.0"), release("0.9"), "the version goes backwards"),
    ],
)
def test_why_a_version_is_too_small(old, new, why):
    assert findings(old, new, "--profile=library")["version-too-small"]["why"] == f"An error because {why}."


@pytest.mark.parametrize(
    ("policy", "version", "why"),
    [
        ("", "2.0", "An error because the name is exported."),
        ("profile: library", "2.0", "A notice because this is a major release, which may break its users."),
        ("rules: {export-removed: warning}", "2.0", "A warning because the policy's `rules` say so."),
    ],
)
def test_why_a_removal_has_its_level(policy, version, why):
    Path("wheelgate.yml").write_text(policy)
    assert findings(release("1.0", top=F), release(version))["export-removed"]["why"] == why


@pytest.mark.parametrize("form", FORMATS)
def test_reports_explain_what_blocks_and_nothing_else(form):
    out = wheelgate("check", *pair(release("1.0", F, top=F), release("1.1")), f"--format={form}").out
    assert "An error because the name is exported." in out
    assert "A warning because" not in out


def test_a_warning_that_blocks_says_that_fail_on_does_it():
    out = wheelgate("check", *pair(release("1.0", F), release("1.1")), "--fail-on=warning").out
    assert "A warning because the name is public, but not exported. It blocks because `fail-on`" in out


@pytest.mark.parametrize("form", FORMATS)
def test_reports_explain_a_level_that_is_not_the_policys(form):
    Path("wheelgate.yml").write_text("rules: {type-changed: error}")
    old, new = (release("1.0", f"def f() -> {kind}:\n    return g()") for kind in ("bytes", "str"))
    ran = wheelgate("check", *pair(old, new), f"--format={form}")
    assert ran.code == 0
    assert (
        "A notice because the body is the same, so callers get what they got. That holds although" in ran.out
    )


def test_a_saved_report_keeps_its_explanations():
    wheelgate("check", *pair(release("1.0", top=F), release("1.1")), "--format=json", "--output=a.json")
    assert "An error because the name is exported." in wheelgate("report", "a.json").out


def test_the_policy_may_lower_what_a_kind_raises():
    Path("wheelgate.yml").write_text("rules: {file-removed: warning}")
    old = WheelSpec({"pkg/__init__.py": "", "pkg/templates/a.html": "a"})
    found = findings(old, WheelSpec())["file-removed"]
    assert (found["severity"], found["overruled"]) == ("warning", None)


@pytest.mark.parametrize(
    ("description", "is_shown"),
    [
        ("\n```python\nfrom pkg.inner import f\n```", True),
        ("\n>>> from pkg.inner import (\n...     g,  # the old one\n...     f as h,\n... )", True),
        ("\r\nCall `pkg.inner.f()`.\r\n", True),
        ("\n    from pkg import inner\n    inner.f(1)", True),
        ("\n    import pkg.inner as it\n    it.f(1)", True),
        ("Description: Use it\n        |\n        |    from pkg.inner import f\n", True),
        ("\nfrom pkg.inner import g\nf(1)", False),
        ("\nSee `f`, other.pkg.inner.f and docs/pkg.inner.f.html.", False),
    ],
)
def test_what_the_baselines_description_shows_is_exported(description, is_shown):
    found = findings(release("1.0", F, description=description), release("1.1"), "--profile=library")
    assert (found["name-removed"]["exported"], "version-too-small" in found) == (is_shown, is_shown)


@pytest.mark.parametrize("head", ["", "__all__ = []\n"])
def test_a_deprecated_name_is_exported_and_keeps_its_fingerprint(head):
    plain = findings(release("1.0", head + F), release("1.1", head))["name-removed"]
    warned = findings(release("1.0", head + WARNED.format("use g")), release("1.1", head))["name-removed"]
    assert (plain["exported"], warned["exported"]) == (False, True)
    assert (warned["severity"], warned["fingerprint"]) == ("warning", plain["fingerprint"])


def test_what_may_be_removed_may_also_be_changed():
    new = release("1.1", WARNED.format("use g").replace("(a)", "(a, b)"))
    found = findings(release("1.0", WARNED.format("use g")), new, "--profile=library")
    assert {rule: each["severity"] for rule, each in found.items()} == {"signature-changed": "notice"}


@pytest.mark.parametrize(
    ("lost", "requires_python", "severity"),
    [
        ("cp312-cp312-win_amd64", ">=3.11", "error"),
        ("cp311-cp311-linux_x86_64", ">=3.11", "error"),
        ("cp311-cp311-linux_x86_64", ">=3.12", "warning"),
    ],
)
def test_a_missing_wheel_blocks_unless_its_python_was_dropped(lost, requires_python, severity):
    Path("wheelgate.yml").write_text("platforms: {complete: true}")
    kept = WheelSpec(tag="cp312-cp312-linux_x86_64", requires_python=">=3.11")
    kept.but(tag=lost).write(Path("old"))
    pair(kept, kept.but(version="1.1", requires_python=requires_python))
    (result,) = json.loads(wheelgate("check", "new", "--baseline=old", "--format=json").out)["comparisons"]
    assert [each["severity"] for each in result["findings"] if each["subject"] == lost] == [severity]


def test_an_example_package_is_noted_when_it_changes():
    old = WheelSpec({"pkg/__init__.py": "", "sample_pkg/__init__.py": F})
    new = old.but(files={**old.files, "sample_pkg/__init__.py": ""})
    assert "`sample_pkg` is taken for an example" in wheelgate("check", *pair(old, new)).out
    assert "sample_pkg" not in wheelgate("check", *pair(old, old)).out


def test_the_manual_has_every_row():
    page = (DOCS / "reference/levels.md").read_text(encoding="utf-8")
    rows = [*levels.RAISED.values(), *levels.FOR_LIBRARIES.values(), *levels.CEILINGS.values()]
    for row in (*rows, levels.UNCERTAIN, levels.INTERNAL, levels.DISPROVED):
        assert f"| {row.severity} | {row.reason} |" in page


def test_the_kinds_that_a_watch_overlooks_are_the_notices():
    # A rehearsed migration still changes the schema, so a watch on it fires.
    assert {*get_args(MarginalKind), "rehearsed"} == {
        it for it, row in levels.CEILINGS.items() if row.severity == "notice"
    }
