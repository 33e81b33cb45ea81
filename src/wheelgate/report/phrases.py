"""Wording that all formats share. It holds untrusted text, and `backticks` mark code."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from wheelgate.model import BUMPS, SEVERITIES, ComparisonResult, Finding, Report, StaleWaiver, WheelInfo
from wheelgate.plaintext import byte_size, count, shorten, some_of
from wheelgate.policy.loading import POLICY_PATHS, is_toml
from wheelgate.policy.remedies import is_defect, to_waive
from wheelgate.policy.snippet import as_toml, as_yaml, exact_waiver
from wheelgate.policy.verdict import blocks
from wheelgate.report.grouping import Item, RuleGroup, SharedFinding, distinct_findings, findings_in

_GIST_LENGTH = 120
_DEPENDENT_BROKEN = "dependent-broken"
_GIST_SENTENCE = 200
_GIST_SUBJECTS = 10
# A cause speaks for its rule if it explains one finding in this many.
_MAIN_CAUSE_SHARE = 5
VERDICT_WORDS = {"pass": "passed", "fail": "failed", "error": "could not check"}


class ComparisonHeading(NamedTuple):
    """What was compared with what, and why that baseline."""

    versions: str
    why: str


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The text's pieces, each with whether it is code. Backticks that enclose nothing are ordinary text."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    for position, piece in enumerate(pieces):
        if piece or position % 2:
            yield piece or "``", bool(piece and position % 2)


def tally(findings: Iterable[Finding]) -> str:
    """`1 error, 3 warnings, 2 waived`."""
    kinds = [finding.severity if finding.status == "active" else finding.status for finding in findings]
    active = [count(kinds.count(kind), kind) for kind in SEVERITIES if kind in kinds]
    return ", ".join(
        active + [f"{kinds.count(kind):,} {kind}" for kind in ("waived", "inherited") if kind in kinds]
    )


def headline(report: Report) -> str:
    """`failed: 1 error, 3 warnings`. It holds no untrusted text."""
    counts = tally(shared.finding for shared in distinct_findings(report))
    if not counts and report.verdict == "pass":
        counts = (
            "no findings" if any(each.baseline for each in report.comparisons) else "nothing to compare with"
        )
    if report.verdict == "pass" and any(blocks(finding, "error") for finding in report.findings):
        counts += " (fail-on is never)"
    return f"{VERDICT_WORDS[report.verdict]}: {counts}" if counts else VERDICT_WORDS[report.verdict]


def pairings(report: Report) -> list[ComparisonHeading]:
    """One for each comparison, with identical ones of platform wheels merged."""
    results: dict[ComparisonHeading, list[ComparisonResult]] = {}
    for result in report.comparisons:
        results.setdefault(ComparisonHeading(versions_line(result), baseline_line(result)), []).append(result)
    wheels = {
        pairing._replace(why=pairing.why + bump_line(some)): [each.candidate for each in some]
        for pairing, some in results.items()
    }
    repeated = len({pairing.versions for pairing in wheels}) < len(wheels)
    return [
        ComparisonHeading(f"{versions} ({_tags(each)})" if repeated or len(each) > 1 else versions, why)
        for (versions, why), each in wheels.items()
    ]


def versions_line(result: ComparisonResult) -> str:
    old, new = result.baseline, result.candidate
    if old is None:
        return f"`{new.name} {new.version}`"
    return f"`{old.name} {old.version}` → `{new.version if new.name == old.name else f'{new.name} {new.version}'}`"


def baseline_line(result: ComparisonResult) -> str:
    """Why this baseline, how old it is, and whether its digest was verified."""
    reason = result.baseline_reason.rstrip(".")
    if (baseline := result.baseline) is None:
        return f"No baseline: {reason}." if reason else "No baseline."
    age = "age unknown"
    if baseline.age_days is not None:
        ago = f"{count(baseline.age_days, 'day')} ago" if baseline.age_days else "under a day ago"
        dated = (
            f"published {baseline.published:%Y-%m-%d}," if baseline.published else "its version dates from"
        )
        age = f"{dated} {ago}"
    facts = [reason, age, "digest verified" if baseline.verified else ""]
    return f"Baseline: {'; '.join(filter(None, facts))}."


def bump_line(results: Sequence[ComparisonResult]) -> str:
    """The largest bump that the wheels of one release need."""
    needs = {each.required_bump for each in results}
    if not (bump := next((bump for bump in BUMPS if bump in needs), None)):
        return ""
    is_shifted = any(each.baseline and each.baseline.version.startswith("0.") for each in results)
    place = (
        {"major": ", which in 0.x is the second number", "minor": ", which in 0.x is the third number"}.get(
            bump, ""
        )
        if is_shifted
        else ""
    )
    return f" The change needs a {bump} version bump{place}."


def statement(shared: SharedFinding, report: Report) -> str:
    """The message, with the subject if it does not name it, and the wheels if only some show it."""
    finding = shared.finding
    text = finding.message if _names_its_subject(finding) else f"`{finding.subject}`: {finding.message}"
    candidates = {result.candidate for result in report.comparisons}
    if len(shared.wheels) == len(candidates):
        return text
    project = shared.wheels[0].name
    siblings = sum(wheel.name == project for wheel in candidates)
    where = [f"`{project}`"] if siblings < len(candidates) else []
    where += [_tags(shared.wheels)] if len(shared.wheels) < siblings else []
    return f"{text} (in {', '.join(where)})"


def other_rule(finding: Finding, group: RuleGroup) -> str:
    """The rule and severity of a finding that is listed under another's, whose cause it shares."""
    is_own = (finding.rule, finding.severity) == (group.first.rule, group.first.severity)
    return "" if is_own else f"{finding.severity}: `{finding.rule}`"


