"""How a rule is declared, and the list of all of them."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from msgspec import Struct

import wheelgate.rules
from wheelgate.compare import Comparison
from wheelgate.model import Severity


class Violation(Struct, frozen=True):
    """What a rule found, before the policy gives it a severity and a status. `backticks` mark code."""

    subject: str
    # Says what changed, and makes sense on its own.
    message: str
    # Tells this change from another to the same subject, for the fingerprint. No version or line number.
    change: str = ""
    path: str | None = None
    line: int | None = None
    details: tuple[str, ...] = ()
    # Only likely, so never an error, whatever the policy says of the rule.
    uncertain: bool = False
    # These replace the rule's own.
    effect: str = ""
    fix: str = ""


Check = Callable[[Comparison], Iterable[Violation]]


class Rule(Struct, frozen=True):
    id: str
    severity: Severity
    subject: str
    effect: str
    fix: str
    check: Check


_DECLARED: list[Rule] = []


def rule(
    rule_id: str, severity: Severity, *, subject: str, effect: str, fix: str
) -> Callable[[Check], Check]:
    """Declare a rule. The function's docstring is its section in the manual, and opens with a summary line.

    `subject` says what the subjects are, `effect` whom a violation hurts and `fix` how to mend it.
    Findings are listed in the order in which the function yields them.
    """

    def declare(check: Check) -> Check:
        _DECLARED.append(Rule(rule_id, severity, subject, effect, fix, check))
        return check

    return declare


@cache
def families() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(wheelgate.rules.__path__)))


def rules_of(family: str) -> list[Rule]:
    """Loading a family loads its analysis, so each is loaded only when it is asked for."""
    module = import_module(f"wheelgate.rules.{family}")
    return [each for each in _DECLARED if each.check.__module__ == module.__name__]


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by id, family by family."""
    return {each.id: each for family in families() for each in rules_of(family)}
