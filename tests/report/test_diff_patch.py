"""The patch, applied by git to the unzipped old wheel, must give the new wheel's text files."""

import os
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.comparing import compared
from tests.support.diffing import built, minified, numbered
from tests.support.published import nightly, published
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.diff import reading
from wheelgate.report.diff_patch import render_patch

NAMES = [
    "with space.py",
    "café.py",
    'quo"te.py',
    "tab\there.py",
    "new\nline.py",
    " edges ",
    "x b/y.py",
    "[id].js",
]
CONTENTS = [
    b"",
    b"\n",
    b"no final newline",
    b"no final newline\n",
    b"crlf\r\nlines\r\n",
    b"lone\rreturn\x0c\n",
    b"latin-1 caf\xe9\n",
    b"\xef\xbb\xbfbom\n",
    b"-- a/x\n++ b/x\n@@ -1 +1 @@\n\\ No newline at end of file\ndiff --git a/x b/x\n",
    b"\x1b[2J trailing \n\n\n",
    b"\x00binary\n",
    b"\x00other",
    minified().encode(),
]


def patch_of(old, new):
    with compared(old, new) as comparison:
        return b"".join(render_patch(comparison))


def text_files(folder):
    contents = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {path: content for path, content in contents.items() if b"\0" not in content[:8000]}


def assert_round_trip(folder, old, new):
    for wheel, name in ((old, "patched"), (new, "wanted")):
        with zipfile.ZipFile(wheel) as zipped:
            zipped.extractall(folder / name)
    environment = {**os.environ, "GIT_CEILING_DIRECTORIES": str(folder), "GIT_CONFIG_GLOBAL": os.devnull}
    git = subprocess.run(
        ["git", "apply"],
        input=patch_of(old, new),
        cwd=folder / "patched",
        env=environment,
        capture_output=True,
    )
    assert git.returncode == 0, git.stderr
    assert text_files(folder / "patched") == text_files(folder / "wanted")


def every_transition():
    """Each content, or no file, becomes each other."""
    states = [None, *CONTENTS]
    pairs = {f"pkg/{i}-{j}": (a, b) for i, a in enumerate(states) for j, b in enumerate(states)}
    return [{path: pair[side] for path, pair in pairs.items() if pair[side] is not None} for side in (0, 1)]


def test_every_kind_of_content_becomes_every_other(tmp_path):
    assert_round_trip(tmp_path, *built(tmp_path, *every_transition()))


def test_files_too_large_to_compare_are_replaced_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINES", 0)
    assert_round_trip(tmp_path, *built(tmp_path, *every_transition()))


def test_a_file_of_more_lines_than_the_limit_spans_several_chunks(tmp_path):
    content = b"line\n" * (reading.MAX_LINES + 1)
    assert_round_trip(tmp_path, *built(tmp_path, {"words.txt": content}, {"words.txt": content + b"end"}))


@pytest.mark.parametrize("name", NAMES)
def test_awkward_names_are_added_removed_changed_and_renamed(tmp_path, name):
    old = {"gone": "gone\n", "changed": "old\n", "emptied": "", "from": numbered("x"), "from2": numbered("y")}
    new = {"added": "new\n", "changed": "new\n", "empty": "", "to": numbered("x"), "to2": numbered("y", 21)}
    sides = [{f"{folder}/{name}": content for folder, content in side.items()} for side in (old, new)]
    assert_round_trip(tmp_path, *built(tmp_path, *sides))


def test_versioned_folders_are_renamed_with_all_that_they_hold(tmp_path):
    files = {
        ".dist-info/LICENSE": "MIT\n",
        ".dist-info/empty": "",
        ".dist-info/icon": b"\0",
        ".data/scripts/run": "1\n",
    }
    old = {**files, ".data/purelib/a.py": "a\n", ".data/purelib/b.py": "b\n"}
    new = WheelSpec(name="pkg-nightly", files={**files, "a.py": "a\n", ".data/platlib/b.py": "c\n"})
    assert_round_trip(tmp_path, *built(tmp_path, old, new))
    assert not (tmp_path / "patched/pkg-1.0.dist-info").exists()


def test_a_file_and_a_folder_trade_places(tmp_path):
    assert_round_trip(tmp_path, *built(tmp_path, {"a": "1\n", "b/c": "2\n"}, {"a/d": "3\n", "b": "4\n"}))


def test_nothing_is_folded(tmp_path):
    old = WheelSpec(files={"app-0a1b2c3d.js": minified("a")}, requires=("x", "y"))
    new = WheelSpec(files={"app-9f8e7d6c.js": minified("b"), "logo.png": bytes(1500)}, requires=("y", "x"))
    patch = patch_of(*built(tmp_path, old, new)).decode()
    assert f"+{minified('b')}\n" in patch
    assert "+Requires-Dist: " in patch
    assert "+logo.png,sha256=" in patch
    assert "# Binary files /dev/null and b/logo.png differ: 0 B → 1.5 kB" in patch


def test_a_file_that_becomes_executable(tmp_path):
    old, new = built(tmp_path, {"run": "run\n"}, {})
    with zipfile.ZipFile(new, "a") as zipped:
        entry = zipfile.ZipInfo("run")
        entry.external_attr = 0o100755 << 16
        zipped.writestr(entry, "run\n")
    assert_round_trip(tmp_path, old, new)
    assert os.access(tmp_path / "patched/run", os.X_OK)
    assert "changed run  [same contents; now executable]" in wheelgate("diff", old, new).out


lines = st.lists(
    st.sampled_from([b"a\n", b"b\n", b"\n", b"c\r\n", b"def f():\n", b"  \xff", b"d"]), max_size=30
)
trees = st.dictionaries(st.sampled_from(NAMES), lines.map(b"".join), max_size=4)


@settings(max_examples=40)
@given(old=trees, new=trees)
def test_any_two_wheels(tmp_path_factory, old, new):
    folder = tmp_path_factory.mktemp("wheels")
    assert_round_trip(folder, *built(folder, old, new))


@pytest.mark.published
def test_two_nightlies(tmp_path):
    assert_round_trip(tmp_path, nightly(20250925), nightly(20250927))


@pytest.mark.published
@pytest.mark.parametrize(
    "filenames",
    [
        ("jupyterhub-0.7.2-py3-none-any.whl", "jupyterhub-0.8.0-py3-none-any.whl"),
        (
            "tomli-2.1.0-py3-none-any.whl",
            "tomli-2.2.1-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
        ),
    ],
    ids=["data-folder", "binaries"],
)
def test_published_releases(tmp_path, filenames):
    assert_round_trip(tmp_path, *map(published, filenames))
