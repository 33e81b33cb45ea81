"""Runs the rules over a comparison and turns their violations into findings."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from wheelgate.checks.release.versions import version_change
from wheelgate.model import SEVERITIES, Finding, Level, ReleaseNote, Severity
from wheelgate.plaintext import encodable, shorten
from wheelgate.policy.levels import Decision, decide
from wheelgate.python.index.files import summary_questions
from wheelgate.python.parsing import compile_error
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, Rule, Violation, all_rules, note_sources, release_note_sources
from wheelgate.wheel.contents import Question, preparing

_MAX_TEXT = 4000


def run_rules(
    comparison: Comparison, levels: Mapping[str, Level], chosen: Sequence[Rule] = ()
) -> list[Finding]:
    """One finding per rule and subject, the most severe first. Without `chosen` rules, all of them run."""
    rules = chosen or list(all_rules().values())
    order = {each.id: position for position, each in enumerate(rules)}
    comparison.findings = []
    with preparing(comparison.new.cache, python_questions(comparison)):
        # A corrupt member is refused, whichever rules are on.
        comparison.new.wheel.hash_all(comparison.new.paths)
        for each in sorted(rules, key=lambda each: each.runs_last):
            comparison.findings += _findings_of(each, comparison, levels)
    return sorted(comparison.findings, key=lambda each: (SEVERITIES.index(each.severity), order[each.rule]))


def python_questions(comparison: Comparison) -> Iterator[Question]:
    """The summaries of both wheels. Compiling comes last, since it can go on beside the rules."""
    old, new = comparison.old, comparison.new
    if comparison.has_other_code and not (comparison.probed and comparison.probed.alone):
        yield from summary_questions(new)
        for each in (old, *comparison.dependents):
            yield from summary_questions(each)
        yield from (
            (new, path, compile_error, ()) for path in new.python_paths if path not in comparison.unchanged
        )


def notes_on(comparison: Comparison) -> list[Note]:
    return [each for source in note_sources() for each in source(comparison)]


def release_notes_on(comparison: Comparison) -> list[ReleaseNote]:
    found = (each for source in release_note_sources() for each in source(comparison))
    return [replace(each, text=_text(each.text)) for each in found]


def _findings_of(each: Rule, comparison: Comparison, levels: Mapping[str, Level]) -> list[Finding]:
    level = levels.get(each.id)
    if level == "off":
        return []
    findings: dict[str, Finding] = {}
    for violation in each.check(comparison):
        if not violation.path or each.despite_ignore or not comparison.new.is_ignored(violation.path):
            decision = decide(each, violation, comparison.settings.profile, version_change(comparison), level)
            finding = _finding(each, violation, decision, level)
            if behind := violation.caused_by:
                finding = replace(finding, cause=_shared_cause(comparison.findings, behind, finding.cause))
            findings.setdefault(violation.subject, finding)
    return list(findings.values())


def _shared_cause(findings: list[Finding], behind: Finding, cause: str) -> str:
    """That of the finding `behind` another. It is given `cause` if it has none."""
    position = next(n for n, each in enumerate(findings) if each.fingerprint == behind.fingerprint)
    findings[position] = replace(findings[position], cause=findings[position].cause or cause)
    return findings[position].cause


def _finding(each: Rule, violation: Violation, decision: Decision, level: Severity | None) -> Finding:
    identity = "\0".join([each.id, violation.subject, violation.change])
    return Finding(
        rule=each.id,
        severity=decision.severity,
        status="active",
        subject=_text(violation.subject),
        fingerprint=hashlib.sha256(encodable(identity).encode()).hexdigest()[:16],
        message=_text(violation.message),
        path=violation.path,
        line=violation.line,
        effect=_text(violation.effect or each.effect),
        fix=_text(violation.fix or each.fix),
        details=tuple(map(_text, violation.details)),
        cause=_text(violation.cause),
        exported=violation.audience == "exported" if violation.audience else None,
        deprecated=violation.deprecated,
        baseline_line=violation.baseline_line,
        bump=decision.bump,
        follows=violation.follows,
        why=decision.why,
        overruled=None if level == decision.severity else level,
    )


def _text(text: str) -> str:
    return encodable(shorten(text, _MAX_TEXT))
