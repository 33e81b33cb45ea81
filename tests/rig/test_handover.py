"""The product works when installed as a user would install it, away from the checkout."""

import json
import subprocess
import sys

import pytest

from tests.rig.commands import run
from tests.support.published import nightly
from tests.support.workflows import ROOT

pytestmark = pytest.mark.rig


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
    check = [tmp_path / "venv/bin/wheelgate", "check", nightly(20250927), "--baseline", nightly(20250925)]

    result = subprocess.run([*check, "--format", "json"], capture_output=True, text=True)

    findings = json.loads(result.stdout)["comparisons"][0]["findings"]
    assert ("dependency-changed", "bcrypt") in [(f["rule"], f["subject"]) for f in findings]
