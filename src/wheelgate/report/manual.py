"""The rules' own descriptions, as `wheelgate rules` prints them and the manual holds them."""

import inspect
import textwrap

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


def rule_list(width: int | None = None) -> str:
    """With a `width`, summaries wrap in their column."""
    longest, lines = max(map(len, all_rules())), []
    for rule in all_rules().values():
        lead = f"{rule.id:<{longest}}  {rule.severity:<7}  "
        pieces = textwrap.wrap(summary_of(rule), max(width - len(lead), 20)) if width else [summary_of(rule)]
        lines.append(lead + f"\n{' ' * len(lead)}".join(pieces) + "\n")
    return "".join(lines)


def _description(rule: Rule) -> str:
    return inspect.getdoc(rule.check) or ""
