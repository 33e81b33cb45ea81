"""Produces the run's report, by checking wheels or by merging reports that other jobs saved."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.diff.build import diff_of
from wheelgate.diff.model import WheelDiff
from wheelgate.engine.run import run_check
from wheelgate.github.inputs import Inputs
from wheelgate.github.labels import apply_labels
from wheelgate.github.optional_steps import OptionalSteps
from wheelgate.github.policies import Policies
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.github.untrusted_report import revalidate
from wheelgate.model import Report
from wheelgate.report.merge import merge_files
from wheelgate.rules.comparison import Comparison

# A project's platform wheels mostly repeat one diff, which would cost time and fill the page.
MAX_DIFFS_PER_PROJECT = 3
_NO_BASE = "so what the target branch already breaks counts against this pull request."


class RunResult(NamedTuple):
    report: Report
    diffs: Sequence[WheelDiff] = ()
    # Whether a label on the pull request would waive a finding.
    takes_labels: bool = False


def check_or_merge(
    inputs: Inputs, trigger: Trigger, repository: Repository, optional: OptionalSteps
) -> RunResult:
    """Raises WheelgateError if it cannot check."""
    policies = Policies(inputs, trigger, repository, optional)
    diffs: list[WheelDiff] = []

    def keep_diff(comparison: Comparison) -> None:
        if sum(each.new.name == comparison.new.metadata.name for each in diffs) < MAX_DIFFS_PER_PROJECT:
            with optional.attempt("add the diff to report.html"):
                diffs.append(diff_of(comparison))

    if saved := inputs.sources("reports"):
        expect, own = inputs.number("expect-reports"), Path(inputs.source("report-dir") or "", "report.json")
        # Whoever names it means the report of an earlier step.
        output = own if {own, own.parent}.isdisjoint(map(Path, saved)) else None
        report = merge_files(saved, expect=expect, fail_on=inputs.fail_on, output=output)
        policy = policies.for_reports(report)
        if trigger.is_untrusted:
            report = revalidate(report, policy, inputs.fail_on, datetime.now(UTC).date())
    else:
        policy_file = policies.for_check()
        request = inputs.request(lacks_secrets=trigger.why_no_secrets is not None)
        report, policy = run_check(request, policy_file, keep_diff), policy_file.policy
    report, label_notes = apply_labels(report, trigger, repository, optional, enabled=policy.labels)
    moved_on = f"This is about commit `{trigger.head[:7]}`; the pull request has moved on."
    notes = [*report.notes, *label_notes, _base_note(report, inputs, trigger), policies.note()]
    notes += [moved_on] if trigger.is_outdated else []
    report = replace(report, notes=tuple(dict.fromkeys(filter(None, notes))))
    return RunResult(report, diffs, takes_labels=policy.labels and trigger.pull is not None)


def _base_note(report: Report, inputs: Inputs, trigger: Trigger) -> str | None:
    """The examples let the target branch's build fail, and the job shows that step as passed."""
    if not trigger.pull or trigger.branch or any(note.endswith(_NO_BASE) for note in report.notes):
        return None
    if inputs.lacks_base:
        return f"The base is missing: see the log of its build. Nothing is inherited, {_NO_BASE}"
    if trigger.checked_head and any(each.verdict == "fail" and not each.base for each in report.comparisons):
        return f"No base wheel was given, {_NO_BASE}"
    return None
