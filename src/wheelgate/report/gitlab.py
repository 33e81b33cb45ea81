"""The report as a GitLab Code Quality artifact."""

from wheelgate.model import Report
from wheelgate.plaintext import printable
from wheelgate.report import records
from wheelgate.report.grouping import SharedFinding, distinct_findings
from wheelgate.report.json import loggable_json
from wheelgate.wheel.archive import METADATA

_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}


def render_gitlab(report: Report, locate: records.Locate | None = None) -> str:
    findings = sorted(distinct_findings(report), key=lambda shared: shared.finding.status != "active")
    issues = [_finding_issue(shared, report, locate) for shared in findings]
    if report.error:
        # The format has no status, and an empty list would read as a pass.
        path = (locate and locate(METADATA)) or METADATA
        text = f"wheelgate could not check: {report.error}"
        issues.insert(0, _issue("could-not-check", "blocker", text, "wheelgate-could-not-check", (path, 1)))
    return loggable_json(issues)


def _finding_issue(shared: SharedFinding, report: Report, locate: records.Locate | None) -> dict[str, object]:
    finding = shared.finding
    # Nor has it suppressions.
    severity = _SEVERITIES[finding.severity] if finding.status == "active" else "info"
    text = " ".join(records.description(shared, report))
    return _issue(finding.rule, severity, text, records.identity(shared), records.place(finding, locate))


def _issue(rule: str, severity: str, text: str, identity: str, place: tuple[str, int]) -> dict[str, object]:
    return {
        "type": "issue",
        "check_name": rule,
        "description": printable(text),
        "categories": ["Compatibility"],
        "severity": severity,
        "fingerprint": identity,
        "location": {"path": place[0], "lines": {"begin": place[1]}},
    }
