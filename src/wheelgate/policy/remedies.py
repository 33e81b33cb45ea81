"""Which of the findings that block are to be fixed, and which may be waived."""

from collections.abc import Iterable

from wheelgate.model import Finding, Report
from wheelgate.policy.verdict import causes_of

# An error of these rules is a certain failure to install or import, which nobody intends.
DEFECTS = frozenset(
    {
        "import-missing",
        "import-cycle",
        "name-undefined",
        "entry-point-broken",
        "syntax-too-new",
        "feature-too-new",
        "source-invalid",
        "binary-mismatch",
        "library-missing",
        "install-failed",
        "import-failed",
    }
)


def is_defect(finding: Finding) -> bool:
    return finding.severity == "error" and finding.rule in DEFECTS


def to_waive(findings: Iterable[Finding], report: Report) -> list[Finding]:
    """One that follows from others is cleared by waiving those, and their waivers outlast a change of version."""
    found = (
        each
        for finding in findings
        for each in (causes_of(finding, report.findings) if finding.follows else [finding])
    )
    return list({each.fingerprint: each for each in found}.values())
