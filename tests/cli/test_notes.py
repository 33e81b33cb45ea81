from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.probe.projects import project
from tests.support.migrations import revision
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec

FIRST = {"pkg/versions/a.py": revision("a", None)}
OLD = WheelSpec(
    {**FIRST, "pkg/__init__.py": "def gone(): ...\ndef run(a): ...", "pkg/inner.py": "def helper(): ..."},
    requires_python=">=3.9",
)
NEW = WheelSpec(
    {
        **FIRST,
        "pkg/__init__.py": "def run(a, b): ...",
        "pkg/inner.py": "",
        "pkg/versions/b.py": revision("b", "a"),
    },
    version="2.0",
    requires_python=">=3.10",
)


def sections(draft):
    return {part.partition("\n")[0]: part for part in draft.split("\n## ")[1:]}


def test_each_change_stands_in_its_section_and_the_verdict_does_not_matter():
    ran = wheelgate("notes", *pair(OLD, NEW))

    assert ran.code == 0
    assert ran.out.startswith("# pkg 2.0\n\nChanges since `1.0`.\n")
    found = sections(ran.out)
    assert list(found) == ["Added", "Changed", "Removed"]
    assert "### Migrations" in found["Added"]
    assert "`pkg.run`" in found["Changed"]
    assert "`pkg.gone`" in found["Removed"]
    assert "3.9" in found["Removed"].partition("### Pythons")[2]


def test_the_wheels_of_one_release_share_a_draft():
    for tag in ("py3-none-win_amd64", "py3-none-macosx_11_0_arm64"):
        pair(OLD.but(tag=tag), NEW.but(tag=tag))

    draft = wheelgate("notes", "new", "--baseline", "old").out

    assert draft.count("# pkg 2.0") == draft.count("`pkg.gone`") == 1


def test_requirements_that_users_install():
    old = WheelSpec(requires=["kept>=1", "gone", "pytest; extra == 'test'"], extras=["test"])
    new = old.but(requires=["kept>=2", "fresh<3", "pytest>=8; extra == 'test'"])

    draft = wheelgate("notes", *pair(old, new)).out

    found = sections(draft)
    assert "`fresh<3`" in found["Added"]
    assert "`kept>=1` → `kept>=2`" in found["Changed"]
    assert "`gone`" in found["Removed"]
    assert "pytest" not in draft


def test_a_lone_change_is_spelled_out_and_several_with_one_cause_share_a_line():
    def classes(parameters):
        return WheelSpec(
            {
                "pkg/__init__.py": f"class Base:\n def one({parameters}): ...\n def both({parameters}): ...\n"
                f"class Child(Base):\n def both({parameters}): ..."
            }
        )

    draft = wheelgate("notes", *pair(classes("self"), classes("self, ctx"))).out

    both, one = sorted(
        (line for line in draft.splitlines() if line.startswith("- ")), key=lambda x: "one" in x
    )
    assert "Classes based on `pkg.Base`" in both
    assert "`ctx` is required" in one


def test_a_project_folder_is_built():
    for name, text in project({"pkg/__init__.py": ""}).items():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        Path("source", name).write_text(text)

    ran = wheelgate("notes", "build:source", "--baseline", OLD.write(Path("old")))

    assert ran.code == 0
    assert "`pkg.gone`" in sections(ran.out)["Removed"]


def test_nothing_changed():
    assert "Nothing in the interface has changed since `1.0`." in wheelgate("notes", *pair(OLD, OLD)).out


def test_text_from_the_wheel_stays_text():
    old = WheelSpec({".dist-info/entry_points.txt": "[console_scripts]\n`<b>@x = pkg:run", **OLD.files})

    draft = wheelgate("notes", *pair(old, OLD)).out

    assert "<code>&lt;b&gt;@x`</code>" in MarkdownIt().render(draft)


def test_a_missing_baseline_is_an_error_and_writes_nothing():
    ran = wheelgate("notes", NEW.write(Path("new")), "--baseline", "nowhere/*.whl", "--output", "notes.md")

    assert ran.code == 2
    assert not Path("notes.md").exists()


