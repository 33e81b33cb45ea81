"""The report as Markdown: the pull request comment and the step summary."""

from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import indent
from typing import NamedTuple, get_args

from wheelgate.model import NoteSection, Report
from wheelgate.plaintext import count, shorten, some_of
from wheelgate.report import phrases
from wheelgate.report.grouping import (
    Item,
    RuleGroup,
    SharedFinding,
    blocking_findings,
    findings_in,
    overview_of,
    sections_of,
)
from wheelgate.report.markup import code, inline
from wheelgate.rules.registry import all_rules

_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_UNFOLDED_FINDINGS = 8
_UNFOLDED_PER_CAUSE = 3
_UNFOLDED_WAIVERS = 2
_RELEASE_NOTES_PER_SECTION = 8


class _Limits(NamedTuple):
    """The most items in any one list, and characters in any one text."""

    items: int
    characters: int


_LIMITS = [
    _Limits(*each)
    for each in ((2000, 4000), (300, 1500), (100, 800), (40, 600), (12, 400), (4, 300), (1, 200))
]


def render_markdown(
    report: Report,
    *,
    limit: int = 60_000,
    run_url: str | None = None,
    label_hint: bool = False,
    title: str | None = None,
) -> str:
    """At most `limit` bytes. Lists are shortened until it fits, and say how much they leave out."""
    name = f"wheelgate ({inline(shorten(title, 80))})" if title else "wheelgate"
    heading = f"### {_ICONS[report.verdict]} {name} {phrases.headline(report)}"
    footer = [f"[Full report and diff]({run_url})"] if run_url else []
    for limits in _LIMITS:
        body = _Body(report, limits, label_hint)
        blocks = [heading, *body.blocks()]
        # Release notes take only the room that the findings leave.
        for notes in (body.release_notes(), []):
            text = "\n\n".join([*blocks, *notes, *footer]) + "\n"
            if len(text.encode()) <= limit:
                return text
    return "\n\n".join([heading, "The findings are too long to show here.", *footer]) + "\n"


def _indented(blocks: list[str]) -> str:
    """Blocks as part of a list's item."""
    return indent("\n\n".join(blocks), "  ")


