"""Wording that all formats share. It holds untrusted text, and `backticks` mark code."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from wheelgate.model import SEVERITIES, Finding, Report, StaleWaiver, WheelInfo
from wheelgate.plaintext import count, short_name, shorten, some_of
from wheelgate.policy.verdict import blocks
from wheelgate.report.grouping import Item, RuleGroup, SharedFinding, findings_in, sections_of

_DEPENDENT_BROKEN = "dependent-broken"
_EXCUSED = ("waived", "inherited")
_ERRORS_PER_CAUSE = 3
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`])")
# In characters.
_GIST_SENTENCE, _GIST_NAME, _GIST_NAMES = 300, 120, 80
# A cause speaks for its rule if it explains one finding in this many.
_MAIN_CAUSE_SHARE = 5
VERDICT_WORDS = {"pass": "passed", "fail": "failed", "error": "could not check"}


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The text's pieces, each with whether it is code. Backticks that enclose nothing are ordinary text."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    for position, piece in enumerate(pieces):
        if piece or position % 2:
            yield piece or "``", bool(piece and position % 2)


def tally(groups: Iterable[RuleGroup]) -> str:
    """`1 error, 3 warnings, 2 waived`. Findings with one cause count once, unless each needs a remedy."""
    items: dict[str, list[Item]] = {}
    for group in groups:
        items.setdefault(group.label, []).extend(group.items)
    return ", ".join(_counted(label, items[label]) for label in (*SEVERITIES, *_EXCUSED) if label in items)


def _counted(label: str, items: list[Item]) -> str:
    findings = [shared.finding for shared in findings_in(items)]
    if label in _EXCUSED:
        return f"{len(findings):,} {label}"
    if label != "error":
        return count(len(items), label)
    errors = sum(finding.severity == "error" for finding in findings)
    causes = f" with {count(len(items), 'cause')}" if errors > _ERRORS_PER_CAUSE * len(items) else ""
    return count(errors, "error") + causes


def headline(report: Report) -> str:
    """`failed: 1 error, 3 warnings`. It holds no untrusted text."""
    counts = tally(sections_of(report).groups)
    if not counts and report.verdict == "pass":
        counts = (
            "no findings" if any(each.baseline for each in report.comparisons) else "nothing to compare with"
        )
    if report.verdict == "pass" and any(blocks(finding, "error") for finding in report.findings):
        counts += " (fail-on is never)"
    return f"{VERDICT_WORDS[report.verdict]}: {counts}" if counts else VERDICT_WORDS[report.verdict]


def statement(shared: SharedFinding, report: Report) -> str:
    """The message, with the subject if it does not name it, and the wheels if only some show it."""
    return _message(shared.finding) + _wheels_showing(shared, report)


def _message(finding: Finding) -> str:
    return finding.message if _names_its_subject(finding) else f"`{finding.subject}`: {finding.message}"


def _wheels_showing(shared: SharedFinding, report: Report) -> str:
    candidates = {result.candidate for result in report.comparisons}
    if len(shared.wheels) == len(candidates):
        return ""
    project = shared.wheels[0].name
    siblings = sum(wheel.name == project for wheel in candidates)
    where = [f"`{project}`"] if siblings < len(candidates) else []
    where += [tags(shared.wheels)] if len(shared.wheels) < siblings else []
    return f" (in {', '.join(where)})"


def other_rule(finding: Finding, group: RuleGroup) -> str:
    """The rule and severity of a finding that is listed under another's, whose cause it shares."""
    is_own = (finding.rule, finding.severity) == (group.first.rule, group.first.severity)
    return "" if is_own else f"{finding.severity}: `{finding.rule}`"


def group_size(group: RuleGroup) -> str:
    """Empty for a lone item, which gives its own. It holds no untrusted text."""
    return count(len(findings_in(group.items)), "finding") if len(group.items) > 1 else ""


def cause_line(item: Item) -> str:
    return f"{item.cause} ({count(len(item.findings), 'finding')})"


def unexported_line(group: RuleGroup) -> str:
    """It holds no untrusted text."""
    return f"{len(findings_in(group.folded)):,} in API that is not exported, only not private"


def gist(group: RuleGroup, report: Report) -> str:
    """One line on what a rule found: its first item, and then what else it concerns."""
    first, findings = group.items[0], findings_in(group.items)
    is_main = first.cause and len(first.findings) * _MAIN_CAUSE_SHARE >= len(findings)
    sentence = first.cause if is_main else _SENTENCE_END.split(_message(first.first))[0]
    text = shorten(sentence, _GIST_SENTENCE)
    text += "`" * (text.count("`") % 2) + _wheels_showing(first.findings[0], report)
    if rest := findings[len(first.findings) if is_main else 1 :]:
        is_spread = any(shared.project != findings[0].project for shared in rest)
        names = [
            f"`{shorten(name, _GIST_NAME)}`"
            for name in dict.fromkeys(_name(each, is_spread) for each in rest)
        ]
        fitting = bisect(list(accumulate(map(len, names))), _GIST_NAMES)
        text += f" Other findings{' in' if is_spread else ':'} {some_of(names, max(fitting, 1) + 1)}."
    own = [shared.finding for shared in findings if shared.finding.severity == group.first.severity]
    if len(own) > 1 and (deprecated := sum(bool(finding.deprecated) for finding in own)):
        text += f" {'All' if deprecated == len(own) else 'Some'} had been deprecated."
    return text


def _name(shared: SharedFinding, is_spread: bool) -> str:
    """Across projects, a subject such as a version would not say which one is meant."""
    if is_spread:
        return shared.wheels[0].name
    subject = shared.finding.subject
    if shared.finding.rule == _DEPENDENT_BROKEN:
        return subject.partition(":")[0]
    is_api = shared.finding.exported is not None
    return short_name(subject) if is_api else subject


def location(finding: Finding) -> str:
    """`path:line`, unless it would tell the reader nothing new."""
    if not finding.path or finding.path.startswith(".dist-info/"):
        return ""
    if finding.line:
        return f"{finding.path}:{finding.line}"
    is_prefixed = finding.path == finding.subject and not _names_its_subject(finding)
    return "" if is_prefixed or finding.path in finding.message else finding.path


def waived_line(finding: Finding) -> str:
    if finding.waiver is None:
        return ""
    until = f" (until {finding.waiver.expires})" if finding.waiver.expires else ""
    return f"Waived{until}: {finding.waiver.reason}"


def remarks(report: Report) -> list[str]:
    return [*report.notes, *map(stale_line, report.stale_waivers)]


def stale_line(waiver: StaleWaiver) -> str:
    what = f"The waiver of `{waiver.rule}` for `{waiver.subject}`"
    return f"{what} expired on {waiver.expires}." if waiver.state == "expired" else f"{what} is unused."


def _names_its_subject(finding: Finding) -> bool:
    """A file's name will do, since its path follows as the location. A dependent is named in any case."""
    if finding.rule == _DEPENDENT_BROKEN:
        return True
    is_file = finding.subject == finding.path and not finding.subject.startswith(".dist-info/")
    name = finding.subject.rpartition("/")[2] if is_file else finding.subject.removesuffix(".__init__")
    return name in finding.message


def tags(wheels: Sequence[WheelInfo]) -> str:
    if len(wheels) > 3:
        return count(len(wheels), "wheel")
    return some_of([f"`{wheel.filename.removesuffix('.whl').split('-', 2)[-1]}`" for wheel in wheels])
