"""Runs the rules over a comparison and turns their violations into findings."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Literal

from wheelgate.analysis.source import UnreadableError
from wheelgate.compare import Comparison
from wheelgate.cores import in_halves
from wheelgate.model import SEVERITIES, Finding, Severity
from wheelgate.plaintext import encodable, shorten
from wheelgate.rules.registry import Rule, Violation, all_rules, families, rules_of

Level = Literal["error", "warning", "notice", "off"]
Unreadable = dict[str, UnreadableError]

_MAX_TEXT = 4000
# It reports the files that the others could not read, so it goes last.
_NOT_ANALYSED = "not-analysed"
# The policy itself names the files that these look at, so `files.ignore` does not hide them.
_ABOVE_IGNORE = ("watched-changed", "bump-missing")
# About half of the work. The rules for imports and syntax share much of theirs, and are the other half.
_SECOND_CORE = ("api", "entry_points", "metadata", "modules", "schema")
# With less changed source than this, a fork costs more than it saves.
_FORK_BYTES = 300_000


def run_rules(comparison: Comparison, levels: Mapping[str, Level]) -> list[Finding]:
    """One finding per rule and subject, the most severe first."""
    old, new = comparison.old, comparison.new

    def run(half: Sequence[str]) -> tuple[list[Finding], Unreadable, Unreadable]:
        if half is _SECOND_CORE:
            new.wheel.hash_all(new.paths)  # A corrupt member is refused, whichever rules are on.
        own = (each for family in half for each in rules_of(family) if each.id != _NOT_ANALYSED)
        found = [finding for each in own for finding in _findings_of(each, comparison, levels)]
        return found, old.unreadable, new.unreadable

    halves = [[family for family in families() if family not in _SECOND_CORE], _SECOND_CORE]
    findings = []
    with in_halves(run, halves, worthwhile=_is_worth_forking(comparison)) as results:
        for found, unreadable_before, unreadable_now in results:
            rules = all_rules()  # The other half's are loaded while it is still at work.
            findings += found
            old.unreadable = unreadable_before | old.unreadable
            new.unreadable = unreadable_now | new.unreadable
    findings += _findings_of(rules[_NOT_ANALYSED], comparison, levels)
    order = {rule_id: position for position, rule_id in enumerate(rules)}
    return sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), order[finding.rule]))


def _is_worth_forking(comparison: Comparison) -> bool:
    sources = (path for path in comparison.changed if path.endswith(".py"))
    are_shareable = comparison.old.wheel.is_shareable and comparison.new.wheel.is_shareable
    return are_shareable and sum(map(comparison.new.size, sources)) > _FORK_BYTES


def _findings_of(each: Rule, comparison: Comparison, levels: Mapping[str, Level]) -> list[Finding]:
    level = levels.get(each.id, each.severity)
    if level == "off":
        return []
    findings: dict[str, Finding] = {}
    for violation in each.check(comparison):
        if not violation.path or each.id in _ABOVE_IGNORE or not comparison.new.is_ignored(violation.path):
            findings.setdefault(violation.subject, _finding(each, violation, level))
    return list(findings.values())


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
