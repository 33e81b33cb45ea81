"""The waivers that a report calls for: what `wheelgate waive` writes, and the same as text to paste."""

from collections.abc import Sequence
from typing import NamedTuple

from wheelgate.model import Report
from wheelgate.plaintext import some_of
from wheelgate.policy.loading import POLICY_PATHS, is_toml
from wheelgate.policy.remedies import is_defect
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import as_toml, as_yaml, file_name_of, yaml_pairs
from wheelgate.report.grouping import SharedFinding, distinct_findings


class Snippet(NamedTuple):
    """What to add to the file at `path`: a heading, and then the lines of each finding's waiver."""

    path: str
    language: str
    heading: list[str]
    waivers: dict[SharedFinding, list[str]]

    @property
    def lines(self) -> list[str]:
        """Without the blank line that sets the first TOML table apart."""
        lines = [*self.heading, *(line for waiver in self.waivers.values() for line in waiver)]
        return lines if lines[0] else lines[1:]


def to_waive(report: Report, findings: Sequence[SharedFinding]) -> list[SharedFinding]:
    """One that follows from others is cleared by waiving those, and their waivers outlast a change of version."""
    chosen = {shared for shared in findings if not shared.finding.follows}
    behind = {(shared.project, fingerprint) for shared in findings for fingerprint in shared.finding.follows}
    return [
        shared
        for shared in distinct_findings(report)
        if shared in chosen
        or (shared.finding.status == "active" and (shared.project, shared.finding.fingerprint) in behind)
    ]


def waivable(report: Report, blocking: Sequence[SharedFinding]) -> list[SharedFinding]:
    return to_waive(report, [shared for shared in blocking if not is_defect(shared.finding)])


def fix_first(blocking: Sequence[SharedFinding]) -> str:
    """What stands in place of a waiver for a wheel that is certainly broken. It holds no untrusted text."""
    rules = dict.fromkeys(f"`{each.finding.rule}`" for each in blocking if is_defect(each.finding))
    text = f"Fix {some_of(list(rules))} first: the wheel is broken, and a waiver would only ship it that way."
    return text if rules else ""


def exact_waivers(report: Report, findings: Sequence[SharedFinding]) -> dict[Waiver, SharedFinding]:
    """Each covers one change, and no later one to its subject. A policy refuses it until it has a reason."""
    has_several = len({result.candidate.name for result in report.comparisons}) > 1
    return {
        Waiver(
            rule=shared.finding.rule,
            subject=shared.finding.subject,
            project=shared.wheels[0].name if has_several else None,
            fingerprint=shared.finding.fingerprint,
            reason="",
        ): shared
        for shared in findings
    }


def snippets(report: Report, findings: Sequence[SharedFinding]) -> list[Snippet]:
    """One for the policy file, or one for each waiver if the project keeps them in a folder."""
    waivers, policy = exact_waivers(report, findings).items(), report.policy or POLICY_PATHS[0]
    if report.waiver_folder or not waivers:
        return [
            Snippet(
                f"{report.waiver_folder}/{file_name_of(waiver)}", "yaml", [], {shared: yaml_pairs(waiver)}
            )
            for waiver, shared in waivers
        ]
    if is_toml(policy):
        return [Snippet(policy, "toml", [], {shared: as_toml([waiver]) for waiver, shared in waivers})]
    return [Snippet(policy, "yaml", ["waivers:"], {shared: as_yaml([waiver]) for waiver, shared in waivers})]
