"""Plugins whose host is not among their requirements."""

import pytest

from tests.probe.probing import findings, notes, probe, severities, text_of
from tests.support.wheels import WheelSpec

ENTRY = {".dist-info/entry_points.txt": "[pytest11]\npkg = pkg.plugin"}


@pytest.fixture(autouse=True)
def hosts(index):
    for name, version in (("pytest", "8"), ("flask", "2.1"), ("flask", "3.0"), ("other", "1")):
        index.add(WheelSpec({f"{name}.py": f"VERSION = {version!r}"}, name=name, version=version))


def test_an_entry_point_brings_its_host():
    old, new = (
        ENTRY | {"pkg/__init__.py": "import pytest", "pkg/plugin.py": code} for code in ("", "open('absent')")
    )

    ran = probe(old, new)

    assert severities(ran)["import-failed", "pkg.plugin"] == "error"
    assert "beside `pytest`" in text_of(ran, "pkg.plugin")
    assert "--with pytest" in text_of(ran, "pkg.plugin")


def test_a_classifier_brings_the_last_release_that_it_names():
    files = {"flask_pkg.py": "import flask\nassert flask.VERSION == '2.1'"}
    spec = WheelSpec(files, name="flask-pkg", metadata=("Classifier: Framework :: Flask :: 2",))

    ran = probe(spec, spec)

    assert (ran.code, findings(ran)) == (0, [])
    assert "beside `flask<3`: imported 1 of 1 module." in ran.json["notes"][0]


def test_a_library_with_a_plugin_still_has_to_load_without_the_host():
    old = ENTRY | {"pkg/__init__.py": "def api(): pass", "pkg/plugin.py": "import pytest"}

    healthy, broken = probe(old, old), probe(old, old | {"pkg/__init__.py": "import pytest\ndef api(): pass"})

    assert findings(healthy) == []
    assert "imported 2 of 2 modules" in healthy.json["notes"][0]
    assert severities(broken)["import-failed", "pkg"] == "error"


@pytest.mark.parametrize(
    "files",
    [
        {"pkg/__init__.py": "from pkg._core import *"},
        {"pkg/__init__.py": "", ".dist-info/entry_points.txt": "[console_scripts]\nrun = pkg._core:main"},
    ],
    ids=["star import", "command"],
)
def test_private_code_that_is_offered_makes_a_library(files):
    old, new = (
        WheelSpec(
            files | {"pkg/_core.py": f"{code}\ndef main(): pass"},
            metadata=("Classifier: Framework :: Pytest",),
        )
        for code in ("", "import pytest")
    )

    assert probe(old, new).code == 1


def test_a_named_release_of_the_host_that_does_not_load_gives_way_to_the_newest(index):
    index.add(WheelSpec({"flask.py": "import cgi_of_old"}, name="flask", version="2.9"))
    spec = WheelSpec(
        {"flask_pkg.py": "import flask"}, name="flask-pkg", metadata=("Classifier: Framework :: Flask :: 2",)
    )

    ran = probe(spec, spec)

    assert (ran.code, findings(ran)) == (0, [])
    assert "beside `flask`: imported 1 of 1 module." in ran.json["notes"][0]


def test_the_policy_adds_any_other():
    files = {"pkg/__init__.py": "import other"}

    ran = probe(files, files, policy={"probe": {"requires": ["other>=1"]}})

    assert (ran.code, findings(ran)) == (0, [])


@pytest.mark.parametrize(
    ("line", "cause"), [("absent", "which the index does not have"), ("a b", "which is no requirement")]
)
def test_a_requirement_of_the_policy_that_cannot_be_met(line, cause):
    ran = probe(WheelSpec(), WheelSpec(), policy={"probe": {"requires": [line]}})

    assert (ran.code, cause in ran.json["error"]) == (2, True)


def test_a_host_that_cannot_be_installed_is_left_out_with_a_note():
    spec = WheelSpec(metadata=("Classifier: Framework :: Flask :: 1",))

    ran = probe(spec, spec)

    assert (ran.code, findings(ran)) == (0, [])
    assert "`flask<2` cannot be installed beside the wheel" in notes(ran)
