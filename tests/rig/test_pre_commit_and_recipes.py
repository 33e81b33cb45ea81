"""The recipes for pre-commit, tox and GitLab CI, taken from the manual and run on a project that lost a module."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from tests.probe.projects import project
from tests.rig.commands import run
from tests.support.wheels import WheelSpec
from tests.support.workflows import ROOT

pytestmark = pytest.mark.rig

RELEASED = {"pkg/__init__.py": "", "pkg/lost_here.py": "a = 1\n", "pkg/lost_on_main.py": "b = 2\n"}


def recipe(filename):
    """Writes the manual's example of that file, and returns it."""
    manual = (ROOT / "docs/reference/recipes.md").read_text(encoding="utf-8")
    (text,) = re.findall(rf"(?s)^# {re.escape(filename)}\n(.*?)```", manual, re.MULTILINE)
    Path(filename).write_text(text)
    return text


def commit(folder="."):
    run("git", "add", "--all", cwd=folder)
    run("git", "commit", "--message=Change", cwd=folder)


def attempt(*command, **variables):
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    return ran.returncode, ran.stdout + ran.stderr


@pytest.fixture(autouse=True)
def branch(tmp_path, monkeypatch):
    """The working folder: a clone whose main has lost one module, on a branch that loses another."""
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    run("git", "init", "--bare", "--initial-branch=main", tmp_path / "origin")
    run("git", "clone", tmp_path / "origin", ".")
    baseline = WheelSpec(RELEASED).write(tmp_path / "released")
    # The test's backend writes no digests.
    policy = f"baseline: {baseline}\nrules: {{record-mismatch: off}}\n"
    Path("pkg").mkdir()
    for name, text in project({**RELEASED, "wheelgate.yml": policy}, "1.1").items():
        Path(name).write_text(text)
    Path(".gitignore").write_text(".*\n")
    Path("pkg/lost_on_main.py").unlink()
    commit()
    run("git", "push", "origin", "HEAD:main")
    Path("pkg/lost_here.py").unlink()
    commit()


def test_the_hook_stops_a_push_for_what_the_branch_broke(tmp_path, monkeypatch):
    # pre-commit installs a commit, and this is to test the work tree.
    hooks = tmp_path / "hooks"
    shutil.copytree(ROOT / "src", hooks / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, hooks)
    run("git", "init", hooks)
    commit(hooks)
    config = yaml.safe_load(recipe(".pre-commit-config.yaml"))
    config["repos"][0] |= {"repo": str(hooks), "rev": run("git", "rev-parse", "HEAD", cwd=hooks)}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # To pip, this value skips compiling.
    run(sys.executable, "-m", "pre_commit", "install", "--hook-type", "pre-push")

    code, said = attempt("git", "push", "origin", "HEAD:refs/heads/topic")
    assert (code, "wheelgate failed: 1 error, 1 inherited" in said) == (1, True), said
    assert "subject: pkg.lost_here" in said

    Path("pkg/lost_here.py").write_text(RELEASED["pkg/lost_here.py"])
    commit()
    code, said = attempt("git", "push", "origin", "HEAD:refs/heads/topic")
    assert (code, "Passed" in said) == (0, True), said


def test_tox():
    recipe("tox.ini")
    # The hook's test covers installing from a repository.
    installed = ["-x", "testenv:wheelgate.deps=", "-x", "testenv:wheelgate.allowlist_externals=wheelgate"]
    tox = [sys.executable, "-m", "tox", "-e", "wheelgate", *installed]
    code, said = attempt(*tox, "--", "--base", "git:origin/main")
    assert (code, "wheelgate failed: 1 error, 1 inherited" in said) == (1, True), said


@pytest.mark.parametrize(
    ("labels", "code", "severities"),
    [
        ("bug,wheelgate:allow:modul-removed", 1, ["major", "info"]),
        ("needs review,wheelgate:allow:module-removed", 0, ["info", "info"]),
        (None, 1, ["major", "info"]),
    ],
)
def test_the_gitlab_job(labels, code, severities):
    """Without labels, it is a branch pipeline."""
    job = yaml.safe_load(recipe(".gitlab-ci.yml"))["wheelgate"]
    base = run("git", "rev-parse", "origin/main")
    script = "\n".join(job["script"])
    request = {"CI_MERGE_REQUEST_LABELS": labels, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base} if labels else {}
    ran = attempt("sh", "-ec", script, CI_DEFAULT_BRANCH="main", **request)
    assert job["stage"] == ".post"
    assert ran[0] == code, ran[1]
    reports = job["artifacts"]["reports"]
    assert [issue["severity"] for issue in json.loads(Path(reports["codequality"]).read_text())] == severities
    assert JUnitXml.fromfile(reports["junit"]).failures == code


def test_the_gitlab_job_fits_the_schema():
    recipe(".gitlab-ci.yml")
    said = run(
        sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.gitlab-ci", ".gitlab-ci.yml"
    )
    assert said.startswith("ok")
