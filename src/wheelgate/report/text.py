"""The report as text, for a terminal or a log."""

import textwrap
from collections.abc import Iterator

from wheelgate.model import Report
from wheelgate.plaintext import log_line, printable
from wheelgate.report import phrases
from wheelgate.report.ansi import styled
from wheelgate.report.grouping import SharedFinding, by_rule, sections_of

_PASTED_WAIVERS = 3


def render_text(report: Report, *, colour: bool = False, width: int | None = None) -> str:
    """With a `width`, long lines wrap. Logs get none, so that a search finds a whole sentence."""
    return "\n".join(_Page(report, colour, width).lines()) + "\n"


class _Page:
    def __init__(self, report: Report, colour: bool, width: int | None) -> None:
        self._report = report
        self._colour = colour
        self._width = width

    def lines(self) -> Iterator[str]:
        report, sections = self._report, sections_of(self._report)
        yield from self._compared()
        for group in by_rule([*sections.leading, *sections.warnings, *sections.notices]):
            yield from self._group(group, group[0].finding.severity)
        for status, findings in (("waived", sections.waived), ("inherited", sections.inherited)):
            for group in by_rule(findings):
                yield from self._group(group, status)
        if remarks := [*report.notes, *map(phrases.stale_line, report.stale_waivers)]:
            yield ""
            yield from (self._line(remark, prefix="note: ") for remark in remarks)
        yield from self._how_to_waive([shared for shared in sections.leading if shared.blocking])
        yield ""
        yield self._line(f"wheelgate {phrases.headline(report)}", report.verdict)
        if report.error:
            yield self._line(report.error, prefix="  ")

    def _compared(self) -> Iterator[str]:
        for pairing in phrases.pairings(self._report):
            yield self._line(pairing.versions.replace("`", ""), "bold")
            yield self._line(pairing.why, "dim")
        if len(self._report.comparisons) == 1 and (
            changes := phrases.changes_line(self._report.comparisons[0])
        ):
            yield self._line(f"{changes}.", "dim")

    def _group(self, group: list[SharedFinding], label: str) -> Iterator[str]:
        first = group[0].finding
        advised = first.status == "active" and first.severity != "notice"
        yield ""
        yield self._line(f"{label}: {first.rule}", first.severity if first.status == "active" else "bold")
        for shared, following in zip(group, [*group[1:], None], strict=True):
            finding = shared.finding
            yield self._line(phrases.statement(shared, self._report), prefix="  - ")
            for line in filter(None, [*finding.details, phrases.waived_line(finding)]):
                yield self._line(line, prefix="    ")
            if where := phrases.location(finding):
                yield self._line(f"at {where}", "dim", "    ")
            # Advice follows the last of the findings that share it.
            next_advice = (following.finding.effect, following.finding.fix) if following else None
            if advised and next_advice != (finding.effect, finding.fix):
                advice = {"  Effect: ": finding.effect, "  Fix:    ": finding.fix}
                yield from (self._line(text, "dim", prefix) for prefix, text in advice.items() if text)

    def _how_to_waive(self, blocking: list[SharedFinding]) -> Iterator[str]:
        if not blocking:
            return
        yield ""
        command = "Intended? Run `wheelgate waive --reason TEXT` with the same wheels"
        if len(blocking) > _PASTED_WAIVERS:
            yield self._line(f"{command}.")
            return
        yield self._line(f"{command}, or add to `{phrases.policy_name(self._report)}`:")
        yield ""
        yield from map(
            log_line, phrases.waiver_snippet(self._report, [shared.finding for shared in blocking])[1]
        )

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


def _with_spans_closed(lines: list[str]) -> Iterator[str]:
    """A code span that wraps is closed at the end of its line and opened again on the next."""
    is_open = False
    for line in lines:
        text = line.lstrip()
        mended = line[: len(line) - len(text)] + "`" * is_open + text
        is_open = mended.count("`") % 2 == 1
        yield mended + "`" * is_open
