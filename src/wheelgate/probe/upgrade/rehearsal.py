"""Plays one upgrade as often as it takes to tell the candidate's faults from the baseline's and the rows'."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Literal

from msgspec.structs import replace

from wheelgate.checks.probe.wording import failure_in_words
from wheelgate.errors import PolicyError
from wheelgate.model import Rehearsal
from wheelgate.plaintext import quoted
from wheelgate.probe.upgrade.blame import Blame
from wheelgate.probe.upgrade.deployment import Deployment, TableState
from wheelgate.probe.upgrade.django_steps import DjangoSteps
from wheelgate.probe.upgrade.play import Play
from wheelgate.probe.upgrade.rows import Edge
from wheelgate.probe.upgrade.steps import CommandSteps, StepResult
from wheelgate.probe_results import FailedOn, Rehearsed, StepFailure, TableDrift

# Finding one table takes about five plays. After these, no table gets rows.
_TABLES_SOUGHT = 2


class RehearsalRun:
    """`notes` tell of what could not be tried."""

    def __init__(
        self, deploy: Callable[[], Deployment], old: CommandSteps, new: CommandSteps, blame: Blame
    ) -> None:
        self.notes: list[str] = []
        self._deploy = deploy
        self._old = old
        self._new = new
        self._blame = blame
        self._plays: dict[tuple[CommandSteps, frozenset[str], Edge | None], Play] = {}
        self._start_fresh = cache(self._install)
        # The tables that get no generated rows.
        self._spared: list[str] = []
        self._failed: list[tuple[StepFailure, FailedOn]] = []

    def run(self, digest: str, version: str) -> Rehearsed | None:
        """Of the baseline. None if it fails at the upgrade's step itself. Raises SetUpError."""
        play = self._play_past_generated_values()
        if play.failure and play.failure.is_like(self._play(self._old).failure):
            if play.failure.is_missing:
                raise PolicyError(
                    f"`probe.upgrade.after` has `{play.failure.step}`, which neither wheel installs"
                )
            self.notes.append(
                f"The upgrade was not rehearsed, since {quoted(play.failure.step)} fails with the baseline too: "
                f"{failure_in_words(play.failure)}."
            )
            return None
        summary = Rehearsal(
            database=play.deployment.database,
            baseline=digest,
            version=version,
            filled=tuple(sorted(name for name, each in play.before.items() if each.rows)),
            empty=tuple(sorted(name for name, each in play.before.items() if not each.rows)),
            upgrade="failed",
        )
        if play.failure:
            self._failed.append(
                (self._with_doubt(play.failure), "rows" if self._takes_rows(play) else "left")
            )
            return Rehearsed(summary=summary, failed_upgrades=self._failed, drifts=[], failed_uses=[])
        upgrade: Literal["passed", "doubtful"] = "doubtful" if self._failed else "passed"
        if isinstance(self._new, DjangoSteps):  # Commands may clash if they run side by side.
            self._start_fresh(self._new)
        used, broken, subtracted = self._use()
        drifts = self._drifts(play)
        if play.generated and not broken and not all(each.is_table for each in subtracted):
            used, broken, subtracted = self._use(play.before)  # The command may choke on generated rows.
        commands = [each for each in subtracted if not each.is_table]
        self.notes += [
            f"{quoted(each.step)} fails without the upgrade too, so it shows nothing: {failure_in_words(each)}."
            for each in commands
        ]
        summary = replace(
            summary,
            upgrade=upgrade,
            previous="broken" if broken else "works" if used.has_run and not commands else "untried",
            untried=(*used.untried, *(each.step for each in subtracted if each.is_table)),
            applied=tuple(play.upgraded.applied),
            changed=tuple(play.changed),
            rewritten=tuple(play.rewritten),
            drifted=tuple(dict.fromkeys(each.table for each in drifts)),
        )
        return Rehearsed(summary=summary, failed_upgrades=self._failed, drifts=drifts, failed_uses=broken)

    def _play(self, upgrader: CommandSteps, spared: Iterable[str] = (), without: Edge | None = None) -> Play:
        key = upgrader, frozenset([*self._spared, *spared]), without
        if key not in self._plays:
            self._plays[key] = Play(self._deploy(), self._old, upgrader, key[1], without)
        return self._plays[key]

    def _play_past_generated_values(self) -> Play:
        """A table whose generated values stop the upgrade is left empty, so that they hide nothing."""
        while (play := self._play(self._new)).failure and self._takes_rows(play):
            failure = play.failure
            is_the_baselines = failure.is_like(self._play(self._old).failure)
            if not is_the_baselines and self._is_certain(failure):
                break
            is_last = len(self._spared) >= _TABLES_SOUGHT
            tables = list(play.before) if is_last else [self._table_that_causes(failure, play)]
            if not is_the_baselines:
                named = "the tables that it reads" if is_last else quoted(tables[0])
                doubt = (
                    "Generated values are not what the application writes, so real rows may pass. "
                    f"Seed {named} in `probe.upgrade.before`."
                )
                self._failed.append((replace(failure, doubt=failure.doubt or doubt), "rows"))
            self._spared += tables
        return play

    def _takes_rows(self, play: Play) -> bool:
        """Whether its failure does not show without generated rows."""
        assert play.failure
        return bool(play.generated) and not play.failure.is_like(self._play(self._new, play.before).failure)

    def _is_certain(self, failure: StepFailure) -> bool:
        return not failure.doubt and self._blame.is_certain(
            failure, lambda edge: self._play(self._new, without=edge).failure
        )

    def _table_that_causes(self, failure: StepFailure, play: Play) -> str:
        """Tables are filled in one order, so it is the last of the fewest with which the failure shows."""
        tables = play.generated

        def shows(last: int) -> bool:
            return failure.is_like(self._play(self._new, tables[last + 1 :]).failure)

        return tables[bisect_left(range(len(tables) - 1), True, key=shows)]

    def _with_doubt(self, failure: StepFailure) -> StepFailure:
        doubt = failure.doubt or self._blame.doubt_about_surroundings(failure)
        if not doubt and not failure.migration:
            control = self._play(self._old).failure
            if control and not control.is_missing and isinstance(self._fresh(self._new), StepFailure):
                doubt = "It also fails on a fresh install, and in another way with the baseline."
        return replace(failure, doubt=doubt)

    def _use(self, spared: Iterable[str] = ()) -> tuple[StepResult, list[StepFailure], list[StepFailure]]:
        """What the baseline made of the upgraded database, with its new failures and those that it always had."""
        used = self._play(self._new, spared).used
        known = self._play(self._old, spared).used.failures if used.failures else []
        old = [each for each in used.failures if any(map(each.is_like, known))]
        return used, [each for each in used.failures if each not in old], old

    def _drifts(self, play: Play) -> list[TableDrift]:
        found, known = play.upgraded.drifts, list[TableDrift]()
        if cause := play.upgraded.uncompared:
            self.notes.append(f"The models were not compared with the migrated schema: {quoted(cause)}.")
        if found:
            known += self._play(self._old).upgraded.drifts
        fresh = self._fresh(self._new)
        if isinstance(fresh, StepFailure):
            self._fresh_install_failed(fresh)
        elif unlike := list(play.drifts_from(fresh)):
            found, earlier = [*found, *unlike], self._fresh(self._old)
            known += [] if isinstance(earlier, StepFailure) else self._play(self._old).drifts_from(earlier)
        # A model may have moved to another file.
        subtracted = {each._replace(path="") for each in known}
        return [each for each in found if each._replace(path="") not in subtracted]

    def _fresh_install_failed(self, failure: StepFailure) -> None:
        """The commands in `before` were written for the baseline, so the candidate need not pass them."""
        if isinstance(self._new, DjangoSteps):
            self._failed.append((self._with_doubt(failure), "fresh"))
        else:
            self.notes.append(
                f"The upgrade was not compared with a fresh install, where {quoted(failure.step)} fails: "
                f"{failure_in_words(failure)}."
            )

    def _install(self, steps: CommandSteps) -> tuple[Deployment, Future[StepResult]]:
        deployment, pool = self._deploy(), ThreadPoolExecutor(1)
        installing = pool.submit(steps.install, deployment)
        pool.shutdown(wait=False)  # On Ctrl-C, closing the workspace ends it.
        return deployment, installing

    def _fresh(self, steps: CommandSteps) -> dict[str, TableState] | StepFailure:
        deployment, installing = self._start_fresh(steps)
        return installing.result().failure or deployment.state()
