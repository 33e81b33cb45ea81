"""action.yml, the code and the manual name the same inputs and outputs."""

import re
from pathlib import Path

import yaml

from wheelgate.github.inputs import DEFAULTS

ROOT = Path(__file__).parents[2]
MANIFEST = yaml.safe_load((ROOT / "action.yml").read_text())
DECLARED = {name: each["default"] for name, each in MANIFEST["inputs"].items()}


def table(heading):
    section = (ROOT / "docs/reference/action.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \| ?(.*?) ?\|", section, re.MULTILINE))


def test_the_code_has_the_manifests_defaults():
    assert DEFAULTS | {"github-token": "${{ github.token }}"} == DECLARED


def test_the_manual_has_the_manifests_inputs():
    assert table("Inputs") == {name: default and f"`{default}`" for name, default in DECLARED.items()}


def test_the_outputs_agree(job):
    assert list(job.run().outputs) == list(MANIFEST["outputs"]) == list(table("Outputs"))


def test_the_host_action_has_the_same_inputs_and_outputs_and_passes_each_on():
    host = yaml.safe_load((ROOT / "actions/host/action.yml").read_text())
    (step,) = host["runs"]["steps"]

    assert host["inputs"] == MANIFEST["inputs"]
    assert step["env"] == {
        f"INPUT_{name.upper().replace('-', '_')}": f"${{{{ inputs.{name} }}}}" for name in MANIFEST["inputs"]
    }
    assert host["outputs"] == {
        name: {**output, "value": f"${{{{ steps.{step['id']}.outputs.{name} }}}}"}
        for name, output in MANIFEST["outputs"].items()
    }
