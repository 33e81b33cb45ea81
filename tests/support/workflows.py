"""The workflows that the project ships."""

from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted(path for path in ROOT.glob("examples/*.yml") if path.name != "wheelgate.yml")
OWN_WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.yml"))
ACTION = "OWNER/wheelgate@v0"
HOST_ACTION = "OWNER/wheelgate/actions/host@v0"
PROBE_ACTION = "OWNER/wheelgate/actions/probe@v0"


def read_yaml(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def steps_of(workflow):
    return [step for job in workflow["jobs"].values() for step in job["steps"]]
