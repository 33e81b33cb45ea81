"""The sources `build:PATH` and `git:REF`."""

import subprocess
from pathlib import Path

import pytest

from tests.probe.probing import severities
from tests.probe.projects import project
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

FILES = {"pkg/__init__.py": "", "pkg/a.py": "", "pkg/b.py": ""}


def git(*words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def lay_out(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_shallow", [False, pytest.param(True, marks=pytest.mark.rig)])
def test_the_work_tree_against_a_ref(is_shallow, monkeypatch, tmp_path):
    lay_out(project(FILES) | {".gitignore": "b.py.bak\n"}, "origin/lib")
    for words in (("init", "-b", "main"), ("add", "."), *[("commit", "--allow-empty", "-m", "One")] * 2):
        git("-C", "origin", *words)
    git("clone", *["--depth=1"] * is_shallow, Path("origin").resolve().as_uri(), tmp_path / "work")
    WheelSpec(FILES).write(tmp_path / "old")
    monkeypatch.chdir(tmp_path / "work")
    git("rm", "lib/pkg/a.py")
    git("commit", "--amend", "-m", "Two")
    Path("lib/pkg/b.py").rename("lib/pkg/b.py.bak")
    Path("lib/pkg/untracked.py").touch()
    before = snapshot(tmp_path / "work")
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "work/.git/index"))  # As in a hook.

    ran = wheelgate(
        "check", "build:lib", "--baseline=git:origin/main:lib", "--base=git:HEAD:lib", "--format=json"
    )

    (result,) = ran.json["comparisons"]
    assert ran.statuses == {"pkg.a": "inherited", "pkg.b": "active"}
    assert (result["candidate"]["source"], result["changes"]["files_added"]) == ("build:lib", 1)
    assert snapshot(tmp_path / "work") == before
    assert "no such commit" in wheelgate("check", "git:--nowhere").err
    assert "git:REF:FOLDER" in wheelgate("check", "git:HEAD").err


def test_a_folder_outside_any_repository():
    lay_out(project({"pkg/__init__.py": "", "build/stale": ""}), "source")
    WheelSpec(FILES).write(Path("old"))

    ran = wheelgate("check", "build:source", "--baseline=old", "--format=json")

    assert set(severities(ran)) == {("module-removed", "pkg.a"), ("module-removed", "pkg.b")}


@pytest.mark.parametrize(
    ("source", "cause"),
    [("build:nowhere", "no such folder"), ("git:main", "not a git repository"), ("build:.", "'VERSION'")],
)
def test_what_cannot_be_built(source, cause):
    lay_out(project(FILES))
    Path("VERSION").unlink()

    ran = wheelgate("check", source)

    assert ran.code == 2
    assert cause in ran.err
