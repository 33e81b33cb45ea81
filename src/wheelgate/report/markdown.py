"""The report as Markdown: the pull request comment and the step summary."""

from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import indent
from typing import NamedTuple, get_args

from wheelgate.model import NoteSection, Report
from wheelgate.plaintext import count, shorten, some_of
from wheelgate.report import phrases, waiving
from wheelgate.report.grouping import (
    Item,
    RuleGroup,
    Sections,
    SharedFinding,
    blocking_findings,
    findings_in,
    sections_of,
)
from wheelgate.report.markup import code, inline
from wheelgate.report.release_notes import beyond_findings
from wheelgate.report.releases import MAX_AT_TOP, ComparedRelease, counted, releases_of, title_of
from wheelgate.rules.registry import all_rules

_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
# Errors of more rules would not fit on a screen, so they get a line for each rule, as warnings do.
_UNFOLDED_RULES = 3
_UNFOLDED_ITEMS = 9
# These lines outlast the details in a comment that must be shortened.
_KEPT_GISTS = 20
_UNFOLDED_PER_CAUSE = 3
_UNFOLDED_WAIVERS = 2
_UNFOLDED_NOTES, _UNFOLDED_NOTE_LENGTH = 6, 400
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
        releases = releases_of(report)
        headings = [self._heading(release) for release in releases]
        yield from headings if len(releases) <= MAX_AT_TOP else [self._text(counted(releases))]
        yield from self._findings(sections)
        yield from self._inactive(sections.waived, "waived")
        yield from self._inactive(sections.inherited, "inherited from the target branch")
        unused = [
            self._text(phrases.stale_line(each)) for each in report.stale_waivers if each.state == "unused"
        ]
        yield from self._folded(count(len(unused), "unused waiver"), self._list(unused))
        if len(releases) > MAX_AT_TOP:
            yield from self._folded("Versions and baselines", self._list(headings))

    def _heading(self, release: ComparedRelease) -> str:
        facts = (release.baseline, release.changes, release.bump * release.is_judged_by_version)
        title = self._text(title_of(release, self._report))
        return f"{title}<br><sub>{self._text(' '.join(filter(None, facts)))}</sub>"

    def _findings(self, sections: Sections) -> Iterator[str]:
        """What happened is unfolded, once and in order of harm. The details of all but a few errors are not."""
        report, leading = self._report, sections.leading
        if is_long := len(leading) > _UNFOLDED_RULES:
            yield from self._gists(leading)
        else:
            for group in leading:
                yield from self._group(group, _UNFOLDED_ITEMS // len(leading))
        yield from self._how_to_waive(blocking_findings(report))
        others = sections.warnings or ([] if leading else sections.notices)
        yield from ["**Not blocking:**"] * bool(leading and others) + self._gists(others)
        yield from self._notes()
        for groups in (leading if is_long else [], sections.warnings, sections.notices):
            yield from self._section(groups)

    def _notes(self) -> list[str]:
        expired = [phrases.stale_line(each) for each in self._report.stale_waivers if each.state == "expired"]
        notes = [*self._report.notes, *expired]
        shown = [note for note in notes if len(note) <= _UNFOLDED_NOTE_LENGTH][:_UNFOLDED_NOTES]
        rest = [self._text(note) for note in notes if note not in shown]
        summary = count(len(rest), "more note" if shown else "note")
        return [*(f"> {self._text(note)}" for note in shown), *self._folded(summary, self._list(rest))]

    def _gists(self, groups: list[RuleGroup]) -> list[str]:
        return self._list(
            [
                f"**{phrases.tally([group])}, {code(shorten(group.first.rule, 60))}:** "
                + self._text(phrases.gist(group, self._report))
                for group in groups
            ],
            least=_KEPT_GISTS,
        )

    def _section(self, groups: list[RuleGroup]) -> list[str]:
        # A summary is HTML, so only our own rules are named there.
        rules = [group.first.rule for group in groups if group.first.rule in all_rules()]
        summary = phrases.tally(groups) + (f": {some_of(rules, 4)}" if rules else "")
        return self._folded(summary, [block for group in groups for block in self._group(group)])

    def _group(self, group: RuleGroup, unfolded: int | None = None) -> Iterator[str]:
        size = phrases.group_size(group)
        rule = code(shorten(group.first.rule, 60))
        yield f"#### {group.first.severity.capitalize()}: {rule}{size and f' ({size})'}"
        shown = group.shown[:unfolded]
        rest = group.shown[len(shown) :]
        yield from self._items(shown, group)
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
        if advice := waiving.fix_first(blocking):
            yield f"**{advice}**"
        if not (findings := waiving.waivable(self._report, blocking)):
            return
        rules = dict.fromkeys(shared.finding.rule for shared in findings)
        labels = some_of([code(f"wheelgate:allow:{shorten(rule, 60)}") for rule in rules])
        label = f"Label this pull request {labels}, " * self._label_hint
        command = f"{'run' if label else 'Run'} `wheelgate waive --reason TEXT`"
        pasted = waiving.snippets(self._report, findings[: self._limits.items])
        blocks = [
            block
            for each in pasted
            for block in (
                f"{code(shorten(each.path, 200))}:",
                "\n".join([f"```{each.language}", *each.lines, "```"]),
            )
        ]
        if len(findings) <= min(self._limits.items, _UNFOLDED_WAIVERS):
            yield from (f"**Intended?** {label}{command}, or add to {blocks[0]}", *blocks[1:])
        else:
            shown = f"{self._limits.items:,} of " * (len(findings) > self._limits.items)
            yield f"**Intended?** {label and f'{label}or '}{command}."
            yield from self._folded(f"Or paste {shown}{len(findings):,} waivers", blocks)

    def _inactive(self, groups: list[RuleGroup], title: str) -> list[str]:
        items = [(item, group) for group in groups for item in group.items]
        lines = [
            f"{code(shorten(group.first.rule, 60))}: {self._item(item, group)}"
            for item, group in items[: self._limits.items]
        ]
        total = len(findings_in(item for item, _ in items))
        return self._folded(f"{total:,} {title}", self._list(lines, len(items)))

    def release_notes(self) -> list[str]:
        """The start of each section, without what a finding says. Platform wheels repeat each other's notes."""
        projects = {result.candidate.name for result in self._report.comparisons}
        sections: dict[str, dict[str, None]] = {name: {} for name in get_args(NoteSection)}
        for result in self._report.comparisons:
            project = f"`{result.candidate.name}`: " if len(projects) > 1 else ""
            for note in beyond_findings(result):
                sections[note.section][project + note.text] = None
        blocks = []
        for name, notes in sections.items():
            if shown := [self._text(text) for text in islice(notes, _RELEASE_NOTES_PER_SECTION)]:
                blocks += [f"**{name.capitalize()}**", *self._list(shown, len(notes))]
        counts = ", ".join(f"{len(notes):,} {name}" for name, notes in sections.items() if notes)
        return self._folded(
            f"More for the release notes: {counts}",
            blocks and [*blocks, "`wheelgate notes` writes the whole draft."],
        )

    def _text(self, text: str) -> str:
        return inline(shorten(text, self._limits.characters))

    def _list(self, items: Sequence[str], total: int | None = None, least: int = 0) -> list[str]:
        shown = list(items[: max(self._limits.items, least)])
        if left_out := (len(items) if total is None else total) - len(shown):
            shown.append(f"… and {left_out:,} more")
        return ["\n".join(f"- {item}" for item in shown)] if shown else []

    @staticmethod
    def _folded(summary: str, blocks: list[str]) -> list[str]:
        return [f"<details><summary>{summary}</summary>", *blocks, "</details>"] if blocks else []
