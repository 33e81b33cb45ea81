"""`platform-dropped` over whole releases, which the tables of single wheels cannot express."""

import pytest

import wheelgate
from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.checks.packaging.support_rules import platform_dropped

LINUX, WINDOWS = "cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-win_amd64"
BOTH, ARM, INTEL = (f"cp312-cp312-macosx_{each}" for each in ("10_9_universal2", "11_0_arm64", "10_9_x86_64"))


@pytest.mark.parametrize(
    ("before", "after", "complete", "dropped"),
    [
        ([LINUX, WINDOWS], [LINUX], False, []),
        ([LINUX, WINDOWS], [LINUX], True, [WINDOWS]),
        ([LINUX, WINDOWS], [LINUX, "py3-none-any"], True, []),
        ([BOTH], [ARM, INTEL], True, []),
        (["py3-none-any"], [LINUX, "py3-none-any"], False, []),
    ],
)
def test_the_rest_of_the_release_counts(before, after, complete, dropped, tmp_path):
    old, new = (
        WheelSpec(tag=before[0]).write(tmp_path / "old"),
        WheelSpec(tag=after[0]).write(tmp_path / "new"),
    )

    with compared(old, new, {"platforms": {"complete": complete}}) as comparison:
        comparison.old_release = [WheelSpec(tag=tag).filename for tag in before]
        comparison.new_release = [WheelSpec(tag=tag).filename for tag in after]

        assert [violation.subject for violation in platform_dropped(comparison)] == dropped


def test_each_wheel_of_a_release_gets_the_routes_of_its_own_sources(tmp_path):
    served = "import fastapi\napp = fastapi.FastAPI()\n@app.get('/{}')\ndef f(): ...\n"
    routes = {"linux_x86_64": "new", "macosx_11_0_arm64": "new", "win_amd64": "old"}
    for platform, route in routes.items():
        for side, path in (("old", "old"), ("new", route)):
            spec = WheelSpec({"pkg/__init__.py": served.format(path)}, tag=f"py3-none-{platform}")
            spec.write(tmp_path / side)

    report = wheelgate.check(tmp_path / "new", tmp_path / "old")

    found = [[each.subject for each in result.findings] for result in report.comparisons]
    assert found == [["GET /old"], ["GET /old"], []]
