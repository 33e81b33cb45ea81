"""One run through the steps, on a deployment of its own."""

from collections.abc import Collection, Iterator
from functools import cached_property

from wheelgate.checks.probe.wording import failure_in_words
from wheelgate.plaintext import quoted
from wheelgate.probe.upgrade.deployment import Deployment, TableState
from wheelgate.probe.upgrade.rows import Edge, fill
from wheelgate.probe.upgrade.steps import CommandSteps, StepResult
from wheelgate.probe_results import StepFailure, TableDrift


class SetUpError(Exception):
    """The baseline cannot make its database, for the reason given."""


class Play:
    """The baseline makes the database, tables that are not `spared` get rows, and `upgrader` migrates it."""

    def __init__(
        self,
        deployment: Deployment,
        baseline: CommandSteps,
        upgrader: CommandSteps,
        spared: Collection[str],
        without: Edge | None,
    ) -> None:
        self.deployment = deployment
        self._baseline = baseline
        if failure := (created := baseline.create(deployment)).failure:
            raise SetUpError(f"{quoted(failure.step)} fails: {failure_in_words(failure)}")
        self.generated = fill(deployment, created.choices, spared, without)
        self.before = deployment.state()
        self.upgraded = upgrader.upgrade(deployment)
        self.failure: StepFailure | None = self.upgraded.failure

    @cached_property
    def after(self) -> dict[str, TableState]:
        return self.deployment.state()

    @cached_property
    def used(self) -> StepResult:
        self.after  # noqa: B018 - The baseline may change it.
        return self._baseline.use(self.deployment)

    @property
    def changed(self) -> Iterator[str]:
        """In the form of `Rehearsal.changed`."""
        for table in sorted({*self.before, *self.after}):
            old, new = (each.get(table, TableState({}, 0, b"")) for each in (self.before, self.after))
            yield from [table] * ((old.parts, old.storage) != (new.parts, new.storage))
            yield from [f"{table}.*"] * (old.rows != new.rows)
            for name in _differing(old, new):
                yield f"{table}.({name.split('`')[1]})" if "`" in name else f"{table}.{name}"

    @property
    def rewritten(self) -> Iterator[str]:
        kept = (name for name in self.before if name in self.after)
        return (name for name in kept if self.before[name].storage != self.after[name].storage)

    def drifts_from(self, fresh: dict[str, TableState]) -> Iterator[TableDrift]:
        for table in sorted({*self.after, *fresh}):
            if table not in self.after or table not in fresh:
                yield TableDrift(
                    table, f"only {'a fresh install' if table in fresh else 'an upgrade'} has it", "fresh"
                )
                continue
            for name in _differing(self.after[table], fresh[table]):
                ours, theirs = self.after[table].parts.get(name), fresh[table].parts.get(name)
                part = name if "`" in name else f"the column `{name}`"
                if ours is None or theirs is None:
                    words = f"only {'a fresh install' if ours is None else 'an upgrade'} has {part}"
                else:
                    words = f"{part} is `{ours}`, and `{theirs}` in a fresh install"
                yield TableDrift(table, words, "fresh")


def _differing(one: TableState, other: TableState) -> list[str]:
    return [name for name in one.parts | other.parts if one.parts.get(name) != other.parts.get(name)]
