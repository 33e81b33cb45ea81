from contextlib import closing

import pytest

from tests.support.comparing import compared, findings_between
from tests.support.wheels import WheelSpec
from wheelgate.engine.runner import run_rules
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import release_note_sources
from wheelgate.settings import PlatformSettings, Settings
from wheelgate.wheel.archive import Wheel

PAGES = ["pkg/ui/out/index.html", "pkg/ui/out/jobs/list.html", "pkg/ui/out/icons/logo.svg"]


def having(paths):
    return WheelSpec({"pkg/__init__.py": "", **{path: path.rpartition("/")[2] for path in paths}})


@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        (PAGES, [], ["The files of `pkg/ui/` are all gone."] * 3),
        (PAGES, ["pkg/ui/app.json", "pkg/ui/out/.gitkeep"], ["The files of `pkg/ui/out/` are all gone."] * 3),
        (
            PAGES,
            [path.replace("out", "dist") for path in PAGES],
            ["Files moved from `pkg/ui/out/` to `pkg/ui/dist/`."] * 3,
        ),
        (PAGES, PAGES[:1], ["Files are gone from `pkg/ui/`."] * 2),
        (PAGES, PAGES[1:], [""]),
        (["pkg/_a.abi3.so", "pkg/_b.abi3.so"], [], ["The build fell back from compiled to pure Python."] * 2),
    ],
)
def test_files_that_went_together_share_a_cause(tmp_path, old, new, causes):
    found = findings_between(having(old).write(tmp_path / "old"), having(new).write(tmp_path / "new"))

    assert [each.cause for each in found if each.rule == "file-removed"] == causes


def test_missing_tags_share_a_cause(tmp_path):
    def release(pythons, platforms):
        return [f"pkg-1.0-{python}-{python}-{platform}.whl" for python in pythons for platform in platforms]

    path = WheelSpec(tag="cp312-cp312-win_amd64").write(tmp_path)
    releases = release(["cp38", "cp312"], ["win32", "win_amd64"]), release(["cp312"], ["win_amd64"])

    with closing(Wheel.open(path)) as wheel:
        found = run_rules(
            Comparison(wheel, wheel, Settings(platforms=PlatformSettings(True)), None, *releases), {}
        )

    assert [each.cause for each in found] == ["Wheels are no longer built for `cp38` and `win32`."] * 3


def listing(specifier, *versions, tag="py3-none-any"):
    lines = tuple(f"Classifier: Programming Language :: Python :: {each}" for each in versions)
    return WheelSpec(requires_python=specifier, metadata=lines, tag=tag)


@pytest.mark.parametrize(
    ("old", "new", "gained"),
    [
        (listing(">=3.11", "3.11"), listing(">=3.11", "3.11", "3.12", "3.13"), "3.12 and 3.13"),
        (listing(">=3.11"), listing(">=3.10"), "3.10"),
        (listing(">=3.11,<3.13"), listing(">=3.11", "3.13"), "3.13"),
        (listing(None, tag="cp312-cp312-win32"), listing(None, tag="cp313-cp313-win32"), "3.13"),
        (listing(">=3.11"), listing(">=3.11", "3.11", "3.12"), None),
    ],
)
def test_a_newly_supported_python_is_a_release_note(tmp_path, old, new, gained):
    with compared(old.write(tmp_path / "old"), new.write(tmp_path / "new")) as comparison:
        found = [each.text for source in release_note_sources() for each in source(comparison)]

    assert found == ([f"Support for Python {gained}."] if gained else [])
