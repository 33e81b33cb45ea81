"""The sentences that every format says alike. They hold untrusted text, and `backticks` mark code."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wheelgate.model import SEVERITIES, ComparisonResult, Finding, Report, StaleWaiver, WheelInfo
from wheelgate.plaintext import byte_size, count, some_of
from wheelgate.policy.loading import POLICY_PATHS, is_toml
from wheelgate.policy.snippet import as_toml, as_yaml, exact_waiver
from wheelgate.policy.verdict import blocks
from wheelgate.report.grouping import SharedFinding, distinct_findings

REASON_PLACEHOLDER = "Say why this is safe to ship."
VERDICT_WORDS = {"pass": "passed", "fail": "failed", "error": "could not check"}


class Pairing(NamedTuple):
    """What was compared with what, and why that baseline."""

    versions: str
    why: str


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The text's pieces, each with whether it is code. A backtick with no partner is ordinary text."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return ((piece, position % 2 == 1) for position, piece in enumerate(pieces) if piece)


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


def pairings(report: Report) -> list[Pairing]:
    """One for each comparison, with platform wheels that say the same counted together."""
    wheels: dict[Pairing, list[WheelInfo]] = {}
    for result in report.comparisons:
        wheels.setdefault(Pairing(versions_line(result), baseline_line(result)), []).append(result.candidate)
    repeated = len({pairing.versions for pairing in wheels}) < len(wheels)
    return [
        Pairing(f"{versions} ({_tags(each)})" if repeated or len(each) > 1 else versions, why)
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
    return report.policy or POLICY_PATHS[0]


def waiver_snippet(report: Report, findings: Sequence[Finding]) -> tuple[str, list[str]]:
    """The language of the report's policy file, and lines for it that waive exactly these findings."""
    waivers = dict.fromkeys(exact_waiver(finding, REASON_PLACEHOLDER) for finding in findings)
    if is_toml(policy_name(report)):
        return "toml", as_toml(waivers)[1:]
    return "yaml", ["waivers:", *as_yaml(waivers)]


def _names_its_subject(finding: Finding) -> bool:
    """A file's name will do, since its path follows as the location."""
    is_file = finding.subject == finding.path and not finding.subject.startswith(".dist-info/")
    return (finding.subject.rpartition("/")[2] if is_file else finding.subject) in finding.message


def _tags(wheels: Sequence[WheelInfo]) -> str:
    if len(wheels) > 3:
        return count(len(wheels), "wheel")
    return some_of([f"`{wheel.filename.removesuffix('.whl').split('-', 2)[-1]}`" for wheel in wheels])
