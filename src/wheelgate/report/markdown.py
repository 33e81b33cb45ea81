"""The report as Markdown: the pull request comment and the step summary."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wheelgate.model import Report
from wheelgate.plaintext import count, shorten, some_of
from wheelgate.report import phrases
from wheelgate.report.grouping import SharedFinding, by_rule, sections_of
from wheelgate.report.markup import code, inline
from wheelgate.rules.registry import all_rules

_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_UNFOLDED_FINDINGS = 8
_UNFOLDED_WAIVERS = 2


class _Room(NamedTuple):
    """The most items in any one list, and characters in any one text."""

    items: int
    characters: int


_ROOMS = [
    _Room(*each) for each in ((2000, 4000), (300, 1500), (100, 800), (40, 600), (12, 400), (4, 300), (1, 200))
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
    for room in _ROOMS:
        text = "\n\n".join([heading, *_Body(report, room, label_hint).blocks(), *footer]) + "\n"
        if len(text.encode()) <= limit:
            return text
    return "\n\n".join([heading, "The findings are too long to show here.", *footer]) + "\n"


class _Body:
    def __init__(self, report: Report, room: _Room, label_hint: bool) -> None:
        self._report = report
        self._room = room
        self._label_hint = label_hint

    def blocks(self) -> Iterator[str]:
        report, sections = self._report, sections_of(self._report)
        if report.error:
            yield f"{self._text(report.error)}\n\nThis is not a pass: the wheel has not been cleared."
        pairings = phrases.pairings(report)
        lines = [f"{self._text(each.versions)}<br><sub>{self._text(each.why)}</sub>" for each in pairings]
        yield from lines if len(lines) <= 3 else self._folded(f"{len(lines)} comparisons", self._list(lines))
        expired = [phrases.stale_line(each) for each in report.stale_waivers if each.state == "expired"]
        yield from (f"> {self._text(note)}" for note in [*report.notes, *expired][: self._room.items + 3])
        for group in by_rule(sections.leading):
            yield from self._group(group, _UNFOLDED_FINDINGS)
        yield from self._how_to_waive([shared for shared in sections.leading if shared.blocking])
        for noun, findings in (("warning", sections.warnings), ("notice", sections.notices)):
            groups = [block for group in by_rule(findings) for block in self._group(group, len(group))]
            # A summary is HTML, so only our own rules are named there.
            rules = [shared.finding.rule for shared in findings if shared.finding.rule in all_rules()]
            named = f": {some_of(list(dict.fromkeys(rules)), 4)}" if rules else ""
            yield from self._folded(count(len(findings), noun) + named, groups)
        yield from self._folded(f"{len(sections.waived):,} waived", self._set_aside(sections.waived))
        inherited = f"{len(sections.inherited):,} inherited from the target branch"
        yield from self._folded(inherited, self._set_aside(sections.inherited))
        unused = [
            self._text(phrases.stale_line(each)) for each in report.stale_waivers if each.state == "unused"
        ]
        yield from self._folded(count(len(unused), "unused waiver"), self._list(unused))
        yield from self._changes()

    def _group(self, group: list[SharedFinding], unfolded: int) -> Iterator[str]:
        """One rule's findings. An effect or a fix that they all share is said once."""
        first = group[0].finding
        shared = [
            field for field in ("effect", "fix") if len({getattr(each.finding, field) for each in group}) == 1
        ]
        own = [field for field in ("effect", "fix") if field not in shared]
        items = [self._item(each, own) for each in group[: self._room.items]]
        number = f" ({len(group):,})" if len(group) > 1 else ""
        yield f"#### {first.severity.capitalize()}: {code(shorten(first.rule, 60))}{number}"
        if len(group) <= unfolded or len(items) <= unfolded:
            yield from self._list(items, len(group))
        else:
            yield from self._list(items[:unfolded])
            rest = len(group) - unfolded
            yield from self._folded(f"{rest:,} more", self._list(items[unfolded:], rest))
        if advice := self._advice(group[0], shared):
            yield "<br>".join(advice)

    def _item(self, shared: SharedFinding, advice_fields: list[str]) -> str:
        finding = shared.finding
        line = self._text(phrases.statement(shared, self._report))
        if where := phrases.location(finding):
            line += f" <sub>{code(shorten(where, self._room.characters))}</sub>"
        details = self._list([self._text(detail) for detail in finding.details[:12]], len(finding.details))
        nested = [f"  {each}" for block in details for each in block.split("\n")]
        return "\n".join(["<br>".join([line, *self._advice(shared, advice_fields)]), *nested])

    def _advice(self, shared: SharedFinding, fields: list[str]) -> list[str]:
        texts = {field: getattr(shared.finding, field) for field in fields}
        return [f"**{field.capitalize()}:** {self._text(text)}" for field, text in texts.items() if text]

    def _how_to_waive(self, blocking: list[SharedFinding]) -> Iterator[str]:
        if not blocking:
            return
        findings = [shared.finding for shared in blocking]
        policy = code(shorten(phrases.policy_name(self._report), 200))
        labels = [
            code(f"wheelgate:allow:{shorten(rule, 60)}") for rule in dict.fromkeys(f.rule for f in findings)
        ]
        label = f"Label this pull request {some_of(labels)}, or add" if self._label_hint else "Add"
        yield f"**Intended?** {label} to {policy}:"
        language, lines = phrases.waiver_snippet(self._report, findings[: self._room.items])
        blocks = ["\n".join([f"```{language}", *lines, "```"])]
        if len(findings) > self._room.items:
            blocks.append(f"`wheelgate waive` writes all {len(findings):,}.")
        yield from blocks if len(findings) <= _UNFOLDED_WAIVERS else self._folded("Waivers to paste", blocks)

    def _set_aside(self, findings: list[SharedFinding]) -> list[str]:
        items = []
        for shared in findings[: self._room.items]:
            rule = code(shorten(shared.finding.rule, 60))
            line = f"{rule}: {self._text(phrases.statement(shared, self._report))}"
            items.append("<br>".join(filter(None, [line, self._text(phrases.waived_line(shared.finding))])))
        return self._list(items, len(findings))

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
        return inline(shorten(text, self._room.characters))

    def _list(self, items: Sequence[str], total: int | None = None) -> list[str]:
        shown = list(items[: self._room.items])
        if left_out := (len(items) if total is None else total) - len(shown):
            shown.append(f"… and {left_out:,} more")
        return ["\n".join(f"- {item}" for item in shown)] if shown else []

    @staticmethod
    def _folded(summary: str, blocks: list[str]) -> list[str]:
        return [f"<details><summary>{summary}</summary>", *blocks, "</details>"] if blocks else []
