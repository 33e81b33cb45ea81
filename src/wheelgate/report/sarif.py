"""The report as SARIF 2.1.0, in the subset that GitHub's code scanning reads."""

import inspect
import re
from urllib.parse import quote

from wheelgate import __version__
from wheelgate.model import Finding, Report
from wheelgate.plaintext import printable
from wheelgate.report import phrases, records
from wheelgate.report.grouping import SharedFinding, distinct_findings
from wheelgate.report.json import loggable_json
from wheelgate.report.records import Locate
from wheelgate.rules.registry import all_rules

# Code scanning refuses a run with more.
MAX_RESULTS = 25_000

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}


def render_sarif(report: Report, locate: Locate | None = None) -> str:
    """`locate` gives the repository's path for one in the wheel. Where it cannot, the wheel's is used."""
    findings = sorted(distinct_findings(report), key=lambda shared: shared.finding.status != "active")
    kept = findings[:MAX_RESULTS]
    rules = {shared.finding.rule: shared.finding for shared in kept}
    notes = phrases.remarks(report)
    if len(kept) < len(findings):
        notes.append(f"Only the first {len(kept):,} of {len(findings):,} findings are listed.")
    run: dict[str, object] = {
        "tool": {
            "driver": {"name": "wheelgate", "version": __version__, "rules": list(map(_rule, rules.values()))}
        },
        "invocations": [_invocation(report, notes)],
        "results": [
            _result(shared, report, list(rules).index(shared.finding.rule), locate) for shared in kept
        ],
        "properties": {"verdict": report.verdict},
    }
    return loggable_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _invocation(report: Report, notes: list[str]) -> dict[str, object]:
    notifications = [("error", report.error)] if report.error else []
    notifications += [("note", note) for note in notes]
    return {
        "executionSuccessful": report.verdict != "error",
        "exitCode": report.exit_code,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notifications
        ],
    }


def _rule(example: Finding) -> dict[str, object]:
    """A merged report may name a rule that this version lacks, and then only its finding describes it."""
    rule = all_rules().get(example.rule)
    manual = (rule and inspect.getdoc(rule.check)) or "A rule of another version of wheelgate."
    summary = manual.partition("\n")[0]
    help_text = f"{manual}\n\nFix: {rule.fix}" if rule else manual
    return {
        "id": example.rule,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": f"{summary} {rule.effect}" if rule else summary},
        "help": {"text": help_text, "markdown": help_text},
        "defaultConfiguration": {"level": _LEVELS[(rule or example).severity]},
    }


def _result(
    shared: SharedFinding, report: Report, rule_index: int, locate: Locate | None
) -> dict[str, object]:
    finding = shared.finding
    justification = printable(records.justification(finding))
    path, line = records.place(finding, locate)
    location = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line}}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        # Code scanning ignores suppressions, and would fail a check on a waived error.
        "level": "note" if justification else _LEVELS[finding.severity],
        "message": _message(*records.description(shared, report)),
        "locations": [{"physicalLocation": location}],
        # `upload-sarif` adds `primaryLocationLineHash` itself, and warns about any other value there.
        "partialFingerprints": {
            "wheelgate/v1": finding.fingerprint,
            "wheelgate/project/v1": records.identity(shared),
        },
        "suppressions": [{"kind": "external", "status": "accepted", "justification": justification}]
        if justification
        else [],
        "properties": {
            "project": shared.project,
            "subject": finding.subject,
            "severity": finding.severity,
            "status": finding.status,
            "cause": finding.cause,
        },
    }


def _message(*lines: str) -> dict[str, str]:
    """Even SARIF's plain text has markup: `[text](target)` is a link."""
    text = "\n".join(printable(line) for line in lines if line)
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text) if "](" in text else text}
