"""The library profile, and the bump that a change needs."""

import re
from pathlib import Path

import pytest

from tests.support.migrations import revision
from tests.support.remote import index, offline
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec

__all__ = ["index", "offline"]

F, G = "def f(a): ...\n", "def g(): ...\n"


def release(version, text=F, **fields):
    return WheelSpec({"pkg/__init__.py": text}, version=version, **fields)


def check(old, new, *words):
    return wheelgate("check", *pair(old, new), "--profile=library", "--format=json", *words)


def active(ran):
    findings = ran.json["comparisons"][0]["findings"]
    return {each["rule"]: each["severity"] for each in findings if each["status"] == "active"}


def test_a_major_release_may_break_but_not_be_broken():
    files = {
        "pkg/__init__.py": F,
        "pkg/m.py": G,
        ".dist-info/entry_points.txt": "[console_scripts]\na = pkg:f",
    }
    old = WheelSpec(files, extras=("gpu",))
    excused = dict.fromkeys(
        ["module-removed", "export-removed", "extra-removed", "entry-point-removed"], "notice"
    )
    assert active(check(old, release("2.0", ""))) == excused
    assert active(check(old, release("2.0", "import pkg.m"))) == {**excused, "import-missing": "error"}


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [(["a<2"], ["a"], "error"), ([], ["a>=1"], "warning"), (["a>=1"], ["a>=2"], "notice")],
)
@pytest.mark.parametrize("version", ["1.0.1", "2.0"])
def test_requirements(old, new, severity, version):
    ran = check(release("1.0", requires=old), release(version, requires=new))
    assert active(ran) == {"dependency-unpinned": severity}


@pytest.mark.parametrize(
    ("version", "severity"), [("1.0.1", "error"), ("1.1", "warning"), ("2.0", "warning")]
)
def test_migrations(version, severity):
    new = WheelSpec({"pkg/__init__.py": F, "pkg/migrations/1.sql": "CREATE TABLE a (b int)"}, version=version)
    assert active(check(release("1.0"), new))["migration-added"] == severity


@pytest.mark.parametrize(
    ("old", "promise", "new", "code", "bump"),
    [
        ("2.4.0", "", "2.5.0", 0, "minor"),
        ("2.4.0", "", "2.4.1", 1, "minor"),
        ("2.4.0", "2.5", "2.4.0", 0, "minor"),
        ("2.4.0", "2.5", "2.4.1", 1, "minor"),
        ("2.4.0", "2.5", "2.5.0rc1", 0, "minor"),
        ("2.4.0", "2.0", "2.5.0", 0, "minor"),
        ("2.4.0", "2.10", "2.9.0", 1, "major"),
        ("2.4.0", "3.0", "2.5.0", 1, "major"),
        ("2.4.0", "3.0", "3.0.0", 0, "major"),
        ("0.4.1", "1.0", "0.4.2", 1, "major"),
        ("2024.3", "2025.1", "2025.1", 0, "minor"),
        ("2024.3", "2024.4", "2024.3.1", 1, "major"),
    ],
)
def test_what_was_deprecated_may_go_when_it_was_promised(old, promise, new, code, bump):
    text = f"f will be removed in {promise}" if promise else "use g"
    deprecated = f"import warnings\ndef f():\n    warnings.warn({text!r}, DeprecationWarning)"
    ran = check(release(old, deprecated), release(new, ""))
    assert (ran.code, ran.json["comparisons"][0]["required_bump"]) == (code, bump)


def test_a_required_parameter_needs_a_major_release():
    ran = check(release("8.5.1"), release("8.5.2", "def f(a, b): ..."))
    assert active(ran) == {"version-too-small": "error", "signature-changed": "warning"}


def test_a_migration_that_touches_no_table_may_be_in_a_patch():
    new = WheelSpec({"pkg/__init__.py": F, "pkg/versions/a.py": revision("a", None)}, version="1.0.1")
    assert active(check(release("1.0"), new))["migration-added"] == "warning"


def test_a_level_in_the_policy_wins():
    Path("wheelgate.yml").write_text("rules: {export-removed: error, dependency-unpinned: warning}")
    ran = check(release("1.0", requires=["a>=1"]), release("2.0", "", requires=["a>=2"]))
    assert active(ran) == {"export-removed": "error", "dependency-unpinned": "warning"}


@pytest.mark.parametrize("profile", ["nightly", "library"])
@pytest.mark.parametrize(
    ("new", "bump"),
    [
        (release("2.0", ""), "major"),
        (release("2.0", requires_python=">=3.12"), "minor"),
        (release("2.0", F + G), "minor"),
        (release("2.0", "import warnings\ndef f(a): warnings.warn('use g', DeprecationWarning)"), "minor"),
        (release("2.0", "def f(a): return 1"), "patch"),
    ],
)
def test_reports_give_the_bump_but_for_a_nightlys_comment(profile, new, bump):
    words = ["check", *pair(release("1.0"), new), f"--profile={profile}"]
    assert wheelgate(*words, "--format=json").json["comparisons"][0]["required_bump"] == bump
    for form in ("text", "markdown", "html"):
        said = re.findall(r"needs a (\w+) version bump", wheelgate(*words, f"--format={form}").out)
        assert said == ([] if (form, profile) == ("markdown", "nightly") else [bump])


