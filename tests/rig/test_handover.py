"""The product works when installed as a user would install it, away from the checkout."""

import json
import sys

import pytest

from tests.rig.commands import run
from tests.support.workflows import ROOT

pytestmark = pytest.mark.rig

NIGHTLY = "skypilot-nightly==1.0.0.dev"


def built_wheel(pip, folder):
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(pip, folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_an_installed_copy_gates_real_nightlies(origin, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip = [tmp_path / "venv/bin/python", "-m", "pip"]
    run(*pip, "install", origin(pip, tmp_path / "dist"))
    wheelgate = tmp_path / "venv/bin/wheelgate"
    check = [wheelgate, "check", f"{NIGHTLY}20250927", "--baseline", f"{NIGHTLY}20250925"]

    (comparison,) = json.loads(run(*check, "--format=json", expect=1))["comparisons"]

    assert [f["rule"] for f in comparison["findings"] if f["severity"] == "error"] == ["migration-added"]
    # These two need the templates to have been packaged.
    assert "migration-added" in run(*check, "--format=html", expect=1)
    assert "Wrote the workflow" in run(wheelgate, "init", "--offline")
