"""What the formats with one record per finding share: SARIF, GitLab's Code Quality and JUnit."""

import hashlib
from collections.abc import Callable

from wheelgate.model import Finding, Report
from wheelgate.plaintext import encodable
from wheelgate.report import phrases
from wheelgate.report.grouping import SharedFinding, advice_on
from wheelgate.wheel.archive import METADATA

# Gives the repository's path for one in the wheel, if it can.
Locate = Callable[[str], str | None]


def identity(shared: SharedFinding) -> str:
    """Two projects of one repository can make the same change, and each needs its own record."""
    key = f"{shared.project}\0{shared.finding.fingerprint}"
    return hashlib.sha256(encodable(key).encode()).hexdigest()[:16]


def place(finding: Finding, locate: Locate | None) -> tuple[str, int]:
    """A relative path and a line. The wheel's path stands in for a file that the repository lacks."""
    path = finding.path or METADATA
    # A line of METADATA is no line of the file that it was built from.
    line = None if path == METADATA else finding.line
    return encodable((locate and locate(path)) or path).lstrip("/"), max(line or 1, 1)


def justification(finding: Finding) -> str:
    """Why the finding does not count, if it does not."""
    if finding.status == "inherited":
        return "Inherited from the target branch."
    return (phrases.waived_line(finding) or "Waived.") if finding.status == "waived" else ""


def description(shared: SharedFinding, report: Report) -> list[str]:
    """All that there is to say about a finding, as lines."""
    finding = shared.finding
    labelled = {"Cause": finding.cause, **advice_on(shared)}
    lines = [phrases.statement(shared, report), justification(finding), *finding.details]
    return [*filter(None, lines), *(f"{label}: {text}" for label, text in labelled.items() if text)]
