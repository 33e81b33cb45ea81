"""`build:` and `git:` in a uv workspace, with uv itself as the backend."""

from pathlib import Path

import pytest

from tests.scaffold.trees import commit, lay_out
from tests.support.running import wheelgate

WORKSPACE = '[tool.uv.workspace]\nmembers = ["libs/*"]\n'


def member(name, folder=None, more=""):
    folder = folder or f"libs/{name}"
    backend = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    return {
        f"{folder}/pyproject.toml": f'{backend}[project]\nname = "{name}"\nversion = "1"\n{more}',
        f"{folder}/src/{name}/__init__.py": "",
        f"{folder}/src/{name}/old.py": "def run(): ...\n",
    }


@pytest.fixture(autouse=True)
def workspace(offline, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    lay_out({"pyproject.toml": WORKSPACE, **member("a"), **member("b")})


def sources(ran, side):
    return [each[side] and each[side]["source"] for each in ran.json["comparisons"]]


def test_each_member_meets_its_own_baseline_and_base():
    commit()
    Path("libs/a/src/a/old.py").unlink()
    commit()
    Path("libs/b/src/b/old.py").unlink()
    lay_out(member("c"))

    ran = wheelgate(
        "check",
        "build:.",
        "--baseline=git:HEAD~",
        "--base=git:HEAD",
        "--if-no-baseline=pass",
        "--format=json",
    )

    found = {each["subject"]: each["status"] for one in ran.json["comparisons"] for each in one["findings"]}
    assert found == {"a.old": "inherited", "b.old": "active"}
    assert sources(ran, "candidate") == ["build:libs/a", "build:libs/b", "build:libs/c"]
    assert sources(ran, "baseline") == ["git:HEAD~:libs/a", "git:HEAD~:libs/b", None]


def test_a_members_folder_builds_that_member_even_a_private_one():
    lay_out(member("b", more='classifiers = ["Private :: Do Not Upload"]'))
    commit()

    ran = wheelgate("check", "build:libs/b", "--baseline=git:HEAD", "--if-no-baseline=pass", "--format=json")

    # The only other member is no counterpart.
    assert (sources(ran, "candidate"), sources(ran, "baseline")) == (["build:libs/b"], [None])


def test_a_workspace_in_a_subfolder():
    lay_out({"py/pyproject.toml": WORKSPACE, **member("c", "py/libs/c")})
    commit()

    ran = wheelgate("check", "build:py", "--baseline=git:HEAD:py", "--format=json")

    assert sources(ran, "candidate") + sources(ran, "baseline") == ["build:py/libs/c", "git:HEAD:py/libs/c"]


def test_a_diff_is_of_the_member_that_is_named_else_of_the_root():
    commit()
    Path("libs/b/src/b/old.py").unlink()

    assert "build:libs/a and build:libs/b" in wheelgate("diff", "git:HEAD", "build:.").err
    assert "b/old.py" in wheelgate("diff", "git:HEAD", "build:libs/b").out
    assert "b/old.py" in wheelgate("diff", "git:HEAD:libs/b", "build:.").out

    lay_out(member("root", ".", WORKSPACE))
    commit()
    Path("src/root/old.py").unlink()
    ran = wheelgate("diff", "git:HEAD", "build:.")

    assert "root/old.py" in ran.out and "the root only" in ran.err


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"libs/b/pyproject.toml": "[project"}, "build:. does not build: libs/b/pyproject.toml: not valid"),
        (member("b", more='readme = "missing.md"'), "build:libs/b does not build"),
    ],
)
def test_a_member_that_does_not_build_is_named(files, cause):
    lay_out(files)

    ran = wheelgate("check", "build:.")

    assert ran.code == 2 and cause in ran.err
