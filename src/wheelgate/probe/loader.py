"""Loads the targets of one wheel in one environment, each as a new interpreter would."""

import os
from collections.abc import Collection

from wheelgate.probe.django_project import DjangoProject
from wheelgate.probe.environment import Environment
from wheelgate.probe.importing import ImportRunner
from wheelgate.probe_results import AS_APP, WITHOUT_DJANGO, Failure, Observed, steps_to
from wheelgate.settings import DjangoSettings

CAN_FORK = hasattr(os, "fork")


class TargetLoader:
    """`own` are the wheel's paths. If Django is installed, it is set up first, with the wheel's `apps`."""

    def __init__(
        self, environment: Environment, own: Collection[str], apps: list[str], settings: DjangoSettings
    ) -> None:
        self.environment = environment
        self.observed = Observed(versions=environment.versions)
        self._runner = ImportRunner(environment, own)
        self.django = DjangoProject(apps, settings, lambda code: self._runner.run((), self.observed, code))
        # The targets that configure Django themselves.
        self._standalone: set[str] = set()
        if "django" in environment.versions:
            self._set_django_up()

    def load(
        self, targets: Collection[str], listed: Collection[str] = (), into: Observed | None = None
    ) -> None:
        """The modules in `listed` also give their public names."""
        into = into or self.observed
        for target in (each for each in targets if each.endswith(WITHOUT_DJANGO)):
            into.targets[target] = self.load_again(target)
        targets = [each for each in targets if not each.endswith((AS_APP, WITHOUT_DJANGO))]
        if CAN_FORK and targets:
            self._run(targets, into, listed, forks=True)
        # What is left: a module may have ended more processes than its own.
        self.load_one_by_one(targets, listed, into)
        lacking = [name for name, each in into.targets.items() if each and self.django.lacks_app_for(each)]
        if self.django.add_apps_for(filter(None, map(into.targets.pop, lacking))):
            self._set_django_up()
            self.load([*lacking, *(each for each in targets if each not in into.targets)], listed, into)

    def load_one_by_one(self, targets: Collection[str], listed: Collection[str], into: Observed) -> None:
        """Those that have no outcome yet, each in a new process."""
        for target in sorted({step for each in targets for step in steps_to(each)}):
            is_wanted = target not in into.targets or (not CAN_FORK and target in listed)
            if is_wanted and all(map(into.loaded, steps_to(target)[:-1])):
                self._run([target], into, {target} & set(listed))

    def load_again(self, target: str) -> Failure | None:
        """In a process that is no fork, since a fork loses the threads of its parent."""
        observed = Observed()
        if target.endswith(AS_APP):  # An app was left out only after its second failure.
            return self.observed.targets[target]
        if target.endswith(WITHOUT_DJANGO):
            self._runner.run([target.removesuffix(WITHOUT_DJANGO)], observed, "")
        else:
            self._run([target], observed, ())
        return next(filter(None, observed.targets.values()), None)

    def _set_django_up(self) -> None:
        self.observed.targets |= {app + AS_APP: failure for app, failure in self.django.set_up().items()}
        self.observed.has_django = bool(self.django.code)

    def _run(
        self, targets: Collection[str], into: Observed, listed: Collection[str], *, forks: bool = False
    ) -> None:
        is_standalone = not forks and any(self._standalone.intersection(steps_to(it)) for it in targets)
        self._runner.run(targets, into, "" if is_standalone else self.django.code, listed, forks=forks)
        for target, failure in list(into.targets.items()):
            if failure and failure.prelude and not target.endswith(AS_APP):
                into.targets[target] = self.django.root_cause(failure)
                if failure.message.startswith("Settings already configured"):
                    self._standalone.add(target)
                    self._runner.run([target], into, "", listed)
