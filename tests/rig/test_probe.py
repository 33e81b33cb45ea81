"""The probe on other Pythons, and its composite action as a runner starts it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.probe.probing import RUNNING, findings, probe, written
from tests.rig.commands import run
from tests.support.wheels import WheelSpec
from tests.support.workflows import ROOT, read_yaml

pytestmark = pytest.mark.rig

ACTION = ROOT / "actions/probe"


def test_the_oldest_and_the_newest_python_that_the_wheel_claims(monkeypatch):
    folders = [str(ROOT / ".rig" / name / "bin") for name in ("python-3.8", "image-python")]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    newest = run(
        "python", "-c", "import sys; print(*sys.version_info[:2], sep='.')", env={"PATH": folders[1]}
    ).strip()
    new = {
        "pkg/old.py": "tuple[int]",
        "pkg/new.py": "import distutils",
        "pkg/dies.py": "import os; os.abort()",
    }
    sides = (WheelSpec(files, requires_python=">=3.8") for files in (dict.fromkeys(new, ""), new))

    messages = {each["subject"]: each["message"] for each in findings(probe(*sides))}

    assert "on Python 3.8: `TypeError" in messages["pkg.old"]
    assert f"on Python {newest}: `ModuleNotFoundError" in messages["pkg.new"]
    assert f"on Python 3.8 and {newest}: `Python is killed by signal 6" in messages["pkg.dies"]


def test_the_action_is_clean():
    run("check-jsonschema", "--builtin-schema", "vendor.github-actions", ACTION / "action.yml")
    run("zizmor", "--offline", "--persona", "pedantic", "--strict-collection", ACTION / "action.yml")


def test_the_action_leaves_the_verdict_to_the_gate_unless_told(tmp_path):
    manifest = read_yaml(ACTION / "action.yml")
    (step,) = manifest["runs"]["steps"]
    (variable,) = step["env"]
    written({"pkg/__init__.py": ""}, {"pkg/__init__.py": "raise OSError('\\n::error::boom')"})

    def start(**given):
        inputs = {name: each["default"] for name, each in manifest["inputs"].items()}
        inputs |= {
            "candidate": "new\n",
            "baseline": "old",
            "report": "out/probe.json",
            "base": "unbuilt/*.whl",
        }
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        (tmp_path / "outputs").write_text("")
        variables = {
            "GITHUB_ACTION_PATH": ACTION,
            "RUNNER_TEMP": tmp_path,
            "GITHUB_OUTPUT": tmp_path / "outputs",
        }
        variables |= {variable: json.dumps(inputs), "WHEELGATE_PYTHON": sys.executable}
        ran = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert not any(line.lstrip().startswith("::") for line in (ran.stdout + ran.stderr).splitlines())
        return ran.returncode, (tmp_path / "outputs").read_text().split()

    assert start(if_no_base="pass") == (0, ["report=out/probe.json", "verdict=fail"])
    assert "boom" in Path("out/probe.json").read_text()
    assert start(fail_step="true") == (2, ["report=out/probe.json", "verdict=error"])
    Path("wheelgate.yml").write_text(
        "probe: {upgrade: {database: postgresql, before: python, after: python}}"
    )
    start(if_no_base="pass", database_url=f"postgresql:///postgres?host={tmp_path}")
    assert "cannot rehearse on PostgreSQL" in Path("out/probe.json").read_text()


def test_the_probe_job_of_our_own_workflow(tmp_path, monkeypatch):
    """Its steps, on Linux and with the Python that is at hand."""
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.defpath]))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "outputs"))
    defaults = {name: each["default"] for name, each in read_yaml(ACTION / "action.yml")["inputs"].items()}

    for step in read_yaml(ROOT / ".github/workflows/tests.yml")["jobs"]["probe"]["steps"]:
        if "run" in step:
            run("bash", "-ec", step["run"], env=os.environ | {"PYTHONPATH": str(ROOT)})
        elif step["uses"] == "./actions/probe":
            inputs = json.dumps(defaults | step["with"] | {"python": RUNNING})
            run(sys.executable, ACTION / "run.py", env=os.environ | {"INPUT_ALL": inputs})

    assert [json.loads(Path(f"{it}.json").read_text())["verdict"] for it in ("compiled", "broken")] == [
        "pass",
        "fail",
    ]


def test_the_gate_takes_a_python_that_parses_the_wheel_and_the_probe_keeps_the_jobs(tmp_path):
    folders = [str(ROOT / ".rig" / name / "bin") for name in ("oldest-python", "image-python")]
    written({"pkg/__init__.py": ""}, {"pkg/__init__.py": "", "pkg/_new.py": "lazy import json"})
    inputs = {name: each["default"] for name, each in read_yaml(ACTION / "action.yml")["inputs"].items()}
    variables = {
        "PATH": os.pathsep.join([*folders, os.defpath]),
        "UV_PYTHON_DOWNLOADS": "never",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": str(tmp_path / "outputs"),
        "GITHUB_WORKSPACE": os.getcwd(),
        "INPUT_CANDIDATE": "new",
        "INPUT_BASELINE": "old",
        "INPUT_ALL": json.dumps(inputs | {"candidate": "new", "baseline": "old"}),
    }

    for action in ("host", "probe"):
        own = {"GITHUB_ACTION_PATH": str(ROOT / "actions" / action)}
        subprocess.run(["bash", ROOT / "actions/host/run.sh"], env=os.environ | variables | own, check=False)

    (result,) = json.loads(Path("wheelgate-report/report.json").read_text())["comparisons"]
    assert [each["rule"] for each in result["findings"]] == []
    assert "on Python 3.11," in Path("wheelgate-probe.json").read_text()
    newest = re.search(r"newest=(\S+)", (ROOT / "actions/host/run.sh").read_text())[1]
    assert f"BASE_IMAGE=python:{newest}-slim" in (ROOT / "Dockerfile").read_text()
