"""Source trees for `init` to look at."""

import subprocess
from pathlib import Path

from tests.support.running import wheelgate
from tests.support.workflows import read_yaml, steps_of

POLICY = Path(".github/wheelgate.yml")
WORKFLOW = Path(".github/workflows/wheelgate.yml")
PROJECT = {"pyproject.toml": '[project]\nname = "pkg"\n'}


def lay_out(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def commit(folder="."):
    git("init", folder)
    git("-C", folder, "add", "--all")
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    git("-C", folder, *author, "commit", "--allow-empty", "--no-gpg-sign", "--message=Change")


def step(name):
    return next(each for each in steps_of(read_yaml(WORKFLOW)) if each.get("name") == name)


def init(files, *options):
    lay_out(files)
    result = wheelgate("init", *options)
    assert result.code == 0, result.err
    return result.out
