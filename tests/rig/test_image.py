"""The Dockerfile, built by buildah."""

import json
import shutil

import pytest

from tests.rig.commands import run
from tests.support.published import nightly
from tests.support.workflows import ROOT

# One process builds the image for all who need it.
pytestmark = [pytest.mark.rig, pytest.mark.xdist_group("image")]


def test_the_entry_point_gates_real_nightlies_whatever_the_workspace_holds(container, tmp_path):
    for day, folder in ((20250925, "old"), (20250927, "dist")):
        (tmp_path / folder).mkdir()
        shutil.copy(nightly(day), tmp_path / folder)
    for shadow in ("wheelgate.py", "json.py", "sitecustomize.py"):
        (tmp_path / shadow).write_text("raise SystemExit(9)")
    (tmp_path / "outputs").touch()
    variables = ["PATH=/nowhere", "PYTHONPATH=.", "GITHUB_OUTPUT=outputs"]
    variables += ["INPUT_BASELINE=old", "INPUT_REPORT-DIR=out"]
    options = [f"--volume={tmp_path}:/github/workspace", "--workingdir=/github/workspace"]

    container.run(*container.entry_point, options=[*options, *(f"--env={v}" for v in variables)], expect=1)

    (comparison,) = json.loads((tmp_path / "out/report.json").read_bytes())["comparisons"]
    assert [f["rule"] for f in comparison["findings"] if f["severity"] == "error"] == ["migration-added"]
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".json", ".md", ".html", ".sarif"}
    assert "fail" in (tmp_path / "outputs").read_text()


def test_the_lock_is_complete(container):
    container.run("python", "-m", "pip", "--python=/opt/wheelgate/bin/python", "check")


def test_the_image_holds_bytecode_and_no_build_tools(container):
    files = container.run("find", "/opt/wheelgate/lib", "-name", "*.py", "-o", "-name", "*.pyc").splitlines()
    compiled = sum(file.endswith(".pyc") for file in files)

    assert compiled == len(files) - compiled > 0
    assert not [file for file in files if "/hatchling/" in file or "/pip/" in file]


@pytest.mark.parametrize("lock", ["build.txt", "runtime.txt"])
def test_the_locks_install_on_the_oldest_python_too(lock, tmp_path):
    pip = [ROOT / ".rig/oldest-python/bin/python", "-m", "pip", "install", "--no-compile"]
    run(
        *pip,
        f"--target={tmp_path}",
        "--require-hashes",
        "--only-binary=:all:",
        "-r",
        ROOT / "requirements" / lock,
    )
