from pathlib import Path

import pytest

from tests.probe.probing import findings, probe, severities, text_of, written
from tests.probe.projects import PYPROJECT, SdistSpec, upload
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

FILES = {"pkg/__init__.py": "", "pkg/data.json": "{}", "pkg/built.js": ""}
BROKEN = ("sdist-broken", "pkg-1.1.tar.gz")


def release(version, *without):
    sdist = SdistSpec(FILES, version, without)
    return [sdist.wheel, sdist]


def test_files_that_the_sdist_leaves_out():
    ran = probe(release("1.0"), release("1.1", "pkg/data.json"))

    assert severities(ran) == {BROKEN: "error"}
    assert "lacks 1 file of the candidate: `pkg/data.json`" in text_of(ran, BROKEN[1])


@pytest.mark.rig
def test_a_file_that_the_baselines_sdist_left_out_too():
    assert findings(probe(release("1.0", "pkg/built.js"), release("1.1", "pkg/built.js"))) == []


@pytest.mark.rig
def test_the_sdist_on_the_index_does_not_build_either(index):
    wheel, sdist = release("1.0", "VERSION")
    index.add(wheel)
    upload(index, sdist)
    written([], release("1.1", "VERSION"))

    ran = wheelgate("probe", "new/*", "--baseline", "pkg==1.0", "--format=json")

    assert severities(ran) == {BROKEN: "warning"}


def test_a_damaged_sdist_and_no_look_for_a_strangers(index):
    written(release("1.0")[0], release("1.1"))
    Path("new/pkg-1.1.tar.gz").write_bytes(b"damaged")

    assert severities(probe([], [])) == {BROKEN: "error"}
    assert index.requests == []


@pytest.mark.rig
def test_a_lone_sdist_is_probed_as_its_wheel():
    ran = probe(SdistSpec(), SdistSpec({"pkg/__init__.py": "1 / 0"}, "1.1"))

    assert severities(ran) == {("import-failed", "pkg"): "error"}


@pytest.mark.rig
def test_reports_of_several_jobs_join():
    written(release("1.0"), [*release("1.1", "VERSION"), release("1.1")[0].but(tag="py3-none-win_ia64")])
    for name, source in (("wheels", "new/*.whl"), ("sdist", "new/*.tar.gz")):
        wheelgate("probe", source, "--baseline=old", "--format=json", f"--output={name}.json")

    ran = wheelgate("check", "new", "--baseline=old", "--probe-report=*.json", "--format=json")

    assert severities(ran)[BROKEN] == "error"
    assert sum("went unprobed" in each for each in ran.json["notes"]) == 1
    assert not any("No probe built" in each for each in ran.json["notes"])


def test_check_leaves_an_sdist_to_the_probe():
    written(release("1.0"), release("1.1", "VERSION"))

    ran = wheelgate("check", *Path("new").iterdir(), "--baseline=old", "--format=json")
    alone = wheelgate("check", "new/pkg-1.1.tar.gz", "--baseline=old")

    assert ran.code == 0
    assert "`pkg-1.1.tar.gz` is an sdist, which only `wheelgate probe` checks." in ran.json["notes"]
    assert alone.code == 2
    assert "wheelgate probe" in alone.err


@pytest.mark.rig
@pytest.mark.parametrize("is_dependency", [False, True])
def test_before_does_not_keep_a_build_from_its_tools(index, is_dependency):
    index.add(WheelSpec({"tool.py": ""}, name="tool"), "2025-01-01")
    sdist = SdistSpec({"pkg/__init__.py": "", "pyproject.toml": PYPROJECT.replace("[]", '["tool"]')})
    upload(index, sdist, time="2020-01-01T00:00:00Z")
    user = WheelSpec({"user.py": "import pkg"}, name="user", requires=("pkg",))
    old, new = (user, user) if is_dependency else (WheelSpec(), [WheelSpec(), sdist])

    ran = probe(old, new, "--before=2021-01-01")

    assert (ran.code, findings(ran)) == (0, [])
