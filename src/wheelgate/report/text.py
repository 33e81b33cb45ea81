"""The report as text, for a terminal or a log."""

import textwrap
from collections.abc import Iterator

from wheelgate.model import Report
from wheelgate.plaintext import log_line, printable
from wheelgate.report import phrases, waiving
from wheelgate.report.colour import styled
from wheelgate.report.grouping import (
    Item,
    RuleGroup,
    SharedFinding,
    blocking_findings,
    findings_in,
    sections_of,
)
from wheelgate.report.releases import MAX_AT_TOP, counted, releases_of, title_of

# A report with more items than fill a screen opens with a line on each rule.
_WITHOUT_OVERVIEW = 10
_PASTED_WAIVERS = 3
_SHOWN_PER_CAUSE = 3
_SHOWN_UNEXPORTED = 5


def render_text(report: Report, *, colour: bool = False, width: int | None = None) -> str:
    """With a `width`, long lines wrap. Logs get none, so that a search finds a whole sentence."""
    return "\n".join(_TextReport(report, colour, width).lines()) + "\n"


class _TextReport:
    def __init__(self, report: Report, colour: bool, width: int | None) -> None:
        self._report = report
        self._colour = colour
        self._width = width
        self._is_shortened = False

    def lines(self) -> Iterator[str]:
        report, releases = self._report, releases_of(self._report)
        groups = sections_of(report).groups
        remarks = phrases.remarks(report)
        if len(releases) > MAX_AT_TOP:
            yield self._line(counted(releases), "bold")
            remarks.append(f"Compared {', '.join(each.versions.replace('`', '') for each in releases)}.")
        else:
            for release in releases:
                yield self._line(title_of(release, report).replace("`", ""), "bold")
                yield self._line(release.baseline, "dim")
                if facts := " ".join(filter(None, [release.changes, release.bump])):
                    yield self._line(facts, "dim")
        yield from self._overview(groups)
        for group in groups:
            yield from self._group(group)
        if self._is_shortened:
            remarks.append("`--format html` and `--format json` list every finding.")
        if remarks:
            yield ""
            yield from (self._line(remark, prefix="note: ") for remark in remarks)
        yield from self._how_to_waive(blocking_findings(report))
        yield ""
        yield self._line(f"wheelgate {phrases.headline(report)}", report.verdict)
        if report.error:
            yield self._line(report.error, prefix="  ")

    def _overview(self, groups: list[RuleGroup]) -> Iterator[str]:
        if len(groups) > 1 and sum(len(group.items) for group in groups) > _WITHOUT_OVERVIEW:
            yield ""
            for group in groups:
                yield self._line(f"{phrases.tally([group])}: {group.first.rule}", _style(group))
                yield self._line(phrases.gist(group, self._report), prefix="    ")

    def _group(self, group: RuleGroup) -> Iterator[str]:
        yield ""
        yield self._line(f"{group.label}: {group.first.rule}", _style(group))
        for item in group.shown:
            yield from self._item(item, group)
        if group.folded:
            yield self._line(f"{phrases.unexported_line(group)}:", prefix="  - ")
            for item in group.folded[:_SHOWN_UNEXPORTED]:
                text = (
                    phrases.cause_line(item)
                    if item.cause
                    else phrases.statement(item.findings[0], self._report)
                )
                yield self._line(text, prefix="    - ")
            yield self._more(len(findings_in(group.folded[_SHOWN_UNEXPORTED:])))
        yield from self._advice(group.advice, group, "  ")

    def _item(self, item: Item, group: RuleGroup) -> Iterator[str]:
        if not item.cause:
            yield from self._finding(item.findings[0], group, "  ")
            return
        yield self._line(phrases.cause_line(item), prefix="  - ")
        # A last finding takes no more room than a line that counts it.
        shown = _SHOWN_PER_CAUSE + (len(item.findings) == _SHOWN_PER_CAUSE + 1)
        rest = item.findings[shown:]
        for shared in item.findings[:shown]:
            yield from self._finding(shared, group, "    ", is_example=bool(rest))
        if rest:
            yield self._more(len(rest))

    def _finding(
        self, shared: SharedFinding, group: RuleGroup, indent: str, *, is_example: bool = False
    ) -> Iterator[str]:
        finding = shared.finding
        rule = phrases.other_rule(finding, group)
        yield self._line(
            phrases.statement(shared, self._report) + (rule and f" ({rule})"), prefix=f"{indent}- "
        )
        indent += "  "
        for line in filter(None, [*(() if is_example else finding.details), phrases.waived_line(finding)]):
            yield self._line(line, prefix=indent)
        if where := phrases.location(finding):
            yield self._line(f"at {where}", "dim", indent)
        advice = group.advice_for(shared)
        yield from self._advice(
            {name: advice[name] for name in advice if not rule or name == "Why"}, group, indent
        )

    def _advice(self, advice: dict[str, str], group: RuleGroup, indent: str) -> Iterator[str]:
        for name, text in advice.items():
            if group.label != "notice" or name == "Why":
                yield self._line(text, "dim", f"{indent}{name + ':':8}")

    def _more(self, number: int) -> str:
        self._is_shortened = True
        return self._line(f"… and {number:,} more", prefix="    ")

    def _how_to_waive(self, blocking: list[SharedFinding]) -> Iterator[str]:
        if advice := waiving.fix_first(blocking):
            yield from ("", self._line(advice))
        if not (findings := waiving.waivable(self._report, blocking)):
            return
        command = "Intended? Run `wheelgate waive --reason TEXT` with the same wheels"
        if len(findings) > _PASTED_WAIVERS:
            yield from ("", self._line(f"{command}."))
            return
        opening = f"{command}, or add"
        for snippet in waiving.snippets(self._report, findings):
            yield from ("", self._line(f"{opening} to `{snippet.path}`:"), "", *map(log_line, snippet.lines))
            opening = "And"

    def _line(self, text: str, style: str = "", prefix: str = "") -> str:
        if not self._width:
            return styled(prefix + text, style, self._colour)
        wrapped = textwrap.wrap(
            printable(text),
            self._width,
            initial_indent=prefix,
            subsequent_indent=" " * len(prefix),
            break_long_words=False,
            break_on_hyphens=False,
        )
        return "\n".join(styled(line, style, self._colour) for line in _with_spans_closed(wrapped))


def _style(group: RuleGroup) -> str:
    return group.first.severity if group.first.status == "active" else "bold"


def _with_spans_closed(lines: list[str]) -> Iterator[str]:
    """A code span that wraps is closed at the end of its line and opened again on the next."""
    is_open = False
    for line in lines:
        text = line.lstrip()
        mended = line[: len(line) - len(text)] + "`" * is_open + text
        is_open = mended.count("`") % 2 == 1
        yield mended + "`" * is_open
