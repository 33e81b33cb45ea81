"""Compares pairs of open wheels under one policy."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wheelgate.checks.release.versions import version_change
from wheelgate.engine.describe import change_summary, wheel_info
from wheelgate.engine.runner import notes_on, python_questions, release_notes_on, run_rules
from wheelgate.model import ComparisonResult, Finding, ProbeSummary
from wheelgate.plaintext import encodable
from wheelgate.policy.levels import required_bump
from wheelgate.policy.schema import Policy
from wheelgate.policy.waivers import inherited_from, with_status
from wheelgate.report.release_notes import release_notes_from
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note
from wheelgate.settings import Settings
from wheelgate.sources.found import Found, Pair
from wheelgate.sources.resolver import SourceResolver
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache, preparing
from wheelgate.wheel.metadata import metadata_of

if TYPE_CHECKING:
    from wheelgate.probe_results import Probed

# The summaries of this many pairs are in memory at once.
_PAIRS_AHEAD = 25
_IN_PARTS = "; read in parts, each checked against its RECORD"

# Says what installing the wheels showed. The comparison is of the baseline with the candidate, or with the base.
Probe = Callable[[Pair, Comparison], "Probed"]


class Checker:
    """What it learns about a file serves every later pair."""

    def __init__(self, policy: Policy) -> None:
        self.today = datetime.now(UTC).date()
        self.probe: Probe | None = None
        self._policy = policy
        self._cache = FactCache()
        self._unpaired: list[Contents] = []
        self._dependents: list[Contents] = []
        self._unread: list[str] = []
        self._notes: list[list[Note]] = []
        self._siblings: dict[tuple[Wheel, Wheel], Comparison] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        given = dict.fromkeys(each for notes in self._notes for each in notes)
        kept = (
            each for each in given if not each.needs_every_pair or all(each in notes for notes in self._notes)
        )
        return tuple(map(encodable, [*self._unread, *(each.text for each in kept)]))

    def fetch_dependents(self, resolver: SourceResolver) -> None:
        """The policy's globs are about the candidate's files, so a dependent is read with the defaults."""
        is_off = self._policy.rules.get("dependent-broken") == "off"
        found, without_wheel = resolver.dependents(() if is_off else self._policy.dependents)
        self._dependents = [Contents(each.wheel, Settings(), self._cache) for each in found]
        self._unread = [f"The dependent `{each}` has no wheel, so it was not read." for each in without_wheel]

    def comparison_of(self, old: Found, new: Found) -> Comparison:
        comparison = Comparison(old.wheel, new.wheel, self._policy, self._cache, old.release, new.release)
        comparison.dependents = self._dependents
        return comparison

    def compare_all(
        self, pairs: Sequence[Pair], unpaired: Sequence[Found] = ()
    ) -> Iterator[ComparisonResult]:
        """The files of the next few pairs are read on the other cores while the rules look at one."""
        self._unpaired = [Contents(each.wheel, self._policy, self._cache) for each in unpaired]
        for start in range(0, len(pairs), _PAIRS_AHEAD):
            near = pairs[start : start + _PAIRS_AHEAD]
            comparisons = deque(self.comparison_of(pair.baseline, pair.candidate) for pair in near)
            questions = [] if self.probe else [*chain.from_iterable(map(python_questions, comparisons))]
            self._cache.keep_only({contents.digest(path) for contents, path, *_ in questions})
            with preparing(self._cache, questions):
                questions.clear()  # They would keep each comparison in memory to the end.
                for pair in near:
                    yield self._compare(pair, comparisons.popleft(), _siblings_of(pair, pairs))

    def _compare(self, pair: Pair, comparison: Comparison, siblings: Sequence[Pair]) -> ComparisonResult:
        """`siblings` are pairs of the other projects in the run, which this one may import."""
        comparison.siblings = [self._sibling(each.baseline, each.candidate) for each in siblings]
        comparison.unpaired = self._unpaired
        findings, probe = self._judge(pair, comparison)
        is_probe_alone = bool(probe and probe.alone)
        inherited = set()
        if pair.base and findings:
            before = self.comparison_of(pair.baseline, pair.base)
            before.siblings = [self._sibling(each.baseline, each.base) for each in siblings if each.base]
            before.unpaired = self._unpaired
            inherited = inherited_from(self._judge(pair, before)[0], findings)
        project = comparison.new.metadata.name
        waivers = self._policy.waivers
        findings = [with_status(each, project, waivers, inherited, self.today) for each in findings]
        if comparison.probed:
            from wheelgate.checks.probe.settling import one_for_each_fault

            findings = one_for_each_fault(findings, comparison.probed, inherited)
        is_library = comparison.settings.profile == "library"
        news = () if is_probe_alone else release_notes_from(findings, release_notes_on(comparison))
        result = ComparisonResult(
            baseline=wheel_info(pair.baseline),
            candidate=wheel_info(pair.candidate),
            findings=tuple(findings),
            baseline_reason=pair.reason + (_IN_PARTS if pair.baseline.wheel.is_partial else ""),
            base=wheel_info(pair.base) if pair.base else None,
            changes=change_summary(comparison),
            actual_bump=version_change(comparison).bump if is_library else None,
            release_notes=news,
            probe=probe,
        )
        notes = [] if is_probe_alone else notes_on(comparison)
        self._notes.append([*notes, *map(Note, probe.notes if probe else ())])
        comparison.new.baseline = None  # The next pair may take its index over, and with it this link.
        pair.release()
        return replace(result, required_bump=required_bump(result))

    def _judge(self, pair: Pair, comparison: Comparison) -> tuple[list[Finding], ProbeSummary | None]:
        if not self.probe:
            return run_rules(comparison, self._policy.rules), None
        from wheelgate.checks.probe.joining import rules_with, summary_of

        probed = comparison.probed = self.probe(pair, comparison)
        return run_rules(comparison, self._policy.rules, rules_with(probed)), summary_of(comparison, probed)

    def _sibling(self, old: Found, new: Found) -> Comparison:
        if (old.wheel, new.wheel) not in self._siblings:
            self._siblings[old.wheel, new.wheel] = self.comparison_of(old, new)
        return self._siblings[old.wheel, new.wheel]


def _siblings_of(pair: Pair, pairs: Sequence[Pair]) -> list[Pair]:
    """The first pair of each other project."""
    first = {metadata_of(each.candidate.wheel).project: each for each in reversed(pairs)}
    del first[metadata_of(pair.candidate.wheel).project]
    return list(reversed(first.values()))
