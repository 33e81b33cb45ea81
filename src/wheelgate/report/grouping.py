"""Arranges a report's findings for reading: each one once, and related ones together."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.model import SEVERITIES, Finding, Report, WheelInfo
from wheelgate.policy.remedies import DEFECTS
from wheelgate.policy.verdict import blocks

# A rule with no more unexported items than this shows them like any other.
_UNFOLDED_UNEXPORTED = 5
# Within a level, a wheel that fails comes first, then harm to data, and last what only asks for a look.
_HARM_RANKS = {
    **dict.fromkeys([*DEFECTS, "metadata-invalid", "script-failed", "import-undeclared"], -2),
    **dict.fromkeys(["upgrade-failed", "migration-destructive", "migration-conflict"], -1),
    **dict.fromkeys(["sensitive-file-added", "schema-drift", "old-version-broken"], -1),
    **dict.fromkeys(["dependency-unpinned", "dependency-changed", "size-grew", "version-too-small"], 1),
}


class SharedFinding(NamedTuple):
    """A finding and the candidates that show it."""

    finding: Finding
    wheels: tuple[WheelInfo, ...]
    blocking: bool

    @property
    def project(self) -> str:
        return canonicalize_name(self.wheels[0].name)


class Item(NamedTuple):
    """One finding, or all that share a cause, whatever their rules. The gravest comes first."""

    findings: list[SharedFinding]

    @property
    def first(self) -> Finding:
        return self.findings[0].finding

    @property
    def cause(self) -> str:
        """Empty for a lone finding, which its own message describes."""
        return self.first.cause if len(self.findings) > 1 else ""

    @property
    def is_unexported(self) -> bool:
        return all(shared.finding.exported is False for shared in self.findings)


class RuleGroup(NamedTuple):
    """The items that one rule leads. `advice` is the effect, fix and why that most of their findings share."""

    first: Finding
    shown: list[Item]
    folded: list[Item]
    advice: dict[str, str]

    @property
    def items(self) -> list[Item]:
        return self.shown + self.folded

    @property
    def rules(self) -> list[str]:
        """Its own, and those that share its causes."""
        return list(dict.fromkeys(shared.finding.rule for shared in findings_in(self.items)))

    @property
    def label(self) -> str:
        return self.first.severity if self.first.status == "active" else self.first.status

    def advice_for(self, shared: SharedFinding) -> dict[str, str]:
        """What the group's advice does not say about this finding."""
        return {name: text for name, text in _advice(shared).items() if self.advice.get(name) != text}


class Sections(NamedTuple):
    """`leading` holds the active errors and whatever else blocks, with all that shares their causes."""

    leading: list[RuleGroup]
    warnings: list[RuleGroup]
    notices: list[RuleGroup]
    waived: list[RuleGroup]
    inherited: list[RuleGroup]

    @property
    def groups(self) -> list[RuleGroup]:
        return [group for section in self for group in section]


def distinct_findings(report: Report) -> list[SharedFinding]:
    """A finding that several wheels of one project share comes once. The most severe come first."""
    seen: dict[tuple[object, ...], tuple[Finding, dict[WheelInfo, None], bool]] = {}
    for result in report.comparisons:
        project = canonicalize_name(result.candidate.name)
        for finding in result.findings:
            blocking = blocks(finding, result.fail_on or report.fail_on)
            identity = (finding.rule, finding.subject, finding.fingerprint, finding.status, finding.severity)
            _, wheels, _ = seen.setdefault((project, blocking, *identity), (finding, {}, blocking))
            wheels[result.candidate] = None
    shared = [SharedFinding(finding, tuple(wheels), blocking) for finding, wheels, blocking in seen.values()]
    return sorted(shared, key=lambda each: SEVERITIES.index(each.finding.severity))


def blocking_findings(report: Report) -> list[SharedFinding]:
    return [shared for shared in distinct_findings(report) if shared.blocking]


def findings_in(items: Iterable[Item]) -> list[SharedFinding]:
    return [shared for item in items for shared in item.findings]


def sections_of(report: Report) -> Sections:
    items: dict[str, list[Item]] = {name: [] for name in Sections._fields}
    for item in _by_cause(distinct_findings(report)):
        items[_section(item.findings[0])].append(item)
    return Sections(*map(_by_rule, items.values()))


def _section(shared: SharedFinding) -> str:
    if shared.finding.status != "active":
        return shared.finding.status
    return (
        "leading" if shared.blocking or shared.finding.severity == "error" else f"{shared.finding.severity}s"
    )


def _by_cause(findings: list[SharedFinding]) -> list[Item]:
    items: dict[object, Item] = {}
    for position, shared in enumerate(findings):
        key = (shared.project, shared.finding.status, shared.finding.cause or position)
        items.setdefault(key, Item([])).findings.append(shared)
    for item in items.values():
        item.findings.sort(key=_gravity)
    return list(items.values())


def _gravity(shared: SharedFinding) -> tuple[int, bool, int, int]:
    """A broken dependent, which is no API, comes before the removals that it stands with."""
    audience = (None, True, False).index(shared.finding.exported)
    return SEVERITIES.index(shared.finding.severity), not shared.blocking, _harm(shared.finding), audience


def _harm(finding: Finding) -> int:
    return _HARM_RANKS.get(finding.rule, 0)


def _by_rule(items: Iterable[Item]) -> list[RuleGroup]:
    rules: dict[tuple[str, str], list[Item]] = {}
    for item in items:
        rules.setdefault((item.first.rule, item.first.severity), []).append(item)
    # Exported API comes first, and then the causes that explain the most.
    for listed in rules.values():
        listed.sort(key=lambda item: (item.is_unexported, -len(item.findings)))
    ordered = sorted(
        rules.values(),
        key=lambda listed: (
            SEVERITIES.index(listed[0].first.severity),
            _harm(listed[0].first),
            listed[0].is_unexported,
        ),
    )
    return list(map(_group, ordered))


def _group(items: list[Item]) -> RuleGroup:
    unexported = sum(item.is_unexported for item in items)
    is_folded = unexported > _UNFOLDED_UNEXPORTED and _section(items[0].findings[0]) != "leading"
    cut = len(items) - unexported * is_folded
    findings = [each for each in findings_in(items) if each.finding.rule == items[0].first.rule]
    advice: dict[str, str] = {}
    for (name, text), uses in Counter(
        pair for each in findings for pair in _advice(each).items()
    ).most_common():
        if uses > 1 or len(findings) == 1:
            advice.setdefault(name, text)
    return RuleGroup(items[0].first, items[:cut], items[cut:], dict(sorted(advice.items())))


def advice_on(shared: SharedFinding) -> dict[str, str]:
    labelled = {"Effect": shared.finding.effect, "Fix": shared.finding.fix, "Why": why_shown(shared)}
    return {name: text for name, text in labelled.items() if text}


def _advice(shared: SharedFinding) -> dict[str, str]:
    return advice_on(shared) if shared.finding.status == "active" else {}


def why_shown(shared: SharedFinding) -> str:
    """A level is explained where it blocks, or where it is not the one that the policy asked for."""
    finding = shared.finding
    if not finding.why or not (shared.blocking or finding.severity == "error" or finding.overruled):
        return ""
    sentences = [finding.why]
    if finding.overruled:
        sentences.append(f"That holds although `rules` says `{finding.overruled}`.")
    if shared.blocking and finding.severity != "error":
        sentences.append("It blocks because `fail-on` is `warning`.")
    return " ".join(sentences)
