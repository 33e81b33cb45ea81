"""Decides which findings count: the rest are waived, or inherited from the target branch."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from wheelgate.globs import matches
from wheelgate.model import SEVERITIES, AppliedWaiver, ComparisonResult, Finding, Report, StaleWaiver
from wheelgate.policy.schema import Waiver
from wheelgate.policy.verdict import judged
from wheelgate.rules.registry import all_rules


def covers(waiver: Waiver, finding: Finding, project: str) -> bool:
    """Whether the waiver is about this finding, expired or not."""
    return (
        (waiver.fingerprint is None or waiver.fingerprint.lower() == finding.fingerprint)
        and matches(finding.rule, waiver.rule)
        and _covers_subject(waiver.subject, finding)
        and _covers_project(waiver, project)
    )


def _covers_project(waiver: Waiver, project: str) -> bool:
    return waiver.project is None or matches(canonicalize_name(project), canonicalize_name(waiver.project))


def _covers_subject(pattern: str, finding: Finding) -> bool:
    if (
        pattern == "*"
        or matches(finding.subject, pattern)
        or matches(finding.subject, pattern.replace("\\", "/"))
    ):
        return True
    # These subjects are normalised names, which people write as `PyYAML` or `typing_extensions`.
    named = finding.rule.startswith(("dependency-", "extra-", "metadata-", "size-"))
    return named and matches(finding.subject, canonicalize_name(pattern))


def is_expired(waiver: Waiver, today: date) -> bool:
    return waiver.expires is not None and waiver.expires < today


def inherited_from(base: Iterable[Finding], findings: Iterable[Finding]) -> set[str]:
    """The fingerprints that the target branch shows too. One that its larger version excused is not inherited."""
    ranks = {each.fingerprint: SEVERITIES.index(each.severity) for each in base}
    return {
        each.fingerprint
        for each in findings
        if ranks.get(each.fingerprint, len(SEVERITIES)) <= SEVERITIES.index(each.severity)
    }


def with_status(
    finding: Finding, project: str, waivers: Iterable[Waiver], inherited: Collection[str], today: date
) -> Finding:
    for waiver in waivers:
        if not is_expired(waiver, today) and covers(waiver, finding, project):
            applied = AppliedWaiver(reason=waiver.reason, expires=waiver.expires)
            return replace(finding, status="waived", waiver=applied)
    return replace(finding, status="inherited") if finding.fingerprint in inherited else finding


def is_stale(waiver: Waiver, results: Sequence[ComparisonResult], today: date) -> bool:
    """Expired or unused. A waiver for a project that was not compared does not count as unused."""
    compared = [each for each in results if each.baseline and _covers_project(waiver, each.candidate.name)]
    of_probe = [each.needs_probe for each in all_rules().values() if matches(each.id, waiver.rule)]
    compared = [each for each in compared if _ran_its_rules(of_probe, each)]
    used = any(covers(waiver, finding, each.candidate.name) for each in compared for finding in each.findings)
    return is_expired(waiver, today) or (bool(compared) and not used)


def is_released(waiver: Waiver, against_stable: Sequence[ComparisonResult], today: date) -> bool:
    """Whether the release gate has no more use for it. Nothing is released in a project with no stable release."""
    is_early = any(
        not each.baseline and _covers_project(waiver, each.candidate.name) for each in against_stable
    )
    return is_expired(waiver, today) or (not is_early and is_stale(waiver, against_stable, today))


def _ran_its_rules(of_probe: list[bool], result: ComparisonResult) -> bool:
    """A check without a probe cannot tell whether a probe needs the waiver, nor the other way round."""
    if result.probe is None:
        return not (of_probe and all(of_probe))
    return not result.probe.alone or all(of_probe)


def stale_waivers(
    waivers: Iterable[Waiver], results: Sequence[ComparisonResult], today: date
) -> tuple[StaleWaiver, ...]:
    return tuple(
        StaleWaiver(
            state="expired" if is_expired(waiver, today) else "unused",
            rule=waiver.rule,
            subject=waiver.subject,
            project=waiver.project,
            fingerprint=waiver.fingerprint,
            expires=waiver.expires,
        )
        for waiver in waivers
        if is_stale(waiver, results, today)
    )


def allow_by_label(report: Report, reason_for: Callable[[ComparisonResult, Finding], str | None]) -> Report:
    """Waive each active finding for which there is a reason, and judge again."""

    def relabelled(result: ComparisonResult) -> ComparisonResult:
        findings = [
            replace(finding, status="waived", waiver=AppliedWaiver(reason=reason, origin="label"))
            if finding.status == "active" and (reason := reason_for(result, finding))
            else finding
            for finding in result.findings
        ]
        return replace(result, findings=tuple(findings))

    return judged(replace(report, comparisons=tuple(map(relabelled, report.comparisons))))
