"""One check: each candidate meets its baseline, the rules run, and the policy judges."""

from collections.abc import Callable, Sequence

from msgspec import Struct, field

from wheelgate.engine.checker import Checker, Probe
from wheelgate.engine.describe import wheel_info
from wheelgate.errors import SourceError
from wheelgate.model import ComparisonResult, FailOn, Report
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.policy.verdict import judged
from wheelgate.policy.waivers import stale_waivers
from wheelgate.report.masking import without_secrets
from wheelgate.report.not_run import noting_what_was_not_run
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import Profile
from wheelgate.sources.baseline import later_series_note, reused_version_note
from wheelgate.sources.found import BaselineChoice, Found, Pair
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver
from wheelgate.sources.sdist import split_sdists
from wheelgate.wheel.metadata import metadata_of

Observer = Callable[[Comparison], None]
ProbeStarter = Callable[[Sequence[Found], Sequence[Pair]], Probe]

DEFAULT_CANDIDATE = "dist/*.whl"


class Request(Struct, frozen=True):
    """What to check. A field that is set wins over the policy."""

    candidates: Sequence[str]
    baseline: str | None = None
    base: str | None = None
    fail_on: FailOn | None = None
    if_no_baseline: IfNoBaseline | None = None
    profile: Profile | None = None
    sources: SourceOptions = field(default_factory=SourceOptions)
    probe_reports: Sequence[str] = ()
    reads_dependents: bool = True


def run_check(
    request: Request,
    policy_file: PolicyFile,
    observe: Observer | None = None,
    start_probe: ProbeStarter | None = None,
) -> Report:
    """Raises WheelgateError if it cannot check. `observe` sees each comparison while its wheels are open."""
    policy = policy_file.under(request.profile)
    checker = Checker(policy)
    lacking_is_error = (request.if_no_baseline or policy.if_no_baseline) == "fail"
    wheels, sdists = split_sdists(request.candidates, request.sources.built)
    if sdists and not wheels:
        raise SourceError(
            f"{sdists[0]} is an sdist, not a wheel; build a wheel, or run `wheelgate probe` on it"
        )
    with SourceResolver(request.sources, policy.profile) as resolver:
        candidates = resolver.candidates(wheels)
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
        notes = [later_series_note(pair.baseline.wheel, pair.candidate.wheel) for pair in pairs]
        if start_probe:
            checker.probe = start_probe(candidates, pairs)
        elif request.probe_reports:
            from wheelgate.probe.saved import SavedProbes

            checker.probe = SavedProbes(request.probe_reports, sdists, candidates, pairs)
        else:
            notes += [f"`{each.name}` is an sdist, which only `wheelgate probe` checks." for each in sdists]
        if pairs and request.reads_dependents:
            checker.fetch_dependents(resolver)
        unpaired = [each for each, choice in zip(candidates, choices, strict=True) if not choice.found]
        if start_probe and not lacking_is_error:
            notes += [f"`{each.wheel.filename}` has no baseline, so it was not probed." for each in unpaired]
        compared = checker.compare_all(pairs, unpaired)
        results = [
            next(compared) if choice.found else _without_baseline(candidate, choice, lacking_is_error)
            for candidate, choice in zip(candidates, choices, strict=True)
        ]
        notes += [
            reused_version_note(choice.found, result, policy.profile)
            for choice, result in zip(choices, results, strict=True)
            if choice.found
        ]
        if observe:
            for pair in pairs:
                observe(checker.comparison_of(pair.baseline, pair.candidate))
                pair.release()
    lacking = [
        f"{each.candidate.filename}: {each.baseline_reason}" for each in results if each.verdict == "error"
    ]
    remedy = "Name a baseline, or set if-no-baseline to pass for a first release."
    report = judged(
        Report(
            verdict="pass",
            comparisons=tuple(results),
            error=f"no baseline for {lacking[0].rstrip('.')}. {remedy}" if lacking else None,
            fail_on=request.fail_on or policy.fail_on,
            policy=policy_file.path,
            waiver_folder=policy_file.folder,
            stale_waivers=stale_waivers(policy.waivers, results, checker.today),
            notes=(*dict.fromkeys(filter(None, notes)), *checker.notes),
        )
    )
    return without_secrets(noting_what_was_not_run(report))


def _choose_baseline(
    resolver: SourceResolver, candidate: Found, source: str | dict[str, str] | None
) -> BaselineChoice:
    if isinstance(source, dict):
        return resolver.baseline(candidate, source.get(metadata_of(candidate.wheel).project), dedicated=True)
    return resolver.baseline(candidate, source)


def _release_of(candidate: Found, candidates: Sequence[Found]) -> tuple[str, ...]:
    project = metadata_of(candidate.wheel).project
    return tuple(each.wheel.filename for each in candidates if metadata_of(each.wheel).project == project)


def _without_baseline(candidate: Found, choice: BaselineChoice, is_error: bool) -> ComparisonResult:
    return ComparisonResult(
        baseline=None,
        candidate=wheel_info(candidate),
        findings=(),
        verdict="error" if is_error else "pass",
        baseline_reason=choice.reason,
    )
