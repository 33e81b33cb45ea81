"""A draft of release notes: the changes that users meet, whatever the policy makes of them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import get_args

from wheelgate.model import ComparisonResult, Finding, NoteSection, ReleaseNote, Report
from wheelgate.plaintext import some_of
from wheelgate.report.markup import code, inline

# The rules whose findings are changes. The others report faults, which are mended and not announced.
_PLACES: dict[str, tuple[NoteSection, str]] = {
    "module-removed": ("removed", "API"),
    "export-removed": ("removed", "API"),
    "name-removed": ("removed", "API"),
    "signature-changed": ("changed", "API"),
    "base-removed": ("changed", "API"),
    "type-changed": ("changed", "API"),
    "default-changed": ("changed", "API"),
    "entry-point-removed": ("removed", "Commands"),
    "command-changed": ("changed", "Commands"),
    "route-changed": ("changed", "Routes"),
    "protobuf-changed": ("changed", "Protobuf"),
    "file-removed": ("removed", "Files"),
    "extra-removed": ("removed", "Requirements"),
    "migration-added": ("added", "Migrations"),
    "migration-destructive": ("changed", "Migrations"),
    "migration-removed": ("removed", "Migrations"),
    "schema-changed": ("changed", "Migrations"),
    "python-support-dropped": ("removed", "Pythons"),
    "python-drop-undeclared": ("removed", "Pythons"),
    "platform-dropped": ("removed", "Platforms"),
    "license-changed": ("changed", "Licence"),
}
_UNEXPORTED = "API that is not exported"
_MAX_NAMED = 30


def release_notes_from(findings: Iterable[Finding], others: Iterable[ReleaseNote]) -> tuple[ReleaseNote, ...]:
    """In the order of the draft, each once."""
    alike: dict[tuple[NoteSection, str, str], list[Finding]] = {}
    for each in (finding for finding in findings if finding.rule in _PLACES):
        section, area = _PLACES[each.rule]
        area = _UNEXPORTED if each.exported is False else area
        alike.setdefault((section, area, each.cause or each.fingerprint), []).append(each)
    notes = (ReleaseNote(section=key[0], area=key[1], text=_line(found)) for key, found in alike.items())
    return _in_order([*notes, *others])


def beyond_findings(result: ComparisonResult) -> list[ReleaseNote]:
    """The notes that say what no finding does."""
    reported = set(release_notes_from(result.findings, ()))
    changed = [each.message for each in result.findings if each.rule.startswith("dependency-")]
    return [
        note
        for note in result.release_notes
        if note not in reported and not any(note.text.removesuffix(".") in each for each in changed)
    ]


def render_release_notes(report: Report) -> str:
    """The wheels of one release share a draft."""
    releases: dict[tuple[str, str], list[ComparisonResult]] = {}
    for result in report.comparisons:
        releases.setdefault((result.candidate.name, result.candidate.version), []).append(result)
    return "\n".join(line for results in releases.values() for line in _draft(results))


def _draft(results: list[ComparisonResult]) -> Iterator[str]:
    candidate = results[0].candidate
    yield f"# {inline(candidate.name)} {inline(candidate.version)}\n"
    baseline = next((each.baseline for each in results if each.baseline), None)
    if baseline is None:
        yield "There is no earlier release to compare with.\n"
        return
    notes = _in_order(note for each in results for note in each.release_notes)
    opening = "Changes" if notes else "Nothing in the interface has changed"
    yield f"{opening} since {code(baseline.version)}.\n"
    for section, in_section in groupby(notes, key=lambda each: each.section):
        yield f"## {section.capitalize()}\n"
        for area, in_area in groupby(in_section, key=lambda each: each.area):
            yield f"### {area}\n"
            yield "".join(f"- {inline(each.text)}\n" for each in in_area)


def _line(findings: list[Finding]) -> str:
    """A lone finding's message says more than a cause that was worded for many."""
    first = findings[0]
    if len(findings) > 1:
        unnamed = [f"`{each.subject}`" for each in findings if f"`{each.subject}`" not in first.cause]
        return f"{first.cause} That concerns {some_of(unnamed, _MAX_NAMED)}." if unnamed else first.cause
    # A message about a call gives only the function's last name.
    is_unnamed = first.exported is not None and first.subject not in first.message
    return f"`{first.subject}`: {first.message}" if is_unnamed else first.message


def _in_order(notes: Iterable[ReleaseNote]) -> tuple[ReleaseNote, ...]:
    sections = get_args(NoteSection)
    return tuple(sorted(dict.fromkeys(notes), key=lambda each: (sections.index(each.section), each.area)))
