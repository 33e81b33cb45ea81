"""Checks the waivers and the threshold in a report from another run, which a fork may have written."""

from datetime import date

from msgspec.structs import replace

from wheelgate.model import ComparisonResult, FailOn, Finding, Report
from wheelgate.plaintext import count
from wheelgate.policy.schema import Policy
from wheelgate.policy.verdict import judged
from wheelgate.policy.waivers import with_status
from wheelgate.report.not_run import noting_what_was_not_run

_STRICTEST_FIRST: tuple[FailOn, ...] = ("warning", "error", "never")


def revalidate(report: Report, policy: Policy, fail_on: FailOn | None, today: date) -> Report:
    """A waiver stands only if the policy has it. Labels and notes are dropped, to be worked out again."""

    def threshold(claimed: FailOn) -> FailOn:
        return fail_on or min(claimed, policy.fail_on, key=_STRICTEST_FIRST.index)

    def rechecked(finding: Finding, result: ComparisonResult) -> Finding:
        if finding.status != "waived":
            return replace(finding, waiver=None)
        bare = replace(finding, status="active", waiver=None)
        return with_status(bare, result.candidate.name, policy.waivers, (), today)

    comparisons = tuple(
        replace(
            result,
            findings=tuple(rechecked(finding, result) for finding in result.findings),
            fail_on=result.fail_on and threshold(result.fail_on),
        )
        for result in report.comparisons
    )
    checked = replace(report, comparisons=comparisons, fail_on=threshold(report.fail_on))
    revoked = {
        claimed.fingerprint
        for claimed, actual in zip(report.findings, checked.findings, strict=True)
        if claimed.status != actual.status and not (claimed.waiver and claimed.waiver.origin == "label")
    }
    note = f"The report claims {count(len(revoked), 'waiver')} that the policy does not have."
    return noting_what_was_not_run(judged(replace(checked, notes=(note,) if revoked else ())))
