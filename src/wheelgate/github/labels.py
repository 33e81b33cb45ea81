"""Waives the rules that a pull request's `wheelgate:allow:RULE` labels name."""

from collections.abc import Iterable
from datetime import UTC, datetime

from wheelgate.dates import day_in_version
from wheelgate.github.payloads import Label, PullRequest
from wheelgate.github.repository import Repository
from wheelgate.github.setbacks import Setbacks
from wheelgate.github.trigger import Trigger
from wheelgate.model import ComparisonResult, Report
from wheelgate.net.github import GitHubError
from wheelgate.policy.waivers import allow_by_label
from wheelgate.rules.registry import all_rules

PREFIX = "wheelgate:allow:"


def apply_labels(
    report: Report, trigger: Trigger, repository: Repository, setbacks: Setbacks, *, enabled: bool
) -> tuple[Report, list[str]]:
    """The report judged again, and notes on labels that did not work."""
    if not any(finding.status == "active" for finding in report.findings):
        return report, []
    if not enabled:
        is_labelled = trigger.pull and _rules_in(trigger.pull.labels or ())
        return report, ["Labels waive nothing here: the policy turns them off."] if is_labelled else []
    own: dict[str, str] = {}
    if trigger.pull:
        with setbacks.tolerating("read the labels"):
            own = _reasons(trigger.pull.number, _live_labels(repository, trigger.pull))
    merged: list[PullRequest] = []
    moments = [moment for each in report.comparisons if (moment := _baseline_moment(each))]
    if trigger.branch and moments:
        with setbacks.tolerating("read merged pull requests"):
            merged.extend(repository.merged_into(trigger.branch, min(moments)))

    def allowed(result: ComparisonResult) -> dict[str, str]:
        since = _baseline_moment(result)
        reasons: dict[str, str] = {}
        for pull in merged:
            if since and pull.merged_at and pull.merged_at >= since:
                reasons |= _reasons(pull.number, pull.labels or (), ", merged since the baseline")
        return reasons | own

    report = allow_by_label(report, allowed)
    notes = [_misspelling(rule) for rule in own if rule not in all_rules()]
    if trigger.branch and not moments and report.verdict == "fail":
        notes.append("The baseline has no date, so labels of pull requests merged since then cannot count.")
    return report, notes


def _live_labels(repository: Repository, pull: PullRequest) -> Iterable[Label]:
    """Never the event's: a re-run replays labels that have since been taken off."""
    try:
        return repository.labels(pull.number)
    except GitHubError:
        if pull.labels is None:
            raise
        return pull.labels


def _rules_in(labels: Iterable[Label]) -> list[str]:
    names = [label.name.lower().replace(" ", "") for label in labels]
    return [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]


def _reasons(number: int, labels: Iterable[Label], when: str = "") -> dict[str, str]:
    return {rule: f"Label `{PREFIX}{rule}` on pull request #{number}{when}." for rule in _rules_in(labels)}


def _baseline_moment(result: ComparisonResult) -> datetime | None:
    """When it was published. Where the index does not say, the day in a nightly's version stands in."""
    if result.baseline is None:
        return None
    if published := result.baseline.published:
        return published if published.tzinfo else published.replace(tzinfo=UTC)
    return day_in_version(result.baseline.version)


def _misspelling(rule: str) -> str:
    from difflib import get_close_matches

    hint = "".join(f"; did you mean `{PREFIX}{each}`?" for each in get_close_matches(rule, all_rules(), n=1))
    return f"The label `{PREFIX}{rule}` names no rule{hint or '.'}"
