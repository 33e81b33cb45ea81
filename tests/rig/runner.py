"""Runs workflows, unedited, with act.

Without a Docker engine act cannot run a container action, and offline it cannot fetch one. So each
action that the workflows use is served from a local folder: ours as a composite action with the same
inputs and outputs that starts the built image, and GitHub's as the few lines that they come down to.
In a workflow with the host action, that and the probe's run as they are. Elsewhere the probe's skips its
installation, to save time.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.rig import docker_step, forge
from tests.support.published import published
from tests.support.workflows import ACTION, HOST_ACTION, ROOT, read_yaml, steps_of

INDEX = "http://127.0.0.1:3400/simple/"

_STAND_INS = {
    "actions/setup-python": "true",
    "actions/upload-artifact": """
        mkdir -p "$ARTIFACTS/$NAME"
        if [ -d "$FOLDER" ]
        then cp -r "$FOLDER/." "$ARTIFACTS/$NAME"
        else cp "$FOLDER" "$ARTIFACTS/$NAME"
        fi
    """,
    "actions/download-artifact": """
        mkdir -p "$FOLDER"
        if [ -n "$NAME" ]
        then cp -r "$ARTIFACTS/$NAME/." "$FOLDER"
        else cp -r "$ARTIFACTS"/$PATTERN "$FOLDER"
        fi
    """,
}


@dataclass(frozen=True)
class Run:
    """`jobs` maps each job's id to success, failure or skipped."""

    jobs: dict
    log: str
    artifacts: Path

    def report(self, folder=""):
        return json.loads((self.artifacts / "wheelgate-report" / folder / "report.json").read_bytes())


class Runner:
    def __init__(self, network, container, folder):
        self._network = network
        self._folder = folder
        description = folder / "container.json"
        description.write_text(json.dumps([container.buildah_run, container.name, container.entry_point]))
        copy_action(folder / "source")
        self._write_action("OWNER/wheelgate", _our_action(description))
        self._write_action("OWNER/wheelgate/actions/probe", _installed_probe())
        for name, script in _STAND_INS.items():
            self._write_action(name, _stand_in(script))

    def run(self, workflow, project, event, payload, *, token, artifacts=None, path=None):
        home = Path(tempfile.mkdtemp(dir=self._folder))
        artifacts = artifacts or home / "artifacts"
        repository = {"full_name": project.full_name, "default_branch": "main"}
        (home / "event.json").write_text(json.dumps({"repository": repository, **payload}))
        variables = {
            "GITHUB_API_URL": forge.API,
            "GITHUB_SERVER_URL": forge.URL,
            "GITHUB_REPOSITORY": project.full_name,
            "PIP_INDEX_URL": INDEX,
            "UV_PYTHON_DOWNLOADS": "never",
            # Most of a build's time would go into installing its backend. To pip, 0 means no isolation.
            "PIP_NO_BUILD_ISOLATION": "0",
            "PYTHONPATH": published("flit_core-3.12.0-py3-none-any.whl"),
            "ARTIFACTS": artifacts,
        }
        used = {step.get("uses", "") for step in steps_of(read_yaml(workflow))}
        folders = {
            name: self._folder / name.partition("@")[0] for name in used if name.startswith("actions/")
        }
        folders[ACTION] = self._folder / ("source" if HOST_ACTION in used else "OWNER/wheelgate")
        output = self._network.run(
            *("act", event, "--json", f"--workflows={workflow}", f"--eventpath={home}/event.json"),
            *(f"--platform={name}-latest=-self-hosted" for name in ("ubuntu", "macos", "windows")),
            *("--action-offline-mode", "--pull=false", "--no-cache-server", "--container-daemon-socket=-"),
            *(f"--local-repository={name}={folder}" for name, folder in folders.items() if folder.exists()),
            *(f"--env={name}={value}" for name, value in variables.items()),
            f"--secret=GITHUB_TOKEN={token}",
            cwd=project.folder,
            env={
                "PATH": path or os.environ["PATH"],
                "HOME": str(home),
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": "unix:///nonexistent",
            },
            expect=None,
        )
        entries = [json.loads(line) for line in re.findall(r"(?m)^\{.*\}$", output)]
        log = "\n".join(e["msg"].rstrip() for e in entries if not e["msg"].startswith("LocalRepositoryCache"))
        print(log)  # pytest shows it if the test fails.
        return Run({e["jobID"]: e["jobResult"] for e in entries if "jobResult" in e}, log, artifacts)

    def _write_action(self, name, action):
        (self._folder / name).mkdir(parents=True)
        (self._folder / name / "action.yml").write_text(yaml.safe_dump(action))


def copy_action(folder):
    """The repository as a runner downloads it for `uses:`, less what no action reads."""
    for part in ("actions", "requirements", "src"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))


def _composite(step, **rest):
    return {**rest, "runs": {"using": "composite", "steps": [{"id": "step", "shell": "bash", **step}]}}


def _our_action(container):
    action = read_yaml(ROOT / "action.yml")
    step = {
        "run": f"exec '{sys.executable}' '{docker_step.__file__}' '{container}'",
        "env": {"INPUTS": "${{ toJSON(inputs) }}"},
    }
    outputs = {name: {"value": f"${{{{ steps.step.outputs.{name} }}}}"} for name in action["outputs"]}
    return _composite(step, inputs=action["inputs"], outputs=outputs)


def _installed_probe():
    action = read_yaml(ROOT / "actions/probe/action.yml")
    action["runs"]["steps"][0]["run"] = f"exec '{sys.executable}' -I '{ROOT}/actions/probe/run.py'"
    return action


def _stand_in(script):
    inputs = {"NAME": "name", "PATTERN": "pattern", "FOLDER": "path"}
    step = {"run": script, "env": {key: f"${{{{ inputs.{name} }}}}" for key, name in inputs.items()}}
    return _composite(step, inputs={name: {"default": ""} for name in inputs.values()})
