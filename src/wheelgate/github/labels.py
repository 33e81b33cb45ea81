"""Waives findings by the `wheelgate:allow:RULE` labels of pull requests."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from wheelgate.github.approvals import MergedPull, baseline_time, earliest_merge
from wheelgate.github.optional_steps import OptionalSteps
from wheelgate.github.payloads import Label, PullRequest
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.model import ComparisonResult, Finding, Report
from wheelgate.net.github import GitHubError
from wheelgate.plaintext import some_of
from wheelgate.policy.labels import PREFIX, TURNED_OFF, allow_rules, misspelt, rules_in
from wheelgate.policy.verdict import blocks
from wheelgate.policy.waivers import allow_by_label


def apply_labels(
    report: Report, trigger: Trigger, repository: Repository, optional: OptionalSteps, *, enabled: bool
) -> tuple[Report, list[str]]:
    """The report judged again, and notes on labels that did not work."""
    if not any(finding.status == "active" for finding in report.findings):
        return report, []
    if not enabled:
        is_labelled = trigger.pull and _rules_in(trigger.pull.labels or ())
        return report, [TURNED_OFF] if is_labelled else []
    own: list[str] = []
    if trigger.pull:
        with optional.attempt("read the labels"):
            own = _rules_in(_live_labels(repository, trigger.pull))
    notes = list(misspelt(own))
    if trigger.branch:
        report, merged_notes = _apply_merged(report, trigger, own, repository, optional)
        return report, notes + merged_notes
    return allow_rules(report, own, f"pull request #{trigger.pull.number}") if trigger.pull else report, notes


def _apply_merged(
    report: Report, trigger: Trigger, own: list[str], repository: Repository, optional: OptionalSteps
) -> tuple[Report, list[str]]:
    """After its merge, a pull request's label covers only the findings that it had."""
    active = [
        (result, each) for result in report.comparisons for each in result.findings if each.status == "active"
    ]
    rules = {finding.rule for _, finding in active}
    labelled = [(trigger.pull, own)] if trigger.pull else []
    with optional.attempt("read merged pull requests"):
        since = min(earliest_merge(result) for result, _ in active)
        labelled.extend(_labelled_merges(repository, trigger, rules, since))
    reasons: dict[tuple[str, str], str] = {}
    unused: dict[str, list[str]] = {}
    for pull, allowed in labelled:
        merged = MergedPull(repository, pull, is_own=pull is trigger.pull)
        with optional.attempt("read what a merged pull request changed"):
            for result, finding in active:
                if finding.rule not in allowed or _key(result, finding) in reasons:
                    continue
                is_after = merged.is_after_baseline(result)
                if merged.had(finding, result):
                    when = "merged since the baseline" if is_after else "which the baseline lacks"
                    reasons[_key(result, finding)] = f"{_name(finding.rule, pull)}, {when}."
                elif is_after:
                    unused.setdefault(finding.rule, []).append(f"#{pull.number}")
    report = allow_by_label(report, lambda result, finding: reasons.get(_key(result, finding)))
    blocking = {finding.rule for finding in report.findings if blocks(finding, report.fail_on)}
    notes = [
        f"`{PREFIX}{rule}` on {some_of(list(dict.fromkeys(numbers)))} covers only the findings that its "
        "pull request had. Waive any other in the policy."
        for rule, numbers in unused.items()
        if rule in blocking
    ]
    if report.verdict == "fail" and not any(map(baseline_time, report.comparisons)):
        notes.append(
            "The baseline has no date, so a merged pull request's label counts only for findings that "
            "the gate's comment on it records."
        )
    return report, notes


def _labelled_merges(
    repository: Repository, trigger: Trigger, rules: set[str], since: datetime
) -> Iterator[tuple[PullRequest, list[str]]]:
    """The other pull requests in the run's history that allow one of these rules."""
    for pull in repository.merged_since(since):
        allowed = _rules_in(pull.labels or ())
        if rules.isdisjoint(allowed) or (trigger.pull and pull.number == trigger.pull.number):
            continue
        # A tag's branch is a guess, and a release branch holds what was merged before it was cut.
        is_on_branch = pull.base.ref in (trigger.branch, "")
        is_ancestor = None
        if (trigger.is_tag or not is_on_branch) and pull.merge_commit_sha and trigger.commit:
            is_ancestor = repository.is_ancestor(pull.merge_commit_sha, trigger.commit)
        if is_on_branch if is_ancestor is None else is_ancestor:
            yield pull, allowed


def _key(result: ComparisonResult, finding: Finding) -> tuple[str, str]:
    return result.candidate.filename, finding.fingerprint


def _live_labels(repository: Repository, pull: PullRequest) -> Iterable[Label]:
    """Asks the API, since a re-run replays the event with labels that have since been removed."""
    try:
        return repository.labels(pull.number)
    except GitHubError:
        if pull.labels is None:
            raise
        return pull.labels


def _rules_in(labels: Iterable[Label]) -> list[str]:
    return rules_in(label.name for label in labels)


def _name(rule: str, pull: PullRequest) -> str:
    return f"Label `{PREFIX}{rule}` on pull request #{pull.number}"
