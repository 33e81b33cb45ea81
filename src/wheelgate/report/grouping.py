"""Arranges a report's findings for reading: each one once, and related ones together."""

from collections.abc import Iterable
from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.model import SEVERITIES, Finding, Report, WheelInfo
from wheelgate.policy.verdict import blocks


class SharedFinding(NamedTuple):
    """A finding and the candidates that show it."""

    finding: Finding
    wheels: tuple[WheelInfo, ...]
    blocking: bool


class Sections(NamedTuple):
    """`leading` holds the active errors and whatever else blocks."""

    leading: list[SharedFinding]
    warnings: list[SharedFinding]
    notices: list[SharedFinding]
    waived: list[SharedFinding]
    inherited: list[SharedFinding]


def distinct_findings(report: Report) -> list[SharedFinding]:
    """A finding that several wheels of one project share comes once. The most severe come first."""
    seen: dict[tuple[object, ...], tuple[Finding, dict[WheelInfo, None], bool]] = {}
    for result in report.comparisons:
        project = canonicalize_name(result.candidate.name)
        for finding in result.findings:
            blocking = blocks(finding, result.fail_on or report.fail_on)
            identity = (finding.rule, finding.subject, finding.fingerprint, finding.status, finding.severity)
            seen.setdefault((project, blocking, *identity), (finding, {}, blocking))[1][result.candidate] = (
                None
            )
    shared = [SharedFinding(finding, tuple(wheels), blocking) for finding, wheels, blocking in seen.values()]
    return sorted(shared, key=lambda each: SEVERITIES.index(each.finding.severity))


def sections_of(report: Report) -> Sections:
    sections = Sections([], [], [], [], [])
    for shared in distinct_findings(report):
        finding = shared.finding
        if finding.status != "active":
            (sections.waived if finding.status == "waived" else sections.inherited).append(shared)
        elif shared.blocking or finding.severity == "error":
            sections.leading.append(shared)
        else:
            (sections.warnings if finding.severity == "warning" else sections.notices).append(shared)
    return sections


def by_rule(findings: Iterable[SharedFinding]) -> list[list[SharedFinding]]:
    groups: dict[tuple[str, str], list[SharedFinding]] = {}
    for shared in findings:
        groups.setdefault((shared.finding.rule, shared.finding.severity), []).append(shared)
    return list(groups.values())
