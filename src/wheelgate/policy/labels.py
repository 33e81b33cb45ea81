"""What the label `wheelgate:allow:RULE` means, on any forge."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from wheelgate.model import Report
from wheelgate.policy.waivers import allow_by_label
from wheelgate.rules.registry import all_rules

PREFIX = "wheelgate:allow:"
TURNED_OFF = "Labels waive nothing here: the policy turns them off."


def rules_in(labels: Iterable[str]) -> list[str]:
    names = [label.lower().replace(" ", "") for label in labels]
    return [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]


def allow_rules(report: Report, rules: list[str], where: str) -> Report:
    reasons = {rule: f"Label `{PREFIX}{rule}` on {where}." for rule in rules}
    return allow_by_label(report, lambda _, finding: reasons.get(finding.rule))


def misspelt(rules: Iterable[str]) -> Iterator[str]:
    """A note for each that is no rule."""
    for rule in (each for each in rules if each not in all_rules()):
        hint = "".join(f"; did you mean `{PREFIX}{it}`?" for it in get_close_matches(rule, all_rules(), n=1))
        yield f"The label `{PREFIX}{rule}` names no rule{hint or '.'}"