def group_size(group: RuleGroup) -> str:
    """Empty for a lone finding. It holds no untrusted text."""
    findings = findings_in(group.items)
    others = sum(bool(other_rule(shared.finding, group)) for shared in findings)
    own = count(len(findings) - others, "finding")
    return f"{own}, and {others:,} with the same causes" if others else own * (len(findings) > 1)


def listed_above(groups: Sequence[RuleGroup], report: Report) -> str:
    """How many findings of a section's severity stand with a graver one instead."""
    listed = {shared for group in groups for shared in findings_in(group.items)}
    kinds = {(group.first.status, group.first.severity) for group in groups}
    alike = (
        each for each in distinct_findings(report) if (each.finding.status, each.finding.severity) in kinds
    )
    number = sum(each not in listed for each in alike)
    return f" ({number:,} more above)" if number else ""


def cause_line(item: Item) -> str:
    return f"{item.cause} ({count(len(item.findings), 'finding')})"


def unexported_line(group: RuleGroup) -> str:
    """It holds no untrusted text."""
    return f"{len(findings_in(group.folded)):,} in API that is not exported, only not private"


def gist(group: RuleGroup, report: Report) -> str:
    """One short line on what a rule found: its main cause, else its busiest folders, else its first subjects."""
    first, *rest = group.items
    findings = [shared.finding for shared in findings_in(group.items)]
    if group.first.rule == _DEPENDENT_BROKEN and len(findings) > 1:
        dependents = dict.fromkeys(f"`{each.subject.partition(':')[0]}`" for each in findings)
        text = f"In {some_of(list(dependents))}."
    elif not rest or (first.cause and len(first.findings) * _MAIN_CAUSE_SHARE >= len(findings)):
        text = shorten(first.cause or statement(first.findings[0], report), _GIST_SENTENCE)
        text += "`" * (text.count("`") % 2)
        if rest:
            text = f"{text.removesuffix('.')} ({len(first.findings):,} of {len(findings):,})."
    elif len(findings) > _GIST_SUBJECTS and len(folders := _folders(findings)) > 1:
        busiest = [
            f"`{shorten(name, _GIST_LENGTH)}/` ({number:,})" for name, number in folders.most_common(3)
        ]
        text = f"In {f'{len(folders):,} folders, led by ' * (len(folders) > len(busiest))}{some_of(busiest)}."
    else:
        subjects = [f"`{shorten(finding.subject, _GIST_LENGTH)}`" for finding in findings]
        fitting = bisect(list(accumulate(len(each) + 2 for each in subjects)), _GIST_LENGTH)
        text = some_of(subjects, fitting + 1 if fitting else 2) + "."
    if len(findings) > 1 and (deprecated := sum(bool(finding.deprecated) for finding in findings)):
        number = "All" if deprecated == len(findings) else f"{deprecated:,}"
        text += f" {number} had been deprecated."
    return text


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


def stale_line(waiver: StaleWaiver) -> str:
    what = f"The waiver of `{waiver.rule}` for `{waiver.subject}`"
    return f"{what} expired on {waiver.expires}." if waiver.state == "expired" else f"{what} is unused."


def changes_line(result: ComparisonResult) -> str:
    """`36 files changed, 3 added, 0 removed; 2.6 MB (+4.1 kB)`."""
    if result.changes is None or result.baseline is None:
        return ""
    changes, growth = result.changes, result.candidate.size - result.baseline.size
    files = f"{count(changes.files_changed, 'file')} changed, {changes.files_added:,} added"
    size = f"{byte_size(result.candidate.size)} ({'+' if growth >= 0 else ''}{byte_size(growth)})"
    return f"{files}, {changes.files_removed:,} removed; {size}"


def policy_name(report: Report) -> str:
    """Where a pasted waiver goes."""
    return f"{report.waiver_folder}/NAME.yml" if report.waiver_folder else report.policy or POLICY_PATHS[0]


def fix_first(blocking: Sequence[SharedFinding]) -> str:
    """What stands in place of a waiver for a wheel that is certainly broken. It holds no untrusted text."""
    rules = dict.fromkeys(f"`{each.finding.rule}`" for each in blocking if is_defect(each.finding))
    text = f"Fix {some_of(list(rules))} first: the wheel is broken, and a waiver would only ship it that way."
    return text if rules else ""


def waivable(report: Report, blocking: Sequence[SharedFinding]) -> list[Finding]:
    return to_waive((each.finding for each in blocking if not is_defect(each.finding)), report)


def waiver_snippet(report: Report, findings: Sequence[Finding]) -> tuple[str, list[str]]:
    """The language of the report's policy file, and lines for it that waive exactly these findings."""
    waivers = dict.fromkeys(exact_waiver(finding) for finding in findings)
    if is_toml(policy_name(report)):
        return "toml", as_toml(waivers)[1:]
    return "yaml", ["waivers:", *as_yaml(waivers)]


def _folders(findings: Sequence[Finding]) -> Counter[str]:
    names = ((finding.path or "").rpartition("/")[0] for finding in findings)
    return Counter(name for name in names if name and name != ".dist-info")


def _names_its_subject(finding: Finding) -> bool:
    """A file's name will do, since its path follows as the location. A dependent is named in any case."""
    if finding.rule == _DEPENDENT_BROKEN:
        return True
    is_file = finding.subject == finding.path and not finding.subject.startswith(".dist-info/")
    return (finding.subject.rpartition("/")[2] if is_file else finding.subject) in finding.message


def _tags(wheels: Sequence[WheelInfo]) -> str:
    if len(wheels) > 3:
        return count(len(wheels), "wheel")
    return some_of([f"`{wheel.filename.removesuffix('.whl').split('-', 2)[-1]}`" for wheel in wheels])
