"""Decides which findings count: the rest are waived, or inherited from the target branch."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from wheelgate.globs import matches
from wheelgate.model import AppliedWaiver, ComparisonResult, Finding, Report, StaleWaiver
from wheelgate.policy.schema import Waiver
from wheelgate.policy.verdict import judged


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


def with_status(
    finding: Finding, project: str, waivers: Iterable[Waiver], inherited: Collection[str], today: date
) -> Finding:
    for waiver in waivers:
        if not is_expired(waiver, today) and covers(waiver, finding, project):
            applied = AppliedWaiver(reason=waiver.reason, expires=waiver.expires)
            return replace(finding, status="waived", waiver=applied)
    return replace(finding, status="inherited") if finding.fingerprint in inherited else finding


def is_stale(waiver: Waiver, results: Sequence[ComparisonResult], today: date) -> bool:
    """Expired or unused. A check that did not compare a waiver's project says nothing about its use."""
    compared = [each for each in results if each.baseline and _covers_project(waiver, each.candidate.name)]
    used = any(covers(waiver, finding, each.candidate.name) for each in compared for finding in each.findings)
    return is_expired(waiver, today) or (bool(compared) and not used)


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


def allow_by_label(report: Report, allowed: Callable[[ComparisonResult], Mapping[str, str]]) -> Report:
    """Waive whole rules and judge again. `allowed` gives, for a comparison, the reason for each rule id."""

    def relabelled(result: ComparisonResult) -> ComparisonResult:
        reasons = allowed(result)
        findings = [
            replace(
                finding, status="waived", waiver=AppliedWaiver(reason=reasons[finding.rule], origin="label")
            )
            if finding.status == "active" and finding.rule in reasons
            else finding
            for finding in result.findings
        ]
        return replace(result, findings=tuple(findings))

    return judged(replace(report, comparisons=tuple(map(relabelled, report.comparisons))))
