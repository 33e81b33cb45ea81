"""The steps that one wheel takes in a rehearsal, as the policy's commands give them."""

import posixpath
import re
import shlex
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct, field

from wheelgate.plaintext import shorten
from wheelgate.probe.environment import Environment, last_lines
from wheelgate.probe.upgrade.deployment import Deployment
from wheelgate.probe_results import StepFailure, TableDrift
from wheelgate.redaction import MASK, without_logins
from wheelgate.settings import UpgradeSettings

# The line after a traceback's frames, or after the box that Rich draws around them.
_EXCEPTION = re.compile(r"(?m)^(?:  File .*\n(?: .*\n)*|╰─+╯\n)(\w.*(?:\nDETAIL: +Key .*)?)")
_FRAME = re.compile(r'File "(.+?)", line (\d+)|│ (\S+\.py):(\d+) in ')


class StepResult(Struct, kw_only=True):
    failures: list[StepFailure] = field(default_factory=list)
    # Whether there was anything to run.
    has_run: bool = True
    # Only Django tells the rest.
    choices: dict[str, dict[str, list[int | str]]] = field(default_factory=dict)
    applied: list[str] = field(default_factory=list)
    drifts: list[TableDrift] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    # Why the models were not compared with the schema.
    uncompared: str = ""

    @property
    def failure(self) -> StepFailure | None:
        return self.failures[0] if self.failures else None


class InstalledWheel(NamedTuple):
    """`paths` are its files, and `migrations` those of its migrations."""

    environment: Environment
    paths: Collection[str]
    migrations: Collection[str]


class CommandSteps:
    def __init__(self, wheel: InstalledWheel, settings: UpgradeSettings) -> None:
        self._wheel = wheel
        self._environment = wheel.environment
        self._settings = settings

    def create(self, deployment: Deployment) -> StepResult:
        return self._run(self._settings.before, deployment)

    def upgrade(self, deployment: Deployment) -> StepResult:
        return self._run(self._settings.after, deployment)

    def use(self, deployment: Deployment) -> StepResult:
        return self._run(self._settings.rollback, deployment)

    def install(self, deployment: Deployment) -> StepResult:
        """As on a new machine."""
        return self._run((*self._settings.before, *self._settings.after), deployment)

    def _variables(self, deployment: Deployment) -> dict[str, str]:
        return {"DATABASE_URL": deployment.address}

    def _run(self, commands: tuple[str, ...], deployment: Deployment) -> StepResult:
        for command in commands:
            words = [
                re.sub(r"\$DATABASE_URL\b|\$\{DATABASE_URL\}", lambda _: deployment.address, each)
                for each in shlex.split(command)
            ]
            if failure := self._attempt(
                without_logins(command), words, self._environment.seconds, deployment
            ):
                return StepResult(failures=[failure])
        return StepResult(has_run=bool(commands))

    def _attempt(
        self, step: str, words: list[str], seconds: float, deployment: Deployment
    ) -> StepFailure | None:
        finished = self._environment.run_program(
            seconds, words, deployment.home, **self._variables(deployment)
        )
        if not finished:
            return StepFailure(step=step, text="the command is not installed", cause="", is_missing=True)
        if finished.code is None:
            doubt = "If it only needs longer, raise `probe.timeout`."
            return StepFailure(step=step, text=f"it does not finish in {seconds:g} s", cause="", doubt=doubt)
        if finished.code:
            return self._failure(
                step, finished.output, deployment, f"it {self._environment.ending(finished.code)[1]}"
            )
        return None

    def _failure(self, step: str, output: str, deployment: Deployment, ending: str = "") -> StepFailure:
        places = ((each[0] or each[2], int(each[1] or each[3])) for each in _FRAME.findall(output))
        frames = [(path, line) for each, line in places if (path := self._path(each)) in self._wheel.paths]
        output = self._environment.public(output.replace("\r\n", "\n"))
        if password := deployment.url.password:  # One that is too short to be masked in the whole report.
            output = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", MASK, output)
        raised = [shorten(" ".join(each.split()), 600) for each in _EXCEPTION.findall(output)]
        # On its way out of a failed transaction, Django raises one of its own.
        raised = [each for each in raised if "TransactionManagementError" not in each] or raised
        return StepFailure(
            step=step,
            text=raised[-1] if raised else ending,
            cause=raised[0] if raised else " ".join(last_lines(output)[-2:]),
            is_exception=bool(raised),
            output=() if raised else last_lines(output),
            frames=tuple(dict.fromkeys(frames)),
            migration=next((path for path, _ in frames if path in self._wheel.migrations), ""),
        )

    def _path(self, file: str) -> str:
        """In the wheel. Alembic loads a script by whatever path it was given."""
        return posixpath.normpath(self._environment.without_folders(file).replace("\\", "/")) if file else ""
