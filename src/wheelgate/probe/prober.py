"""Decides the environments for each pair of wheels, and tries them side by side."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from wheelgate.checks.probe.questions import Questions, questions_about
from wheelgate.checks.probe.wording import not_probed
from wheelgate.errors import PolicyError, WheelgateError
from wheelgate.execution.uv import Uv
from wheelgate.execution.workspace import Workspace
from wheelgate.plaintext import count, quoted, some_of
from wheelgate.probe.environment import Environment
from wheelgate.probe.installing import Installed, Package, install, requirements_of
from wheelgate.probe.pythons import claimed_ends, exists_for, fits, lacking_for, minor_of, request_for
from wheelgate.probe.sdists import Sdists
from wheelgate.probe.setups import offered_extras, setups_for
from wheelgate.probe.trial import TrialRun
from wheelgate.probe.upgrade.occasion import is_called_for
from wheelgate.probe_results import AS_APP, Probed, Setup, Trial
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import DjangoSettings, Settings
from wheelgate.sources.available_wheels import name_of, parse_name
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.found import Found, Pair
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.parse_source import OnIndex
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.modules import lineage
from wheelgate.wheel.requirements import Need

if TYPE_CHECKING:
    from wheelgate.probe.upgrade.rehearser import Rehearser

_MAX_AT_ONCE = 4
_NOT_ON_INDEX = re.compile(
    r"([\w.-]+)(?:\[\S*\])?(?:\{[^}]*\})? was not found in the package|no versions of ([\w.-]+)"
)


class Prober:
    def __init__(
        self,
        workspace: Workspace,
        uv: Uv,
        sdists: Sdists,
        cleanup: ExitStack,
        settings: Settings,
        sources: SourceOptions,
        progress: Callable[[str], None],
        candidates: Sequence[Found],
        pairs: Sequence[Pair],
    ) -> None:
        self._workspace = workspace
        self._uv = uv
        self._sdists = sdists
        self._cleanup = cleanup
        self._settings = settings
        self._sources = sources
        self._progress = progress
        self._candidates = [each for each in candidates if not sdists.is_unbuilt(each.wheel)]
        self._pairs = {pair.candidate.wheel: pair for pair in pairs}
        self._installed_pythons = cache(uv.installed_pythons)
        self._packages: dict[Wheel, Package] = {}
        self._environments: dict[tuple[Setup, frozenset[Path], Installed | None], Installed] = {}
        self._left_out = [
            each.wheel.filename
            for each in self._candidates
            if not (self._pythons_for(each) or self._lacking_pythons(each))
        ]
        if len(self._left_out) == len(candidates):
            asked = f" with Python {some_of(list(settings.probe.pythons))}" if settings.probe.pythons else ""
            raise WheelgateError(
                f"nothing to probe: {some_of(self._left_out, 3)} cannot be installed on this machine{asked}"
            )

    def __call__(self, pair: Pair, comparison: Comparison) -> Probed:
        """`comparison` is of the pair's baseline with its candidate, or with its base."""
        is_base = comparison.new.wheel is not pair.candidate.wheel
        found = pair.base if pair.base and is_base else pair.candidate
        probed = Probed(alone=True, sdists=[] if is_base else self._sdists.trials(pair, comparison))
        if self._sdists.is_unbuilt(found.wheel):
            return probed
        pythons = self._pythons_for(pair.candidate)
        if lacking := self._lacking_pythons(pair.candidate):
            probed.notes.append(
                f"uv has no Python {some_of(lacking)} for the architecture of `{pair.candidate.wheel.filename}`, "
                "so that was left out."
            )
        if not pythons:
            probed.notes += not_probed(self._left_out)
            return probed
        if self._sdists.is_unbuilt(pair.baseline.wheel):
            probed.notes.append(
                f"`{pair.baseline.wheel.filename}` does not build, so every module counts as new."
            )
        probed.notes += self._unused_settings(pair, comparison)
        questions = questions_about(comparison, [each.contents for each in self._all()])
        work = []
        for python in pythons:
            old, new = self._installed_together(pair, python, is_base)
            setups = setups_for(comparison, python, old, new)
            # A command may need the extras.
            fullest = next(each for each in setups if each.extras == offered_extras(comparison, new))
            for each in setups:
                asked = (
                    questions if replace(each, floors=False) == fullest else replace(questions, commands=[])
                )
                work.append(partial(self._trials, each, old, new, asked, probed.notes))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_AT_ONCE)) as pool:
            try:
                probed.trials = [each for trials in pool.map(lambda run: run(), work) for each in trials]
            except BaseException:
                self._workspace.stop()
                raise
        if not is_base and questions.django != DjangoSettings():
            _rule_out_the_policy(probed.trials, questions)
        if is_called_for(comparison, questions, probed.notes):
            self._rehearser.rehearse(
                comparison, questions, probed, partial(self._install_both, pair, is_base)
            )
        return probed

    @cached_property
    def _rehearser(self) -> "Rehearser":
        try:
            from wheelgate.probe.upgrade.rehearser import Rehearser
        except ImportError:
            raise WheelgateError(
                "rehearsing an upgrade needs SQLAlchemy and pg8000; install wheelgate as `wheelgate[probe]`"
            ) from None
        return Rehearser(self._cleanup)

    def _install_both(
        self, pair: Pair, is_base: bool, setup: Setup, drivers: Callable[[Environment], tuple[str, ...]]
    ) -> tuple[Installed, Installed]:
        """Raises PackageError if a driver does not install."""
        old, new = self._installed_together(pair, setup.python, is_base)
        self._progress(f"{_label(setup, new)}: rehearsing the upgrade")
        candidate = self._install(setup, new)
        baseline = self._install(setup, old, candidate)
        for each in () if baseline.error else (baseline, candidate):
            if added := drivers(each.environment):
                # A driver would hide from a later pair's imports that it is missing.
                self._environments = {key: it for key, it in self._environments.items() if it is not each}
                self._uv.install(each.environment.folder, *added)
        return baseline, candidate

    def _unused_settings(self, pair: Pair, comparison: Comparison) -> Iterator[str]:
        project = name_of(pair.candidate.wheel).project
        wheels = [each for each in self._candidates if name_of(each.wheel).project == project]
        contents, asked = [self._package(each).contents for each in wheels], self._settings.probe.pythons
        if left_out := [python for python in asked if not any(fits(each, python) for each in contents)]:
            yield f"No wheel of `{project}` is for Python {some_of(left_out)} on this machine."
        extras, offered = self._settings.probe.extras, offered_extras(comparison, self._all())
        if unknown := [f"`{each}`" for each in extras if canonicalize_name(each) not in offered]:
            yield f"`probe.extras` has {some_of(unknown)}, which no candidate provides."

    def _trials(
        self, setup: Setup, old: list[Package], new: list[Package], questions: Questions, notes: list[str]
    ) -> list[Trial]:
        """One floor that never worked must not hide what the others would show, so it is given up.

        So are hosts that cannot be installed, since nobody asked for them.
        """
        if setup.hosts and self._install(setup, new).error:
            hosts, setup = some_of([f"`{each}`" for each in setup.hosts]), replace(setup, hosts=())
            if not self._install(setup, new).error:
                notes.append(f"{hosts} cannot be installed beside the wheel on Python {setup.python}.")
        trials = [self._trial(setup, old, new, questions)]
        # The last release that a classifier names may be too old for this Python.
        newest = replace(setup, hosts=setup.host_projects)
        if trials[0].has_broken_host and newest != setup and not self._install(newest, new).error:
            setup, trials = newest, [self._trial(newest, old, new, questions)]
        while (blockers := trials[-1].blockers) and len(blockers) < len(trials[-1].lowered):
            setup = replace(setup, spared=(*setup.spared, *blockers))
            trials.append(self._trial(setup, old, new, questions))
        return trials

    def _trial(self, setup: Setup, old: list[Package], new: list[Package], questions: Questions) -> Trial:
        label, installed = _label(setup, new), self._install(setup, new)
        if not installed.error:
            self._progress(f"{label}: importing {count(len(questions.modules), 'module')}")

        def install_baseline() -> Installed:
            self._progress(f"{label}: comparing with the baseline")
            return self._install(setup, old, installed)

        run = TrialRun(questions, installed, install_baseline)
        run.run(compares_names=not setup.floors)
        if not setup.floors:
            self._rule_out_the_index(run.old.install_error, run.new.install_error)
        wheels = tuple(each.with_extras(each.label, setup.extras) for each in new)
        required = requirements_of(new[:1], installed.environment.python_version, ())
        is_alone = all(each.contents.metadata.project in required for each in new[1:])
        return Trial(
            setup=setup,
            minor=minor_of(setup.python),
            old=run.old,
            new=run.new,
            wheels=wheels,
            lowered=installed.lowered,
            options=self._uv.options,
            is_plain=is_alone and not (setup.floors or setup.extras or setup.added),
        )

    def _rule_out_the_index(self, old_error: str, new_error: str) -> None:
        """To uv, a login page is a project without files, and a wrong URL is an index without projects."""
        if not (found := _NOT_ON_INDEX.search(new_error)):
            return
        project = canonicalize_name(found[1] or found[2])
        if self._sources.chosen_index:
            with ExitStack() as cleanup:
                Catalogue(self._sources, cleanup).listing(OnIndex(project))  # Raises unless it is an index.
        if any(Need(each).name == project for each in self._settings.probe.requires):
            raise WheelgateError(f"`probe.requires` has `{project}`, which the index does not have")
        if _NOT_ON_INDEX.search(old_error):
            raise WheelgateError(
                f"neither wheel installs, since the index has no {project}; check its URL and credentials, "
                "and name any further index in PIP_EXTRA_INDEX_URL"
            )

    def _install(self, setup: Setup, packages: list[Package], like: Installed | None = None) -> Installed:
        key = setup, frozenset(each.file for each in packages), like
        if key not in self._environments:
            if not like:
                self._progress(f"{_label(setup, packages)}: installing")
            request = request_for(setup.python, [each.contents for each in packages])
            environment = Environment(self._workspace, self._uv, request, self._settings.probe.timeout)
            self._environments[key] = install(self._uv, environment, packages, setup, like)
            for (other, *_), earlier in list(self._environments.items()):
                if other.python == setup.python and earlier.environment is not environment:
                    environment.take_bytecode_from(earlier.environment)
        return self._environments[key]

    def _installed_together(
        self, pair: Pair, python: str, is_base: bool
    ) -> tuple[list[Package], list[Package]]:
        """The baselines and the candidates: this pair's first, then one of each other project that fits."""
        chosen = {name_of(pair.candidate.wheel).project: pair.candidate}
        for each in self._candidates:
            if fits(contents := self._package(each).contents, python) and exists_for(contents, python):
                chosen.setdefault(name_of(each.wheel).project, each)
        pairs = [self._pairs[each.wheel] for each in chosen.values() if each.wheel in self._pairs]
        new = [each.base for each in pairs if each.base] if is_base else list(chosen.values())
        return [self._package(each.baseline) for each in pairs], list(map(self._package, new))

    def _pythons_for(self, found: Found) -> list[str]:
        contents = self._package(found).contents
        if asked := self._settings.probe.pythons:
            return [
                each for each in dict.fromkeys(asked) if fits(contents, each) and exists_for(contents, each)
            ]
        return claimed_ends(contents, self._installed_pythons)

    def _lacking_pythons(self, found: Found) -> list[str]:
        return lacking_for(self._package(found).contents, self._settings.probe.pythons)

    def _all(self) -> list[Package]:
        return list(map(self._package, self._candidates))

    def _package(self, found: Found) -> Package:
        wheel = found.wheel
        if wheel not in self._packages:
            file = self._workspace.new_folder() / _installable_name(wheel)
            wheel.save(file)
            label = found.source if os.path.isfile(found.source) or "==" in found.source else wheel.filename
            self._packages[wheel] = Package(Contents(wheel, self._settings, FactCache()), file, label)
        return self._packages[wheel]


