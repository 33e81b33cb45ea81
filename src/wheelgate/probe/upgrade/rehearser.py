"""Chooses the environments and the database in which a pair's upgrade is rehearsed."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial

from packaging.version import Version

from wheelgate.checks.database.rehearsed import rehearsal_in_words
from wheelgate.checks.probe.questions import Questions
from wheelgate.errors import WheelgateError
from wheelgate.execution.uv import PackageError
from wheelgate.plaintext import quoted
from wheelgate.probe.environment import Environment
from wheelgate.probe.installing import Installed
from wheelgate.probe.loader import TargetLoader
from wheelgate.probe.upgrade.blame import Blame
from wheelgate.probe.upgrade.deployment import Deployment
from wheelgate.probe.upgrade.django_steps import DjangoSteps
from wheelgate.probe.upgrade.occasion import changed_apps
from wheelgate.probe.upgrade.play import SetUpError
from wheelgate.probe.upgrade.postgres import VARIABLE, PostgresServer
from wheelgate.probe.upgrade.rehearsal import RehearsalRun
from wheelgate.probe.upgrade.steps import CommandSteps, InstalledWheel
from wheelgate.probe_results import AS_APP, Probed, Setup, Trial
from wheelgate.roles.migrations import migration_kinds
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import UpgradeSettings

# The baseline and the candidate.
Sides = tuple[Installed, Installed]
# Installs both, each with the further requirements that its environment calls for.
Installer = Callable[[Setup, Callable[[Environment], tuple[str, ...]]], Sides]


_TAKES_PSYCOPG_3 = {"django": (4, 2), "sqlalchemy": (2, 1)}
_DJANGO_REMEDY = (
    "Give its settings and apps in `probe.django`, its packages in `probe.requires`, "
    "or `probe.upgrade.database: postgresql` if it needs that."
)


class _CandidateError(SetUpError):
    """The candidate does not start, which is for `import-failed` to judge."""


class Rehearser:
    """`cleanup` removes what it makes on a database server."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup

    @cached_property
    def _server(self) -> PostgresServer:
        return PostgresServer(self._cleanup)

    def rehearse(
        self, comparison: Comparison, questions: Questions, probed: Probed, install: Installer
    ) -> None:
        """Raises WheelgateError if the policy asks for a rehearsal, and the baseline cannot be set up."""
        asked = comparison.settings.probe.upgrade
        settings = asked if isinstance(asked, UpgradeSettings) else UpgradeSettings()
        if settings.database != "postgresql" and os.environ.get(VARIABLE):
            probed.notes.append(f"`{VARIABLE}` is unused, since `probe.upgrade.database` is not postgresql.")
        server = self._server if settings.database == "postgresql" else None
        errors = []
        # The baseline may be too old for the newest Python or dependencies.
        for setup in _fullest_setups(probed.trials):
            try:
                old, new = install(setup, _drivers if server else lambda _: ())
                steps, notes = _steps_of(comparison, questions, settings, old, new)
                deploy = partial(_deploy, new.environment, server)
                run = RehearsalRun(deploy, *steps, Blame(comparison, settings))
                probed.rehearsed = run.run(comparison.old.wheel.sha256, comparison.old.metadata.version)
            except PackageError as error:
                errors.append(SetUpError(f"the driver for PostgreSQL does not install: {quoted(str(error))}"))
                continue
            except SetUpError as error:
                errors.append(error)
                continue
            if probed.rehearsed:
                probed.rehearsals.append(probed.rehearsed.summary)
            probed.notes += [*map(rehearsal_in_words, probed.rehearsals), *notes, *run.notes]
            return
        if errors:  # Else the candidate does not install, and a finding says so.
            remedy = "Mend `probe.upgrade.before`." if settings.after else _DJANGO_REMEDY
            if asked and not any(isinstance(each, _CandidateError) for each in errors):
                raise WheelgateError(f"cannot rehearse the upgrade, since {errors[0]}. {remedy}")
            probed.notes.append(f"The upgrade was not rehearsed, since {errors[0]}. {remedy}")


def _deploy(environment: Environment, server: PostgresServer | None) -> Deployment:
    return Deployment(environment.workspace.new_folder(), server)


def _fullest_setups(trials: list[Trial]) -> list[Setup]:
    """With the extras and hosts. The newest dependencies come first, and the newest Python."""
    usable = sorted(
        (each for each in trials if not each.new.install_error), key=lambda each: each.minor, reverse=True
    )
    last = {(each.setup.python, each.setup.floors): each.setup for each in usable}
    return sorted(last.values(), key=lambda each: each.floors)


def _drivers(environment: Environment) -> tuple[str, ...]:
    """The one that Django, or SQLAlchemy for a plain `postgresql://`, would import."""
    versions, drivers = environment.versions, []
    for project, since in _TAKES_PSYCOPG_3.items():
        if project in versions and Version(versions[project]).release >= since:
            drivers.append("psycopg[binary]")
        elif project in versions and "psycopg2" not in versions:
            # Version 2.9 fails an assertion of Django 2.
            is_capped = project == "django" and Version(versions[project]).release < (3, 1)
            drivers.append("psycopg2-binary" + "<2.9" * is_capped)
    return tuple(drivers)


def _steps_of(
    comparison: Comparison, questions: Questions, settings: UpgradeSettings, old: Installed, new: Installed
) -> tuple[tuple[CommandSteps, CommandSteps], list[str]]:
    """The baseline's and the candidate's, and notes on the apps that are left out."""
    if old.error:
        raise SetUpError(f"the baseline does not install: {quoted(str(old.error))}")
    before, after = (
        InstalledWheel(installed.environment, parts.paths, migration_kinds(contents))
        for installed, parts, contents in (
            (old, questions.old, comparison.old),
            (new, questions.new, comparison.new),
        )
    )
    if settings.after:
        return (CommandSteps(before, settings), CommandSteps(after, settings)), []
    changed, left_out = changed_apps(comparison), dict[str, str]()
    projects = []
    for side, wheel, parts in (("baseline", before, questions.old), ("candidate", after, questions.new)):
        loader = TargetLoader(wheel.environment, parts.paths, parts.apps, questions.django)
        for app in parts.apps:
            if failure := loader.observed.targets.get(app + AS_APP):
                left_out.setdefault(app, f"the {side}'s app `{app}` does not start: {quoted(failure.text)}")
        if not loader.observed.has_django or left_out.keys() >= set(changed):
            cause = left_out.get(changed[0], f"Django does not start with the {side}")
            raise (SetUpError if side == "baseline" else _CandidateError)(cause)
        projects.append((wheel, parts.apps, loader.django.settings))
    first, second = (
        DjangoSteps(wheel, settings, [each for each in apps if each not in left_out], project)
        for wheel, apps, project in projects
    )
    notes = [
        f"The rehearsal left out an app, since {left_out[each]}." for each in changed if each in left_out
    ]
    return (first, second), notes
