"""A draft of release notes: the changes that users meet, whatever the policy makes of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import get_args

from wheelgate.model import ComparisonResult, Finding, NoteSection, ReleaseNote, Report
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


def release_notes_from(findings: Iterable[Finding], others: Iterable[ReleaseNote]) -> tuple[ReleaseNote, ...]:
    """In the order of the draft, each once. API that is merely not private is left out."""
    changes = [each for each in findings if each.rule in _PLACES and each.exported is not False]
    causes = Counter(each.cause for each in changes)
    notes = []
    for each in changes:
        section, area = _PLACES[each.rule]
        # A lone finding's message says more than a cause that was worded for many.
        text = each.cause if each.cause and causes[each.cause] > 1 else _sentence(each, area)
        notes.append(ReleaseNote(section=section, area=area, text=text))
    return _in_order([*notes, *others])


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


def _sentence(finding: Finding, area: str) -> str:
    """A message about a call gives only the function's last name."""
    is_unnamed = area == "API" and finding.subject not in finding.message
    return f"`{finding.subject}`: {finding.message}" if is_unnamed else finding.message


def _in_order(notes: Iterable[ReleaseNote]) -> tuple[ReleaseNote, ...]:
    sections = get_args(NoteSection)
    return tuple(sorted(dict.fromkeys(notes), key=lambda each: (sections.index(each.section), each.area)))