def _rule_out_the_policy(trials: list[Trial], questions: Questions) -> None:
    """A mistake in `probe.django` fails both wheels alike, and would hide what differs."""
    starts = any(each.new.has_django or each.old.has_django for each in trials)
    for trial in (each for each in trials if not each.setup.floors):
        for target, failure in trial.new.apps.items():
            app = target.removesuffix(AS_APP)
            is_named = app not in questions.new.apps and any(
                app in lineage(it) for it in questions.django.apps
            )
            is_at_fault = not starts or (is_named and not any(each.new.loaded(target) for each in trials))
            if failure and is_at_fault:
                raise PolicyError(
                    f"Django does not start with `probe.django` and the app `{app}`: {quoted(failure.text)}"
                )


def _label(setup: Setup, packages: list[Package]) -> str:
    return f"{packages[0].contents.metadata.name} {packages[0].contents.metadata.version}, {setup}"


def _installable_name(wheel: Wheel) -> str:
    """Installers refuse a wheel that was renamed, as `old.whl` is."""
    if parse_name(wheel.filename):
        return os.path.basename(wheel.filename)
    name = name_of(wheel)
    parts = zip(*(str(tag).split("-") for tag in name.tags), strict=True)
    tags = "-".join(".".join(sorted(set(part))) for part in parts)
    return re.sub(r"[^\w.+!-]", "_", f"{name.project.replace('-', '_')}-{name.version}-{tags}.whl")
