"""Runs the rules over a comparison and turns their violations into findings."""

import hashlib
from collections.abc import Mapping
from typing import Literal

from wheelgate.compare import Comparison
from wheelgate.model import SEVERITIES, Finding, Severity
from wheelgate.plaintext import encodable, shorten
from wheelgate.rules.registry import Rule, Violation, all_rules

Level = Literal["error", "warning", "notice", "off"]

_MAX_TEXT = 4000
# It reports the files that the others could not read, so it goes last.
_NOT_ANALYSED = "not-analysed"
# The policy itself names the files that these look at, so `files.ignore` does not hide them.
_ABOVE_IGNORE = ("watched-changed", "bump-missing")


def run_rules(comparison: Comparison, levels: Mapping[str, Level]) -> list[Finding]:
    """One finding per rule and subject, the most severe first."""
    findings: dict[tuple[str, str], Finding] = {}
    for each in sorted(all_rules().values(), key=lambda each: each.id == _NOT_ANALYSED):
        level = levels.get(each.id, each.severity)
        if level == "off":
            continue
        for violation in each.check(comparison):
            if violation.path and each.id not in _ABOVE_IGNORE and comparison.new.is_ignored(violation.path):
                continue
            findings.setdefault((each.id, violation.subject), _finding(each, violation, level))
    return sorted(findings.values(), key=lambda finding: SEVERITIES.index(finding.severity))


def _finding(each: Rule, violation: Violation, severity: Severity) -> Finding:
    identity = "\0".join([each.id, violation.subject, violation.change])
    return Finding(
        rule=each.id,
        severity="warning" if violation.uncertain and severity == "error" else severity,
        status="active",
        subject=_text(violation.subject),
        fingerprint=hashlib.sha256(encodable(identity).encode()).hexdigest()[:16],
        message=_text(violation.message),
        path=violation.path,
        line=violation.line,
        effect=_text(violation.effect or each.effect),
        fix=_text(violation.fix or each.fix),
        details=tuple(map(_text, violation.details)),
    )


def _text(text: str) -> str:
    return encodable(shorten(text, _MAX_TEXT))
