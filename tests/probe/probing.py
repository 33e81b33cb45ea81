"""Runs probes as a user would, and reads their reports."""

import json
import sys
from pathlib import Path

from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

RUNNING = "{}.{}".format(*sys.version_info)


def package(**modules):
    return {"pkg/__init__.py": "", **{f"pkg/{name}.py": code for name, code in modules.items()}}


def written(old, new, policy=None):
    """The words that name both sides to a command. A side is a spec, a list of them, or a wheel's files."""
    if policy:
        Path("wheelgate.yml").write_text(json.dumps(policy))
    for folder, side, version in (("old", old, "1.0"), ("new", new, "1.1")):
        for spec in side if isinstance(side, list) else [side]:
            (WheelSpec(spec, version=version) if isinstance(spec, dict) else spec).write(Path(folder))
    return "new", "--baseline", "old"


def probe(old, new, *flags, policy=None):
    return wheelgate("probe", *written(old, new, policy), "--format", "json", *flags)


def findings(ran):
    assert ran.json["comparisons"], ran.err
    return [finding for each in ran.json["comparisons"] for finding in each["findings"]]


def severities(ran):
    return {(each["rule"], each["subject"]): each["severity"] for each in findings(ran)}


def notes(ran):
    return " ".join(ran.json["notes"])


def text_of(ran, subject):
    return "\n".join(
        line
        for each in findings(ran)
        if each["subject"] == subject
        for line in (each["message"], *each["details"])
    )
