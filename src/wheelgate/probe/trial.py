"""Tries the candidate in one environment, and then the baseline wherever that tells something."""

from collections.abc import Callable
from functools import cache

from wheelgate.checks.probe.questions import Questions
from wheelgate.probe.environment import Environment
from wheelgate.probe.installing import Installed
from wheelgate.probe_results import Observed


class TrialRun:
    """`install_old` is only called if the baseline is needed."""

    def __init__(self, questions: Questions, new: Installed, install_old: Callable[[], Installed]) -> None:
        self._questions = questions
        self._installed = new
        self._install_old = install_old
        self._baseline = cache(self._prepare_baseline)
        self._confirmed: set[str] = set()
        self.old, self.new = Observed(), _observed(new)

    def run(self, *, compares_names: bool, runs_commands: bool) -> None:
        if self.new.install_error:
            self._baseline()
            return
        questions, environment = self._questions, self._installed.environment
        listed = questions.listed if compares_names else ()
        environment.load(questions.targets, questions.new_paths, self.new, listed)
        # On a busy machine, a first import can use its time up in compiling.
        if self._try_again(
            [name for name, each in self.new.targets.items() if each and each.kind == "Timeout"]
        ):
            unreached = [each for each in questions.targets if each not in self.new.targets]
            environment.load(unreached, questions.new_paths, self.new, listed)
        self._ask_about_failures()
        if self._try_again([each for each in self.new.targets if not self.old.targets.get(each)]):
            environment.load_one_by_one(questions.targets, questions.new_paths, self.new, listed)
            self._ask_about_failures()
        if compares_names:
            self._compare_names()
        for command in questions.commands if runs_commands else ():
            self.new.commands[command] = environment.run_command(command) and environment.run_command(command)
            if self.new.commands[command] and (baseline := self._baseline()):
                self.old.commands[command] = baseline.run_command(command)

    def _ask_about_failures(self) -> None:
        counterparts = self._questions.counterparts
        failed = filter(self.new.failure_of, dict.fromkeys([*self.new.targets, *self._questions.targets]))
        self._ask_baseline([counterparts[each] for each in failed if each in counterparts])

    def _try_again(self, targets: list[str]) -> bool:
        """A cause must show a second time, in a new interpreter. Returns whether one did not."""
        cleared = False
        for target in targets:
            if (failure := self.new.targets[target]) and failure.cause not in self._confirmed:
                again = self._installed.environment.load_again(target, self._questions.new_paths)
                self.new.targets[target] = again
                self._confirmed |= {again.cause} if again else set()
                cleared |= not again
        return cleared

    def _compare_names(self) -> None:
        questions = self._questions
        if self.new.names and (baseline := self._baseline()):
            baseline.load(list(self.new.names), questions.old_paths, self.old, self.new.names)
        unlisted = [
            f"{module}:{name}"
            for module, names in self.old.names.items()
            for name in sorted(set(names) - set(self.new.names[module]))
        ]
        doubted = [each for each in (*questions.suspects, *unlisted) if each not in self.new.targets]
        answers = Observed()
        self._installed.environment.load(doubted, questions.new_paths, answers)
        self.new.answers = {each: answers.targets[each] for each in doubted if each in answers.targets}
        self._ask_baseline([each for each, failure in self.new.answers.items() if failure])

    def _ask_baseline(self, targets: list[str]) -> None:
        targets = [each for each in targets if each not in self.old.targets]
        if targets and (baseline := self._baseline()):
            baseline.load(targets, self._questions.old_paths, self.old)

    def _prepare_baseline(self) -> Environment | None:
        installed = self._install_old()
        self.old = _observed(installed)
        return None if installed.error else installed.environment


def _observed(installed: Installed) -> Observed:
    if installed.error:
        return Observed(install_error=str(installed.error))
    return Observed(versions=installed.environment.versions)
