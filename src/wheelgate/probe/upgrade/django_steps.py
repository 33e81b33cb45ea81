"""The steps that a Django app takes in a rehearsal. It runs django_script.py, and reads what that saw."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from wheelgate.plaintext import quoted
from wheelgate.probe.upgrade.deployment import Deployment
from wheelgate.probe.upgrade.steps import CommandSteps, InstalledWheel, StepResult
from wheelgate.probe_results import StepFailure, TableDrift
from wheelgate.settings import UpgradeSettings
from wheelgate.wheel.modules import lineage, module_name

_SCRIPT = Path(__file__).with_name("django_script.py")
_SETTINGS_MODULE = "wheelgate_settings"
# A whole history of migrations takes longer than one command.
_TIMEOUTS = 10
_WANTED_LABEL = re.compile(r"(?:unknown app: |parent node \('|but app '|app with label ')(\w+)")
_LACKS_SETTING = re.compile(r"ImproperlyConfigured|'Settings' object has no attribute")


class _ScriptResult(Struct):
    # The files of migrations.
    running: str = ""
    applied: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, list[int | str]]] = field(default_factory=dict)
    drifts: list[TableDrift] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    # Tracebacks, of the comparison with the models and by table.
    uncompared: str = ""
    failures: dict[str, str] = field(default_factory=dict)


class DjangoSteps(CommandSteps):
    """`before` and `rollback` run after Django's own step, with the same settings. `own` are the wheel's apps."""

    def __init__(
        self, wheel: InstalledWheel, settings: UpgradeSettings, own: list[str], project: dict[str, Any]
    ) -> None:
        super().__init__(wheel, settings)
        self._own = own
        self._project = project

    def create(self, deployment: Deployment) -> StepResult:
        result = self._script("create", deployment)
        return replace(result, failures=result.failures or super().create(deployment).failures)

    def upgrade(self, deployment: Deployment) -> StepResult:
        return self._script("upgrade", deployment)

    def use(self, deployment: Deployment) -> StepResult:
        result = self._script("use", deployment)
        return replace(result, failures=[*result.failures, *super().use(deployment).failures])

    def install(self, deployment: Deployment) -> StepResult:
        return self._script("migrate", deployment)

    def _variables(self, deployment: Deployment) -> dict[str, str]:
        folder = self._environment.workspace.new_folder()
        (folder / f"{_SETTINGS_MODULE}.py").write_text(self._settings_for(deployment), encoding="utf-8")
        added = {"DJANGO_SETTINGS_MODULE": _SETTINGS_MODULE, "PYTHONPATH": str(folder)}
        return super()._variables(deployment) | added

    def _settings_for(self, deployment: Deployment) -> str:
        url = deployment.url
        database = {
            "ENGINE": f"django.db.backends.{'sqlite3' if url.drivername == 'sqlite' else url.drivername}",
            "NAME": url.database,
            "USER": url.username or "",
            "PASSWORD": url.password or "",
            "HOST": url.host or "",
            "PORT": url.port or "",
            "OPTIONS": dict(url.query),
        }
        # The policy's own settings may name the user's databases.
        databases = dict.fromkeys(["default", *self._project["DATABASES"]], database)
        return "".join(
            f"{name} = {it!r}\n" for name, it in (self._project | {"DATABASES": databases}).items()
        )

    def _script(self, step: str, deployment: Deployment) -> StepResult:
        saved, seen = self._environment.workspace.new_folder() / "result.json", _ScriptResult()
        words = ["python", "-I", str(_SCRIPT), step, str(saved), *self._own]
        title = "django-admin " + ("shell" if step == "use" else "migrate")
        failure = self._attempt(title, words, _TIMEOUTS * self._environment.seconds, deployment)
        with suppress(OSError, msgspec.DecodeError):  # The process may have died.
            seen = msgspec.json.decode(saved.read_bytes(), type=_ScriptResult)
        if failure and (label := self._missing_label(failure)) and label in self._environment.providers:
            self._project["INSTALLED_APPS"].append(label)
            return self._script(step, deployment)
        failures = [
            replace(self._failure(*each, deployment), is_table=True) for each in seen.failures.items()
        ]
        return StepResult(
            failures=[self._placed(failure, self._path(seen.running))] if failure else failures,
            choices=seen.choices,
            applied=[path for path in map(self._path, seen.applied) if self._is_own(path)],
            drifts=[each._replace(path=self._path(each.path)) for each in seen.drifts],
            untried=seen.untried,
            uncompared=seen.uncompared and self._failure(title, seen.uncompared, deployment).text,
        )

    def _placed(self, failure: StepFailure, running: str) -> StepFailure:
        if self._missing_label(failure) or _LACKS_SETTING.search(failure.text):
            failure = replace(failure, doubt="If it needs an app or a setting, give that in `probe.django`.")
        # The generated settings may choose a backend that needs an optional package.
        missing = re.search(r"No module named '(\w+)'", failure.text)
        if missing and "psycopg" not in missing[1]:
            failure = replace(failure, doubt="If that package is optional, name it in `probe.requires`.")
        if self._is_own(running):
            return replace(failure, migration=running)
        if running:
            doubt = f"That is in {quoted(running)}, which is no part of the apps under test."
            return replace(failure, doubt=doubt)
        return failure

    def _is_own(self, path: str) -> bool:
        return path in self._wheel.paths and any(app in self._own for app in lineage(module_name(path) or ""))

    def _missing_label(self, failure: StepFailure) -> str:
        """Of an app that a migration depends on, and that is not installed."""
        found = _WANTED_LABEL.search(failure.text)
        installed = {part for each in self._project["INSTALLED_APPS"] for part in each.split(".")}
        return found[1] if found and found[1] not in installed else ""
