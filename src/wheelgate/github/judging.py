"""Comes to the run's report: by checking wheels, or by merging reports that other jobs saved."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wheelgate.compare import Comparison
from wheelgate.diff.build import diff_of
from wheelgate.gate.run import Request, run_check
from wheelgate.github.inputs import Inputs
from wheelgate.github.labels import apply_labels
from wheelgate.github.policies import edited_policy, policy_at, policy_in_workspace
from wheelgate.github.repository import Repository
from wheelgate.github.second_hand import verified
from wheelgate.github.setbacks import Setbacks
from wheelgate.github.trigger import Trigger
from wheelgate.github.workspace import local
from wheelgate.model import Report
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.schema import Policy
from wheelgate.report.merge import merge_files
from wheelgate.sources.options import SourceOptions

if TYPE_CHECKING:
    from wheelgate.diff.model import WheelDiff


@dataclass(frozen=True)
class Outcome:
    report: Report
    diffs: list["WheelDiff"] = field(default_factory=list)
    # Whether a label on the pull request would waive a finding.
    takes_labels: bool = False


class Judge:
    def __init__(self, inputs: Inputs, trigger: Trigger, repository: Repository, setbacks: Setbacks) -> None:
        self._inputs = inputs
        self._trigger = trigger
        self._repository = repository
        self._setbacks = setbacks
        self._policy_path = self._path("policy")
        self._policy_ref = inputs.text("policy-ref")
        self._diffs: list[WheelDiff] = []

    def outcome(self) -> Outcome:
        """Raises WheelgateError if it cannot check."""
        edited = self._edited_policy()
        report, policy = self._merge(edited) if self._inputs.text("reports") else self._check()
        report = apply_labels(report, self._trigger, self._repository, self._setbacks, enabled=policy.labels)
        report = replace(report, notes=tuple(dict.fromkeys([*report.notes, *self._notes(edited)])))
        return Outcome(report, self._diffs, policy.labels and self._trigger.pull is not None)

    def _check(self) -> tuple[Report, Policy]:
        inputs = self._inputs
        request = Request(
            candidates=[local(line) for line in inputs.lines("candidate")],
            baseline=self._path("baseline"),
            base=self._path("base"),
            fail_on=inputs.fail_on,
            if_no_baseline=inputs.if_no_baseline,
            sources=SourceOptions(
                index_url=inputs.text("index-url"),
                index_username=inputs.text("index-username"),
                index_password=inputs.text("index-password"),
                github_token=inputs.text("github-token"),
                before=inputs.before,
            ),
        )
        found = (
            self._policy_at(self._policy_ref) if self._policy_ref else policy_in_workspace(self._policy_path)
        )
        return run_check(request, found, self._keep_diff), found.policy

    def _keep_diff(self, comparison: Comparison) -> None:
        with self._setbacks.tolerating("add the diff to report.html"):
            self._diffs.append(diff_of(comparison))

    def _merge(self, edited: str | None) -> tuple[Report, Policy]:
        inputs = self._inputs
        patterns = [local(line) for line in inputs.lines("reports")]
        report = merge_files(patterns, expect=inputs.number("expect-reports"), fail_on=inputs.fail_on)
        policy = self._policy_behind(report, edited)
        if self._trigger.is_second_hand:
            report = verified(report, policy, inputs.fail_on, datetime.now(UTC).date())
        return report, policy

    def _policy_behind(self, report: Report, edited: str | None) -> Policy:
        """The policy that the saved reports were checked under. A job that merges often has no checkout."""
        if self._policy_ref:
            return self._policy_at(self._policy_ref).policy
        if not report.findings:
            return Policy()
        pull = self._trigger.pull if self._trigger.is_second_hand else None
        if pull and edited:
            ref = pull.head.sha
        else:
            is_here = not self._policy_path or os.path.lexists(self._policy_path)
            found = policy_in_workspace(self._policy_path) if is_here else PolicyFile()
            if found.path or not (pull or report.policy or self._policy_path):
                return found.policy
            ref = pull.base.ref if pull else os.environ.get("GITHUB_SHA", "")
        with self._setbacks.tolerating("read the policy, which says whether labels count"):
            path = self._policy_path or (None if self._trigger.is_second_hand else report.policy)
            return policy_at(self._repository, path, ref or "HEAD", self._trigger.pull).policy
        return Policy(labels=False)

    def _policy_at(self, ref: str) -> PolicyFile:
        return policy_at(self._repository, self._policy_path, ref, self._trigger.pull)

    def _edited_policy(self) -> str | None:
        if self._trigger.pull and not self._trigger.branch:
            with self._setbacks.tolerating("see whether the pull request edits the policy"):
                return edited_policy(self._repository, self._trigger.pull, self._policy_path)
        return None

    def _notes(self, edited: str | None) -> list[str]:
        notes = []
        if edited and self._policy_ref:
            notes.append(
                f"The policy is read from `{self._policy_ref}`, without this pull request's `{edited}`."
            )
        elif edited:
            notes.append(f"This pull request edits the policy, `{edited}`: review that change too.")
        if self._trigger.is_outdated:
            notes.append(f"This is about commit `{self._trigger.head[:7]}`; the pull request has moved on.")
        return notes

    def _path(self, name: str) -> str | None:
        return (text := self._inputs.text(name)) and local(text)
