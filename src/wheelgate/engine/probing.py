"""One probe: the same way from sources to a report as a check takes, with the rules of checks/probe."""

import dataclasses
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from packaging.utils import parse_sdist_filename

from wheelgate.engine.run import Request, run_check
from wheelgate.errors import PolicyError
from wheelgate.execution.uv import Uv
from wheelgate.execution.workspace import Workspace
from wheelgate.model import Report
from wheelgate.policy.loading import PolicyFile
from wheelgate.probe.prober import Prober
from wheelgate.probe.pythons import minor_of
from wheelgate.probe.sdists import Sdists
from wheelgate.redaction import without_logins
from wheelgate.settings import ProbeSettings, UpgradeSettings
from wheelgate.sources.available_wheels import parse_name
from wheelgate.sources.parse_source import Files, parse_source
from wheelgate.sources.sdist import split_sdists
from wheelgate.wheel.requirements import Need


def run_probe(
    request: Request, policy_file: PolicyFile, pythons: Sequence[str], progress: Callable[[str], None]
) -> Report:
    """`pythons` win over the policy's. Raises WheelgateError if it cannot probe."""
    policy = policy_file.under(request.profile)
    settings = replace(policy, probe=replace(policy.probe, pythons=tuple(pythons) or policy.probe.pythons))
    _validate(settings.probe)
    wheels, sdist_files = split_sdists(request.candidates)
    baseline = request.baseline or (policy.baseline if isinstance(policy.baseline, str) else None)
    baseline_wheels, baseline_sdists = split_sdists([baseline] if baseline else [])
    with ExitStack() as cleanup:
        workspace = cleanup.enter_context(closing(Workspace()))
        uv = Uv(workspace, request.sources.chosen_index, request.sources.before)
        sdists = Sdists(workspace, uv, settings, progress, cleanup, sdist_files)
        # An sdist that comes without a wheel stands for the wheel that it builds.
        lone = _without_a_wheel(sdist_files, wheels)
        lone_baseline = baseline_sdists if len(baseline_sdists) == 1 and not baseline_wheels else []
        built = {each: sdists.wheel_of(each) for each in (*lone, *lone_baseline)}
        request = replace(
            request,
            candidates=[*wheels, *map(str, lone)],
            baseline=str(lone_baseline[0]) if lone_baseline else request.baseline,
            sources=dataclasses.replace(request.sources, built=built),
            reads_dependents=False,
        )
        prober = partial(Prober, workspace, uv, sdists, cleanup, settings, request.sources, progress)
        report = run_check(request, policy_file, start_probe=prober)
    # What the files say of the change is for `check` to tell.
    bare = (replace(each, changes=None, required_bump=None) for each in report.comparisons)
    return replace(report, comparisons=tuple(bare))


def _validate(settings: ProbeSettings) -> None:
    for python in settings.pythons:
        minor_of(python)
    if not 0 < settings.timeout <= 86_400:
        raise PolicyError("`probe.timeout` is a number of seconds, above zero and at most a day")
    for line in (each for each in settings.requires if not Need(each).requirement):
        raise PolicyError(f"`probe.requires` has `{without_logins(line)}`, which is no requirement")
    for name in settings.django.settings:
        if name == "INSTALLED_APPS":
            raise PolicyError(
                "`probe.django.settings` has `INSTALLED_APPS`; list them in `probe.django.apps`"
            )
        if not name.isidentifier():
            raise PolicyError(f"`probe.django.settings` has `{name}`, which is no name of a setting")
    commands = {"commands": settings.commands}
    if isinstance(upgrade := settings.upgrade, UpgradeSettings):
        commands |= {f"upgrade.{key}": getattr(upgrade, key) for key in ("before", "after", "rollback")}
        if upgrade.after and not upgrade.before:
            raise PolicyError(
                "`probe.upgrade.after` needs `before`, with which the baseline makes its database"
            )
    for key, command in ((key, each) for key, lines in commands.items() for each in lines):
        try:
            shlex.split(command)[0]
        except (ValueError, IndexError):
            raise PolicyError(f"`probe.{key}` has `{command}`, which is no command line") from None


def _without_a_wheel(sdists: list[Path], sources: list[str]) -> list[Path]:
    files = [path for each in map(parse_source, sources) if isinstance(each, Files) for path in each.paths]
    releases = {name[:2] for path in files if (name := parse_name(path.name))}
    return [each for each in sdists if parse_sdist_filename(each.name) not in releases]
