"""One check: each candidate meets its baseline, the rules run, and the policy judges."""

from collections.abc import Callable, Sequence

from msgspec import Struct, field

from wheelgate.compare import Comparison
from wheelgate.gate.checker import Checker, Pair
from wheelgate.gate.describe import wheel_info
from wheelgate.model import ComparisonResult, FailOn, Report
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.policy.verdict import judged
from wheelgate.policy.waivers import stale_waivers
from wheelgate.sources.found import Choice, Found
from wheelgate.sources.resolver import Resolver, SourceOptions
from wheelgate.wheel.metadata import metadata_of

Observer = Callable[[Comparison], None]


class Request(Struct, frozen=True):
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
    checker = Checker(policy)
    lacking_is_error = (request.if_no_baseline or policy.if_no_baseline) == "fail"
    with Resolver(request.sources) as resolver:
        candidates = resolver.candidates(request.candidates)
        choices = [
            _choose_baseline(resolver, each, request.baseline or policy.baseline) for each in candidates
        ]
        pairs = [
            Pair(
                choice.found,
                candidate._replace(release=_release_of(candidate, candidates)),
                choice.reason,
                resolver.base(candidate, request.base) if request.base else None,
            )
            for candidate, choice in zip(candidates, choices, strict=True)
            if choice.found
        ]
        with checker.comparing(pairs) as compared:
            results = [
                next(compared) if choice.found else _without_baseline(candidate, choice, lacking_is_error)
                for candidate, choice in zip(candidates, choices, strict=True)
            ]
        if observe:
            for pair in pairs:
                observe(checker.comparison_of(pair.baseline, pair.candidate))
                pair.release()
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


def _choose_baseline(resolver: Resolver, candidate: Found, source: str | dict[str, str] | None) -> Choice:
    if isinstance(source, dict):
        return resolver.baseline(candidate, source.get(metadata_of(candidate.wheel).project), dedicated=True)
    return resolver.baseline(candidate, source)


def _release_of(candidate: Found, candidates: Sequence[Found]) -> tuple[str, ...]:
    project = metadata_of(candidate.wheel).project
    return tuple(each.wheel.filename for each in candidates if metadata_of(each.wheel).project == project)


def _without_baseline(candidate: Found, choice: Choice, is_error: bool) -> ComparisonResult:
    return ComparisonResult(
        baseline=None,
        candidate=wheel_info(candidate),
        findings=(),
        verdict="error" if is_error else "pass",
        baseline_reason=choice.reason,
    )