def test_one_waiver_is_enough_and_outlasts_the_version():
    old, new = release("1.0"), release("1.0.1", "")
    assert "rule: version-too-small" not in wheelgate("check", *pair(old, new), "--profile=library").out
    assert "1 waiver added" in wheelgate("waive", *pair(old, new), "--profile=library", "--reason=Meant.").out
    ran = check(old, new.but(version="1.0.2"))
    assert (ran.code, active(ran), ran.json["comparisons"][0]["required_bump"]) == (0, {}, "major")


def test_only_the_breaks_that_are_left_are_named():
    Path("wheelgate.yml").write_text("waivers: [{rule: export-removed, subject: pkg.f, reason: Meant.}]")
    findings = check(release("1.0", F + G), release("1.1", "")).json["comparisons"][0]["findings"]
    (found,) = (each for each in findings if each["rule"] == "version-too-small")
    assert found["details"] == ["`pkg.g` (export-removed)"]
    assert "`2.0.0`" in found["fix"]


@pytest.mark.parametrize(
    ("base", "is_blamed"),
    [(release("1.1", ""), False), (release("1.1", G), True), (release("2.0.dev0", ""), True)],
)
def test_only_the_target_branchs_own_breaks_are_inherited(base, is_blamed):
    ran = check(release("1.0", F + G), release("1.1", ""), "--base", base.write(Path("base")))
    assert (ran.code, "version-too-small" in active(ran)) == (is_blamed, is_blamed)


@pytest.mark.parametrize(
    ("new", "is_said"),
    [
        (release("1.0", F + G), True),
        (release("1.0.0", F + G), True),
        (release("1.0"), False),
        (release("1.1", G), False),
    ],
)
@pytest.mark.parametrize("profile", ["nightly", "library"])
def test_a_published_version_with_other_contents_is_noted(index, profile, new, is_said):
    index.add(release("1.0"))
    said = wheelgate("check", new.write(Path("dist")), f"--profile={profile}").out
    assert ("already published" in said) == is_said


def test_allowing_the_break_clears_the_version_too():
    ran = check(release("1.0"), release("1.0.1", ""), "--allow=export-removed")
    assert (ran.code, active(ran)) == (0, {})


def test_a_script_of_an_unknown_tool_blocks_no_patch():
    files = {"pkg/__init__.py": F, "pkg/migrations/002_x.py": "def migrate(migrator): ..."}
    ran = check(release("1.0"), WheelSpec(files, version="1.0.1"))
    assert (ran.code, active(ran)) == (0, {"migration-added": "warning"})
    assert ran.json["comparisons"][0]["required_bump"] == "minor"


@pytest.mark.parametrize(("body", "is_blocked"), [("pass", False), ("def run(self): ...", True)])
def test_a_lost_base_blocks_only_through_its_members(body, is_blocked):
    base = f"class Base:\n    {body}\n"
    ran = check(release("1.0", base + "class A(Base): ..."), release("1.1", base + "class A: ..."))
    assert (ran.code, active(ran)["base-removed"]) == (is_blocked, "warning")


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ([], [], "warning"),
        (['a<2; extra == "x"'], ["a<2"], "warning"),
        (['a<2; extra == "x"'], [], "error"),
        (['a<2; extra == "x"'], ['a<2; os_name == "nt"'], "error"),
        (['a[fast]<2; extra == "x"'], ["a<2"], "error"),
    ],
)
def test_a_removed_extra_blocks_only_if_its_users_lose_packages(old, new, severity):
    ran = check(release("1.0", requires=old, extras=("x",)), release("1.1", requires=new))
    assert active(ran)["extra-removed"] == severity


@pytest.mark.parametrize(
    ("parameters", "is_blocked"),
    [
        ("a, b=1, c=1, d=1, e=1, new=1, f=1", False),
        ("a, b=1, c=1, d=1, e=1, *, f=1", False),
        ("a, b=1, c=1, d=1, new=1, e=1, f=1", True),
        ("a, b=1, c=1, d=1, e=1", True),
        ("a, b=1, c=1, d=1, e=1, renamed=1", True),
    ],
)
def test_a_late_optional_parameter_may_move_but_not_go(parameters, is_blocked):
    old = release("1.0", "def run(a, b=1, c=1, d=1, e=1, f=1): ...")
    ran = check(old, release("1.1", f"def run({parameters}): ..."))
    assert (ran.code, active(ran)["signature-changed"]) == (is_blocked, "warning")


@pytest.mark.parametrize(("code", "is_blocked"), [("", True), ("class App(Part): ...", False)])
def test_what_a_subpackage_imports_for_itself_is_not_exported(code, is_blocked):
    old, new = (
        WheelSpec(
            {
                "pkg/__init__.py": "",
                "pkg/app/__init__.py": f"from pkg.app.part import Part\n{code}",
                "pkg/app/part.py": f"class Part:\n    def get(self, {parameters}): ...",
            },
            version=version,
        )
        for version, parameters in (("1.0", "a"), ("1.1", "a, b"))
    )
    ran = check(old, new)
    assert (ran.code, active(ran)["signature-changed"]) == (is_blocked, "warning")


@pytest.mark.parametrize(("version", "code"), [("1.5", 1), ("2.0", 0)])
def test_the_next_major_release_is_a_promise(version, code):
    text = "import warnings\ndef f(): warnings.warn('f will be removed in the next major release')"
    assert check(release("1.4", text), release(version, "")).code == code