WARNS = "import warnings\ndef f(a=None):\n    warnings.warn('f will be removed in 2.0', DeprecationWarning)\n"


def test_whatever_check_reports_as_removed_is_in_the_notes():
    kept = {"pkg/__init__.py": "", "pkg/inner.py": ""}
    pages = {f"pkg/templates/{name}.html": name for name in "ab"}
    old = WheelSpec({**kept, **pages, "pkg/inner.py": WARNS + "def g(): ...", "pkg/other.py": "X = 1"})
    words = pair(old, WheelSpec(kept, version="2.0"))

    removed = sections(wheelgate("notes", *words).out)["Removed"]

    subjects = wheelgate("check", *words, "--format=json").statuses
    assert len(subjects) == 5
    assert [each for each in subjects if f"`{each}`" not in removed] == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (WARNS, "`pkg.inner.f`, to be removed in 2.0."),
        (
            WARNS.replace("    warn", "    if a is not None:\n        warn").replace("'f ", "'a "),
            "`pkg.inner.f(a=…)`",
        ),
    ],
)
def test_a_new_deprecation_of_what_is_merely_public(text, line):
    old, new = (WheelSpec({"pkg/__init__.py": "", "pkg/inner.py": it}) for it in ("def f(a=None): ...", text))
    assert line in sections(wheelgate("notes", *pair(old, new)).out)["Deprecated"]


def test_a_deprecation_that_is_reworded_is_not_new():
    old, new = (WheelSpec({"pkg/__init__.py": it}) for it in (WARNS, WARNS.replace("'f ", "'This ")))
    assert "Nothing in the interface has changed" in wheelgate("notes", *pair(old, new)).out


@pytest.mark.parametrize(
    ("version", "is_overdue"), [("1.9", False), ("2.0", True), ("2.1", True), ("3.0.dev20250101", False)]
)
def test_check_notes_a_deprecation_that_is_past_its_version(version, is_overdue):
    old = WheelSpec({"pkg/__init__.py": "from ._a import f", "pkg/_a.py": WARNS}, version="1.8")
    ran = wheelgate("check", *pair(old, old.but(version=version)))
    assert (ran.code, "promised to be gone by this version: `pkg.f` (2.0)" in ran.out) == (0, is_overdue)


QUIET_HELPERS = """
import warnings
MESSAGE = "It will be removed in 2.0"
class Sunset(DeprecationWarning): ...
def retired(version):
    def decorate(function):
        def wrapper(*args):
            warnings.warn(f"It will be removed in {version}", Sunset)
        return wrapper
    return decorate
"""


@pytest.mark.parametrize("text", ["def f(): warnings.warn(MESSAGE, Sunset)", "@retired('2.0')\ndef f(): ..."])
def test_a_deprecation_whose_words_stand_elsewhere(text):
    old, new = (WheelSpec({"pkg/__init__.py": QUIET_HELPERS + it}) for it in ("def f(): ...", text))
    assert "- `pkg.f`, to be removed in 2.0." in wheelgate("notes", *pair(old, new)).out
    overdue = wheelgate("check", *pair(new, new.but(version="2.0"))).out
    assert "promised to be gone by this version: `pkg.f` (2.0)" in overdue


@pytest.mark.parametrize(
    ("version", "overdue"), [("2.0", "`pkg.f(a=…)` (2.0)."), ("3.0", "`pkg.f(b=…)` (3.0).")]
)
def test_a_decorator_for_a_later_version_hides_nothing_that_is_due(version, overdue):
    text = (
        "import warnings\n"
        "from helpers import deprecate_kwarg\n"
        "@deprecate_kwarg('b', removed_in='3.0')\n"
        "def f(a=None, b=None):\n"
        "    if a is not None:\n"
        "        warnings.warn('a is deprecated and will be removed in 2.0', DeprecationWarning)\n"
    ) + "    print('b')\n" * 20
    old = WheelSpec({"pkg/__init__.py": text}, version="1.8")
    assert overdue in wheelgate("check", *pair(old, old.but(version=version))).out