class _Body:
    def __init__(self, report: Report, limits: _Limits, label_hint: bool) -> None:
        self._report = report
        self._limits = limits
        self._label_hint = label_hint

    def blocks(self) -> Iterator[str]:
        report, sections = self._report, sections_of(self._report)
        if report.error:
            yield f"{self._text(report.error)}\n\nThis is not a pass: the wheel has not been cleared."
        pairings = phrases.pairings(report)
        lines = [f"{self._text(each.versions)}<br><sub>{self._text(each.why)}</sub>" for each in pairings]
        yield from lines if len(lines) <= 3 else self._folded(f"{len(lines)} comparisons", self._list(lines))
        expired = [phrases.stale_line(each) for each in report.stale_waivers if each.state == "expired"]
        yield from (f"> {self._text(note)}" for note in [*report.notes, *expired][: self._limits.items + 3])
        yield from self._list([self._overview_line(group) for group in overview_of(report)])
        for group in sections.leading:
            yield from self._group(group, _UNFOLDED_FINDINGS)
        yield from self._how_to_waive(blocking_findings(report))
        yield from self._section(sections.warnings)
        yield from self._section(sections.notices)
        yield from self._inactive(sections.waived, "waived")
        yield from self._inactive(sections.inherited, "inherited from the target branch")
        unused = [
            self._text(phrases.stale_line(each)) for each in report.stale_waivers if each.state == "unused"
        ]
        yield from self._folded(count(len(unused), "unused waiver"), self._list(unused))
        yield from self._changes()

    def _overview_line(self, group: RuleGroup) -> str:
        number = len(findings_in(group.items))
        counted = (
            count(number, group.label) if group.first.status == "active" else f"{number:,} {group.label}"
        )
        gist = self._text(phrases.gist(group, self._report))
        return f"**{code(shorten(group.first.rule, 60))}, {counted}:** {gist}"

    def _section(self, groups: list[RuleGroup]) -> list[str]:
        """Its count is of what it holds, which a shared cause can make differ from the headline's."""
        findings = [shared.finding for group in groups for shared in findings_in(group.items)]
        # A summary is HTML, so only our own rules are named there.
        rules = [group.first.rule for group in groups if group.first.rule in all_rules()]
        summary = (
            phrases.tally(findings)
            + phrases.listed_above(groups, self._report)
            + (f": {some_of(rules, 4)}" if rules else "")
        )
        return self._folded(summary, [block for group in groups for block in self._group(group)])

    def _group(self, group: RuleGroup, unfolded: int | None = None) -> Iterator[str]:
        size = phrases.group_size(group)
        rule = code(shorten(group.first.rule, 60))
        yield f"#### {group.first.severity.capitalize()}: {rule}{size and f' ({size})'}"
        if unfolded is None or min(len(group.shown), self._limits.items) <= unfolded:
            yield from self._items(group.shown, group)
        else:
            rest = group.shown[unfolded:]
            yield from self._items(group.shown[:unfolded], group)
            yield from self._folded(f"{len(findings_in(rest)):,} more", self._items(rest, group))
        yield from self._folded(phrases.unexported_line(group), self._items(group.folded, group))
        if advice := self._advice(group.advice):
            yield "<br>".join(advice)

    def _items(self, items: list[Item], group: RuleGroup) -> list[str]:
        shown, left_out = items[: self._limits.items], findings_in(items[self._limits.items :])
        return self._list([self._item(item, group) for item in shown], len(shown) + len(left_out))

    def _item(self, item: Item, group: RuleGroup) -> str:
        findings = [self._finding(shared, group) for shared in item.findings[: self._limits.items]]
        if not item.cause:
            return findings[0]
        blocks = self._list(findings, len(item.findings))
        if len(item.findings) > _UNFOLDED_PER_CAUSE:
            blocks = self._folded(count(len(item.findings), "finding"), blocks)
        return f"{self._text(item.cause)}\n{_indented(blocks)}"

    def _finding(self, shared: SharedFinding, group: RuleGroup) -> str:
        finding = shared.finding
        rule = phrases.other_rule(finding, group)
        line = self._text(phrases.statement(shared, self._report)) + (rule and f" ({self._text(rule)})")
        if where := phrases.location(finding):
            line += f" <sub>{code(shorten(where, self._limits.characters))}</sub>"
        remarks = [self._text(phrases.waived_line(finding)), *self._advice(group.advice_for(shared))]
        details = self._list([self._text(detail) for detail in finding.details[:12]], len(finding.details))
        return "\n".join(filter(None, ["<br>".join(filter(None, [line, *remarks])), _indented(details)]))

    def _advice(self, advice: dict[str, str]) -> list[str]:
        return [f"**{name}:** {self._text(text)}" for name, text in advice.items()]

    def _how_to_waive(self, blocking: list[SharedFinding]) -> Iterator[str]:
        if advice := phrases.fix_first(blocking):
            yield f"**{advice}**"
        if not (findings := phrases.waivable(self._report, blocking)):
            return
        policy = code(shorten(phrases.policy_name(self._report), 200))
        labels = [
            code(f"wheelgate:allow:{shorten(rule, 60)}") for rule in dict.fromkeys(f.rule for f in findings)
        ]
        label = f"Label this pull request {some_of(labels)}, or add" if self._label_hint else "Add"
        yield f"**Intended?** {label} to {policy}:"
        language, lines = phrases.waiver_snippet(self._report, findings[: self._limits.items])
        blocks = ["\n".join([f"```{language}", *lines, "```"])]
        if len(findings) > self._limits.items:
            blocks.append(f"`wheelgate waive` writes all {len(findings):,}.")
        yield from blocks if len(findings) <= _UNFOLDED_WAIVERS else self._folded("Waivers to paste", blocks)

    def _inactive(self, groups: list[RuleGroup], title: str) -> list[str]:
        items = [(item, group) for group in groups for item in group.items]
        lines = [
            f"{code(shorten(group.first.rule, 60))}: {self._item(item, group)}"
            for item, group in items[: self._limits.items]
        ]
        total = len(findings_in(item for item, _ in items))
        return self._folded(f"{total:,} {title}", self._list(lines, len(items)))

    def release_notes(self) -> list[str]:
        """The start of each section. Platform wheels repeat each other's notes."""
        projects = {result.candidate.name for result in self._report.comparisons}
        sections: dict[str, dict[str, None]] = {name: {} for name in get_args(NoteSection)}
        for result in self._report.comparisons:
            project = f"`{result.candidate.name}`: " if len(projects) > 1 else ""
            for note in result.release_notes:
                sections[note.section][project + note.text] = None
        blocks = []
        for name, notes in sections.items():
            if shown := [self._text(text) for text in islice(notes, _RELEASE_NOTES_PER_SECTION)]:
                blocks += [f"**{name.capitalize()}**", *self._list(shown, len(notes))]
        counts = ", ".join(f"{len(notes):,} {name}" for name, notes in sections.items() if notes)
        return self._folded(
            f"Release notes: {counts}", blocks and [*blocks, "`wheelgate notes` writes the whole draft."]
        )

    def _changes(self) -> Iterator[str]:
        compared = [each for each in self._report.comparisons if each.changes and each.baseline]
        requirements = dict.fromkeys(
            line for each in compared if each.changes for line in each.changes.requirements
        )
        listed = self._list([self._text(line) for line in requirements]) or ["No requirement changed."]
        if len(compared) == 1:
            yield from self._folded(phrases.changes_line(compared[0]), listed)
        elif compared:
            wheels = [
                self._text(f"`{each.candidate.filename}`: {phrases.changes_line(each)}") for each in compared
            ]
            yield from self._folded("Changes", [*self._list(wheels), "**Requirements**", *listed])

    def _text(self, text: str) -> str:
        return inline(shorten(text, self._limits.characters))

    def _list(self, items: Sequence[str], total: int | None = None) -> list[str]:
        shown = list(items[: self._limits.items])
        if left_out := (len(items) if total is None else total) - len(shown):
            shown.append(f"… and {left_out:,} more")
        return ["\n".join(f"- {item}" for item in shown)] if shown else []

    @staticmethod
    def _folded(summary: str, blocks: list[str]) -> list[str]:
        return [f"<details><summary>{summary}</summary>", *blocks, "</details>"] if blocks else []
