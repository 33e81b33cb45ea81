"""Compares pairs of open wheels under one policy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from wheelgate.analysis.contents import FactStore
from wheelgate.compare import Comparison
from wheelgate.cores import in_halves
from wheelgate.gate.describe import change_summary, wheel_info
from wheelgate.model import ComparisonResult
from wheelgate.policy.schema import Policy
from wheelgate.policy.waivers import with_status
from wheelgate.rules.runner import run_rules
from wheelgate.rules.watch import unmatched_watches
from wheelgate.sources.found import Found
from wheelgate.wheel.archive import Wheel

_IN_PARTS = "; read in parts, each checked against its RECORD"


class Pair(NamedTuple):
    """`reason` says why this baseline. `base` is the candidate as the target branch builds it."""

    baseline: Found
    candidate: Found
    reason: str
    base: Found | None = None

    @property
    def wheels(self) -> list[Wheel]:
        return [found.wheel for found in (self.baseline, self.candidate, self.base) if found]

    def release(self) -> None:
        for wheel in self.wheels:
            wheel.release()


class Checker:
    """What it learns about a file serves every later pair."""

    def __init__(self, policy: Policy) -> None:
        self.today = datetime.now(UTC).date()
        self._policy = policy
        self._store = FactStore()
        self._unmatched: list[set[str]] = []

    @property
    def notes(self) -> tuple[str, ...]:
        """A misspelled `watch` would otherwise pass in silence for ever."""
        unmatched = sorted(set.intersection(*self._unmatched)) if self._unmatched else []
        return tuple(f"The policy watches `{name}`, which is in none of the wheels." for name in unmatched)

    @contextmanager
    def comparing(self, pairs: Sequence[Pair]) -> Iterator[Iterator[ComparisonResult]]:
        """Gives the results in order, as they come."""

        def noted(outcome: tuple[ComparisonResult, set[str]]) -> ComparisonResult:
            self._unmatched.append(outcome[1])
            return outcome[0]

        are_shareable = all(wheel.is_shareable for pair in pairs for wheel in pair.wheels)
        with in_halves(self._compare, pairs, worthwhile=are_shareable) as outcomes:
            yield map(noted, outcomes)

    def comparison_of(self, old: Found, new: Found) -> Comparison:
        return Comparison(old.wheel, new.wheel, self._policy, self._store, old.release, new.release)

    def _compare(self, pair: Pair) -> tuple[ComparisonResult, set[str]]:
        policy, comparison = self._policy, self.comparison_of(pair.baseline, pair.candidate)
        findings = run_rules(comparison, policy.rules)
        inherited = set()
        if pair.base and findings:
            before = self.comparison_of(pair.baseline, pair.base)
            inherited = {finding.fingerprint for finding in run_rules(before, policy.rules)}
        project = comparison.new.metadata.name
        result = ComparisonResult(
            baseline=wheel_info(pair.baseline),
            candidate=wheel_info(pair.candidate),
            findings=tuple(
                with_status(each, project, policy.waivers, inherited, self.today) for each in findings
            ),
            baseline_reason=pair.reason + (_IN_PARTS if pair.baseline.wheel.is_partial else ""),
            base=wheel_info(pair.base) if pair.base else None,
            changes=change_summary(comparison),
        )
        unmatched = unmatched_watches(comparison)
        pair.release()
        return result, unmatched
