"""Runs one step in the action's container, the way GitHub's runner does."""

import json
import os
import subprocess
import sys
from pathlib import Path


def main(container_json):
    buildah_run, name, entry_point = json.loads(Path(container_json).read_text())
    variables = {key: value for key, value in os.environ.items() if key.startswith(("GITHUB_", "RUNNER_"))}
    variables |= {f"INPUT_{key.upper()}": value for key, value in json.loads(os.environ["INPUTS"]).items()}
    # A job's own variables reach the container, so PATH may be anything.
    variables |= {"PIP_INDEX_URL": os.environ["PIP_INDEX_URL"], "PATH": "/nowhere"}
    mounts = {
        "HOME": "/github/home",
        "GITHUB_WORKSPACE": "/github/workspace",
        "GITHUB_EVENT_PATH": "/github/workflow/event.json",
        "GITHUB_OUTPUT": "/github/file_commands/output",
        "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
    }
    options = [f"--volume={os.environ[key]}:{inside}" for key, inside in mounts.items()]
    options += [f"--env={key}={value}" for key, value in (variables | mounts).items()]
    command = [*buildah_run, *options, "--workingdir=/github/workspace", name, "--", *entry_point]
    # act gives a step a terminal, and GitHub does not.
    step = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    sys.stdout.buffer.write(step.stdout)
    return step.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
