"""Runs the action as a runner would: by environment variables, in a workspace, against the fake GitHub."""

import json
import os
from dataclasses import dataclass

from tests.support.fake_github import REPOSITORY, TOKEN
from tests.support.wheels import WheelSpec
from wheelgate.github.action import main

OLD = WheelSpec(version="1.0.dev20250925", requires=("click<9",))
CLEAN = OLD.but(version="1.1")
# One error: dependency-unpinned, for ray.
BROKEN = CLEAN.but(requires=("click<9", "ray"))
LABEL = "wheelgate:allow:dependency-unpinned"
WAIVER = "waivers: [{rule: dependency-unpinned, subject: ray, reason: Meant.}]\n"
PULL = 7


@dataclass
class Result:
    code: int
    log: str
    summary: str
    outputs: dict

    def annotations(self, level):
        return [line for line in self.log.splitlines() if line.startswith(f"::{level} ")]


class Job:
    """Starts as a `pull_request` run whose wheel is BROKEN."""

    def __init__(self, github, folder, monkeypatch, capture):
        self._github, self._folder, self._monkeypatch, self._capture = github, folder, monkeypatch, capture
        self.workspace = folder / "workspace"
        self.inputs = {"baseline": "old", "github-token": TOKEN}
        self.environment = {
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": "https://example.com",
            "GITHUB_RUN_ID": "42",
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        }
        self.build(OLD, "old")
        self.build(BROKEN)
        self.on("pull_request", {"pull_request": github.add_pull(PULL)}, ref=f"refs/pull/{PULL}/merge")

    def build(self, spec, folder="dist"):
        for wheel in (self.workspace / folder).glob("*.whl"):
            wheel.unlink()
        return spec.write(self.workspace / folder)

    def write(self, path, text):
        (self.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (self.workspace / path).write_text(text)

    def on(self, name, event=None, ref="refs/heads/main", sha="main"):
        (self._folder / "event.json").write_text(json.dumps(event or {}))
        self.environment |= {"GITHUB_EVENT_NAME": name, "GITHUB_REF": ref, "GITHUB_SHA": sha}

    def variables(self, **inputs):
        named = self.inputs | {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        return self.environment | {f"INPUT_{name.upper()}": value for name, value in named.items()}

    def run(self, **inputs):
        for name in ("outputs", "summary"):
            (self._folder / name).write_text("")
        with self._monkeypatch.context() as patch:
            patch.chdir(os.getcwd())
            for name, value in self.variables(**inputs).items():
                patch.setenv(name, value)
            code = main()
        lines = (self._folder / "outputs").read_text().splitlines()
        outputs = dict(line.split("=", 1) for line in lines)
        return Result(
            code, "".join(self._capture.readouterr()), (self._folder / "summary").read_text(), outputs
        )

    @property
    def comment(self):
        (only,) = self._github.comments
        return only["body"]

    @property
    def report(self):
        return json.loads((self.workspace / "wheelgate-report/report.json").read_text())
