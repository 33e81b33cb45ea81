"""Comes to the run's report: by checking wheels, or by merging reports that other jobs saved."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.compare import Comparison
from wheelgate.diff.build import diff_of
from wheelgate.diff.model import WheelDiff
from wheelgate.gate.run import run_check
from wheelgate.github.inputs import Inputs
from wheelgate.github.labels import apply_labels
from wheelgate.github.policies import Policies
from wheelgate.github.repository import Repository
from wheelgate.github.second_hand import verified
from wheelgate.github.setbacks import Setbacks
from wheelgate.github.trigger import Trigger
from wheelgate.model import Report
from wheelgate.report.merge import merge_files

# A project's platform wheels mostly repeat one diff, which would cost time and fill the page.
MAX_DIFFS_PER_PROJECT = 3


class Outcome(NamedTuple):
    report: Report
    diffs: Sequence[WheelDiff] = ()
    # Whether a label on the pull request would waive a finding.
    takes_labels: bool = False


def judge(inputs: Inputs, trigger: Trigger, repository: Repository, setbacks: Setbacks) -> Outcome:
    """Raises WheelgateError if it cannot check."""
    policies = Policies(inputs, trigger, repository, setbacks)
    diffs: list[WheelDiff] = []

    def keep_diff(comparison: Comparison) -> None:
        if sum(each.new.name == comparison.new.metadata.name for each in diffs) < MAX_DIFFS_PER_PROJECT:
            with setbacks.tolerating("add the diff to report.html"):
                diffs.append(diff_of(comparison))

    if saved := inputs.sources("reports"):
        report = merge_files(saved, expect=inputs.number("expect-reports"), fail_on=inputs.fail_on)
        policy = policies.behind(report)
        if trigger.is_second_hand:
            report = verified(report, policy, inputs.fail_on, datetime.now(UTC).date())
    else:
        policy_file = policies.for_check()
        report, policy = run_check(inputs.request(), policy_file, keep_diff), policy_file.policy
    report, label_notes = apply_labels(report, trigger, repository, setbacks, enabled=policy.labels)
    moved_on = f"This is about commit `{trigger.head[:7]}`; the pull request has moved on."
    notes = [*report.notes, *label_notes, policies.note(), moved_on if trigger.is_outdated else None]
    report = replace(report, notes=tuple(dict.fromkeys(filter(None, notes))))
    return Outcome(report, diffs, takes_labels=policy.labels and trigger.pull is not None)
