"""The report as SARIF 2.1.0, in the subset that GitHub's code scanning reads."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable
from urllib.parse import quote

from packaging.utils import canonicalize_name

from wheelgate import __version__
from wheelgate.model import Finding, Report
from wheelgate.plaintext import encodable, printable
from wheelgate.report import phrases
from wheelgate.report.grouping import SharedFinding, distinct_findings
from wheelgate.rules.registry import all_rules
from wheelgate.wheel.archive import METADATA

Locate = Callable[[str], str | None]

# Code scanning refuses a run with more.
MAX_RESULTS = 25_000

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}


def render_sarif(report: Report, locate: Locate | None = None) -> str:
    """`locate` gives the repository's path for one in the wheel. Where it cannot, the wheel's is used."""
    findings = sorted(distinct_findings(report), key=lambda shared: shared.finding.status != "active")
    kept = findings[:MAX_RESULTS]
    rules = {shared.finding.rule: shared.finding for shared in kept}
    notes = [*report.notes, *map(phrases.stale_line, report.stale_waivers)]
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
    log = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
    return log.replace("##[", r"##\u005b") + "\n"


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
    project = canonicalize_name(shared.wheels[0].name)
    # Two projects of one repository can make the same change, and each needs its own alert.
    identity = hashlib.sha256(encodable(f"{project}\0{finding.fingerprint}").encode()).hexdigest()[:16]
    advice = [f"{name}: {text}" for name, text in (("Effect", finding.effect), ("Fix", finding.fix)) if text]
    excuse = _excuse(finding)
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        # Code scanning ignores suppressions, and would fail a check on a waived error.
        "level": "note" if excuse else _LEVELS[finding.severity],
        "message": _message(phrases.statement(shared, report), excuse, *finding.details, *advice),
        "locations": [{"physicalLocation": _location(finding, locate)}],
        "partialFingerprints": {"primaryLocationLineHash": identity, "wheelgate/v1": finding.fingerprint},
        "suppressions": [{"kind": "external", "status": "accepted", "justification": excuse}]
        if excuse
        else [],
        "properties": {
            "project": project,
            "subject": finding.subject,
            "severity": finding.severity,
            "status": finding.status,
        },
    }


def _excuse(finding: Finding) -> str:
    if finding.status == "inherited":
        return "Inherited from the target branch."
    return printable(phrases.waived_line(finding) or "Waived.") if finding.status == "waived" else ""


def _location(finding: Finding, locate: Locate | None) -> dict[str, object]:
    path = finding.path or METADATA
    # A line of METADATA is no line of the file that it was built from.
    line = None if path == METADATA else finding.line
    place = (locate and locate(path)) or path
    return {
        "artifactLocation": {"uri": quote(encodable(place).lstrip("/"))},
        "region": {"startLine": max(line or 1, 1)},
    }


def _message(*lines: str) -> dict[str, str]:
    """Even SARIF's plain text has markup: `[text](target)` is a link."""
    text = "\n".join(printable(line) for line in lines if line)
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text) if "](" in text else text}
