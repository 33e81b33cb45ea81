"""The rules' own descriptions, as `wheelgate rules` prints them and docs/rules.md holds them."""

import inspect

from wheelgate.rules.registry import Rule, all_rules


def summary_of(rule: Rule) -> str:
    return _description(rule).partition("\n\n")[0].replace("\n", " ")


def section_of(rule: Rule) -> str:
    """Markdown."""
    facts = [
        f"- **Default:** {rule.severity}",
        f"- **Subject:** {rule.subject}",
        f"- **Effect:** {rule.effect}",
        f"- **Fix:** {rule.fix}",
    ]
    summary, _, rest = _description(rule).partition("\n\n")
    return "\n\n".join(filter(None, [f"## {rule.id}", summary, "\n".join(facts), rest])) + "\n"


def rule_list() -> str:
    width = max(map(len, all_rules()))
    return "".join(
        f"{each.id:<{width}}  {each.severity:<7}  {summary_of(each)}\n" for each in all_rules().values()
    )


def _description(rule: Rule) -> str:
    return inspect.getdoc(rule.check) or ""
