"""Tries the candidate in one environment, and then the baseline wherever that tells something."""

from collections.abc import Callable
from functools import cache

from wheelgate.checks.probe.questions import Questions, WheelParts
from wheelgate.probe.installing import Installed
from wheelgate.probe.loader import TargetLoader
from wheelgate.probe_results import WITHOUT_DJANGO, Observed


class TrialRun:
    """`install_old` is only called if the baseline is needed."""

    def __init__(self, questions: Questions, new: Installed, install_old: Callable[[], Installed]) -> None:
        self._questions = questions
        self._install_old = install_old
        self._baseline = cache(self._prepare_baseline)
        self._confirmed: set[str] = set()
        self.old = Observed()
        self.new, self._candidate = self._prepare(new, questions.new)

    def run(self, *, compares_names: bool) -> None:
        questions, candidate = self._questions, self._candidate
        if not candidate:
            self._baseline()
            return
        listed = questions.listed if compares_names else ()
        candidate.load(questions.targets, listed)
        # On a busy machine, a first import can use its time up in compiling.
        late = [name for name, each in self.new.targets.items() if each and each.kind == "Timeout"]
        if self._try_again(candidate, late):
            candidate.load([each for each in questions.targets if each not in self.new.targets], listed)
        if self.new.has_django:
            plain = (each for each in questions.roots if each not in questions.new.apps)
            candidate.load([each + WITHOUT_DJANGO for each in plain if self.new.loaded(each)])
        self._ask_about_failures()
        if self._try_again(candidate, [each for each in self.new.targets if not self.old.targets.get(each)]):
            candidate.load_one_by_one(questions.targets, listed, self.new)
            self._ask_about_failures()
        if compares_names:
            self._compare_names(candidate)
        run = candidate.environment.run_command
        for command in questions.commands:
            self.new.commands[command] = run(command) and run(command)
            if self.new.commands[command] and (baseline := self._baseline()):
                self.old.commands[command] = baseline.environment.run_command(command)

    def _ask_about_failures(self) -> None:
        counterparts = self._questions.counterparts
        failed = filter(self.new.failure_of, dict.fromkeys([*self.new.targets, *self._questions.targets]))
        self._ask_baseline([counterparts[each] for each in failed if each in counterparts])

    def _try_again(self, candidate: TargetLoader, targets: list[str]) -> bool:
        """A cause must show a second time, in a new interpreter. Returns whether one did not."""
        cleared = False
        for target in targets:
            if (failure := self.new.targets[target]) and failure.cause not in self._confirmed:
                again = self.new.targets[target] = candidate.load_again(target)
                self._confirmed |= {again.cause} if again else set()
                cleared |= not again
        return cleared

    def _compare_names(self, candidate: TargetLoader) -> None:
        if self.new.names and (baseline := self._baseline()):
            baseline.load(list(self.new.names), self.new.names)
        unlisted = [
            f"{module}:{name}"
            for module, names in self.old.names.items()
            for name in sorted(set(names) - set(self.new.names[module]))
        ]
        doubted = [each for each in (*self._questions.suspects, *unlisted) if each not in self.new.targets]
        answers = Observed()
        candidate.load(doubted, into=answers)
        self.new.answers = {each: answers.targets[each] for each in doubted if each in answers.targets}
        self._ask_baseline([each for each, failure in self.new.answers.items() if failure])

    def _ask_baseline(self, targets: list[str]) -> None:
        if targets and (baseline := self._baseline()):
            baseline.load([each for each in targets if each not in self.old.targets])

    def _prepare_baseline(self) -> TargetLoader | None:
        self.old, loader = self._prepare(self._install_old(), self._questions.old)
        return loader

    def _prepare(self, installed: Installed, parts: WheelParts) -> tuple[Observed, TargetLoader | None]:
        if installed.error:
            return Observed(install_error=str(installed.error)), None
        loader = TargetLoader(installed.environment, parts.paths, parts.apps, self._questions.django)
        return loader.observed, loader
