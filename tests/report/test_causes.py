"""Common mishaps, from the wheels to the report: each reads as one item."""

import pytest

from tests.support.diffing import built
from tests.support.wheels import WheelSpec
from wheelgate import check
from wheelgate.report.grouping import sections_of

PACKAGE = {"pkg/__init__.py": "", "pkg/endpoint/__init__.py": "", "pkg/endpoint/kept.py": "kept = 1\n"}
EXPORTED = {
    "pkg/__init__.py": "from pkg.client import Job\n__all__ = ['Job']\n",
    "pkg/client/__init__.py": "from pkg.client.jobs import Job\n__all__ = ['Job']\n",
    "pkg/client/jobs.py": "class Job:\n    pass\n",
}
MODULES = {f"pkg/endpoint/call_{number}.py": f"def call_{number}():\n    pass\n" for number in range(16)}
DASHBOARD = {
    f"pkg/dashboard/out/{folder}/page_{number}.html": f"{folder} {number}"
    for folder in ("jobs", "clusters")
    for number in range(14)
}


def items_of(report):
    return [item for section in sections_of(report) for group in section for item in group.items]


@pytest.mark.parametrize(
    ("old", "new", "findings"),
    [
        (EXPORTED, dict.fromkeys(EXPORTED, ""), 3),
        (PACKAGE | MODULES, PACKAGE, 16),
        (PACKAGE | DASHBOARD, PACKAGE, 28),
    ],
    ids=["one-class-at-three-paths", "modules-of-one-endpoint", "unbuilt-dashboard"],
)
def test_one_mishap_is_one_item(tmp_path, old, new, findings):
    baseline, candidate = built(tmp_path, old, new)
    assert [len(item.findings) for item in items_of(check(candidate, baseline))] == [findings]


def test_a_removed_base_and_the_members_that_went_with_it_are_one_item(tmp_path):
    heirs = "class A{0}:\n    pass\nclass B{0}:\n    pass\n"
    old = "class Mixin:\n    def load(self): ...\n    def save(self): ...\n" + heirs.format("(Mixin)")
    baseline, candidate = built(tmp_path, {"pkg/a.py": old}, {"pkg/a.py": heirs.format("")})
    (item,) = (each for each in items_of(check(candidate, baseline)) if each.first.rule == "name-removed")
    assert item.cause == "`pkg.a.Mixin` is gone."
    assert {"pkg.a.Mixin", "pkg.a.A.load", "pkg.a.B.save"} <= {each.finding.subject for each in item.findings}


def test_the_plugins_of_one_group_are_one_item(tmp_path):
    plugins = "[pkg.steps]\n" + "".join(f"step{number} = pkg\n" for number in range(20))
    baseline, candidate = built(tmp_path, PACKAGE | {".dist-info/entry_points.txt": plugins}, PACKAGE)
    assert [len(item.findings) for item in items_of(check(candidate, baseline))] == [20]


def test_the_missing_tags_of_one_platform_are_one_item(tmp_path):
    (tmp_path / "policy.yml").write_text("platforms: {complete: true}")
    for python in ("cp311", "cp312", "cp313"):
        linux = WheelSpec(tag=f"{python}-{python}-manylinux_2_17_x86_64")
        for spec in (linux, linux.but(tag=f"{python}-{python}-win_amd64")):
            spec.write(tmp_path / "old")
        linux.but(version="1.1").write(tmp_path / "new")
    (item,) = items_of(check(tmp_path / "new", tmp_path / "old", policy=tmp_path / "policy.yml"))
    assert item.first.rule == "platform-dropped"
    assert "win" in (item.cause or item.first.message).lower()
