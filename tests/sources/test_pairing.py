from pathlib import Path

import pytest

from tests.sources.resolving import CANDIDATE, meets, release

LINUX = "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64"
RELEASE = [
    LINUX,
    "cp311-cp311-manylinux_2_28_x86_64",
    "cp312-cp312-musllinux_1_2_x86_64",
    "cp312-cp312-manylinux_2_28_aarch64",
    "cp312-cp312-macosx_10_13_universal2",
    "cp312-cp312-win32",
    "cp312-cp312-win_amd64",
    "cp313-cp313-win_amd64",
    "cp313-cp313t-win_amd64",
    "pp310-pypy310_pp73-manylinux_2_28_x86_64",
]


@pytest.mark.parametrize(
    ("tag", "offered", "expected", "matches"),
    [
        *((tag, RELEASE, tag, True) for tag in RELEASE),
        ("cp312-cp312-linux_x86_64", RELEASE, LINUX, True),
        ("cp312-cp312-manylinux_2_34_x86_64", RELEASE, LINUX, True),
        ("cp312-cp312-linux_aarch64", RELEASE, "cp312-cp312-manylinux_2_28_aarch64", True),
        ("cp312-cp312-macosx_14_0_arm64", RELEASE, "cp312-cp312-macosx_10_13_universal2", True),
        ("cp39-abi3-linux_x86_64", RELEASE, "cp311-cp311-manylinux_2_28_x86_64", True),
        ("cp314-cp314-linux_x86_64", RELEASE, LINUX, False),
        ("cp314-cp314t-win_amd64", RELEASE, "cp313-cp313t-win_amd64", False),
        ("cp312-cp312-win_arm64", RELEASE, "cp312-cp312-win_amd64", False),
        ("cp312-cp312-musllinux_1_2_aarch64", RELEASE, "cp312-cp312-manylinux_2_28_aarch64", False),
        ("py3-none-any", RELEASE, LINUX, False),
        ("py3-none-any", ["py2-none-any", "py2.py3-none-any", LINUX], "py2.py3-none-any", True),
        ("cp312-cp312-win_amd64", ["py3-none-any", LINUX], "py3-none-any", False),
        ("cp312-cp312-linux_x86_64", ["cp38-abi3-linux_x86_64", LINUX], LINUX, True),
        (
            "py3-none-linux_x86_64",
            ["py3-none-any", "py3-none-manylinux1_x86_64"],
            "py3-none-manylinux1_x86_64",
            True,
        ),
    ],
)
def test_pairing(tag, offered, expected, matches):
    for each in offered:
        release("1.0", tag=each).write(Path("old"))
    met = meets("old", CANDIDATE.but(tag=tag))
    assert met.filename == f"pkg-1.0-{expected}.whl"
    assert ("nearest" not in met.reason) == matches


def test_a_newer_release_wins_over_a_better_pair_and_only_one_wheel_is_fetched(index):
    index.add(release("1.0", tag="cp312-cp312-win_amd64"))
    for tag in RELEASE[:3]:
        index.add(release("1.1", tag=tag))
    met = meets(candidate=CANDIDATE.but(tag="cp312-cp312-win_amd64"))
    assert index.downloads == [met.filename] == [f"pkg-1.1-{LINUX}.whl"]
