"""One check: each candidate meets its baseline, the rules run, and the policy judges."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from wheelgate.analysis.contents import FactStore
from wheelgate.compare import Comparison
from wheelgate.gate.describe import change_summary, wheel_info
from wheelgate.model import ComparisonResult, FailOn, Report
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.schema import IfNoBaseline, Policy
from wheelgate.policy.verdict import judged
from wheelgate.policy.waivers import stale_waivers, with_status
from wheelgate.rules.runner import run_rules
from wheelgate.rules.watch import unmatched_watches
from wheelgate.sources.found import Choice, Found
from wheelgate.sources.resolver import Resolver, SourceOptions
from wheelgate.wheel.metadata import metadata_of

Observer = Callable[[Comparison], None]


@dataclass(frozen=True)
class Request:
    """What to check. A field that is set wins over the policy."""

    candidates: Sequence[str]
    baseline: str | None = None
    base: str | None = None
    fail_on: FailOn | None = None
    if_no_baseline: IfNoBaseline | None = None
    sources: SourceOptions = field(default_factory=SourceOptions)


def run_check(request: Request, policy_file: PolicyFile, observe: Observer | None = None) -> Report:
    """Raises WheelgateError if it cannot check. `observe` sees each comparison while its wheels are open."""
    policy = policy_file.policy
    checker = Checker(policy, observe)
    lacking_is_error = (request.if_no_baseline or policy.if_no_baseline) == "fail"
    results = []
    with Resolver(request.sources) as resolver:
        candidates = resolver.candidates(request.candidates)
        for candidate in candidates:
            choice = _choose_baseline(resolver, candidate, request.baseline or policy.baseline)
            if choice.found is None:
                results.append(_without_baseline(candidate, choice, lacking_is_error))
                continue
            base = resolver.base(candidate, request.base) if request.base else None
            results.append(checker.compare(candidate, choice, _release_of(candidate, candidates), base))
            for found in filter(None, (candidate, choice.found, base)):
                found.wheel.release()
    lacking = [
        f"{each.candidate.filename}: {each.baseline_reason}" for each in results if each.verdict == "error"
    ]
    remedy = "Name a baseline, or set if-no-baseline to pass for a first release."
    return judged(
        Report(
            verdict="pass",
            comparisons=tuple(results),
            error=f"no baseline for {lacking[0].rstrip('.')}. {remedy}" if lacking else None,
            fail_on=request.fail_on or policy.fail_on,
            policy=policy_file.path,
            stale_waivers=stale_waivers(policy.waivers, results, checker.today),
            notes=checker.notes,
        )
    )


class Checker:
    """Compares pairs of wheels under one policy, reusing what it learns about their files."""

    def __init__(self, policy: Policy, observe: Observer | None = None) -> None:
        self.today = datetime.now(UTC).date()
        self._policy = policy
        self._observe = observe
        self._store = FactStore()
        self._unmatched: list[set[str]] = []

    @property
    def notes(self) -> tuple[str, ...]:
        """A misspelled `watch` would otherwise pass in silence for ever."""
        unmatched = sorted(set.intersection(*self._unmatched)) if self._unmatched else []
        return tuple(f"The policy watches `{name}`, which is in none of the wheels." for name in unmatched)

    def compare(
        self, candidate: Found, choice: Choice, release: Sequence[str] = (), base: Found | None = None
    ) -> ComparisonResult:
        assert choice.found is not None
        old, policy = choice.found.wheel, self._policy
        comparison = Comparison(old, candidate.wheel, policy, self._store, choice.found.release, release)
        findings = run_rules(comparison, policy.rules)
        inherited = set()
        if base and findings:
            before = Comparison(old, base.wheel, policy, self._store, choice.found.release, base.release)
            inherited = {finding.fingerprint for finding in run_rules(before, policy.rules)}
        self._unmatched.append(unmatched_watches(comparison))
        if self._observe:
            self._observe(comparison)
        project = comparison.new.metadata.name
        in_parts = "; read in parts, each checked against its RECORD" if old.is_partial else ""
        return ComparisonResult(
            baseline=wheel_info(choice.found),
            candidate=wheel_info(candidate),
            findings=tuple(
                with_status(each, project, policy.waivers, inherited, self.today) for each in findings
            ),
            baseline_reason=choice.reason + in_parts,
            base=wheel_info(base) if base else None,
            changes=change_summary(comparison),
        )


def _choose_baseline(resolver: Resolver, candidate: Found, source: str | dict[str, str] | None) -> Choice:
    if isinstance(source, dict):
        return resolver.baseline(candidate, source.get(metadata_of(candidate.wheel).project), dedicated=True)
    return resolver.baseline(candidate, source)


def _release_of(candidate: Found, candidates: Sequence[Found]) -> list[str]:
    project = metadata_of(candidate.wheel).project
    return [each.wheel.filename for each in candidates if metadata_of(each.wheel).project == project]


def _without_baseline(candidate: Found, choice: Choice, is_error: bool) -> ComparisonResult:
    return ComparisonResult(
        baseline=None,
        candidate=wheel_info(candidate),
        findings=(),
        verdict="error" if is_error else "pass",
        baseline_reason=choice.reason,
    )
