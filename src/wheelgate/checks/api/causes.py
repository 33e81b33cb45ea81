"""The one sentence under which findings with a common origin are shown together."""

from collections import Counter

from wheelgate.checks.api.changes import ApiChange
from wheelgate.checks.api.differences import Alteration, Loss
from wheelgate.checks.api.drifts import Drift
from wheelgate.checks.api.removed_features import removed_features
from wheelgate.checks.api.removed_modules import removed_modules
from wheelgate.checks.api.search import api_changes
from wheelgate.memo import once
from wheelgate.plaintext import short_name, shorten, some_of
from wheelgate.python.calls.constructors import constructor_of
from wheelgate.python.index.classes import Ancestor, ancestors_of, class_around, owners_of
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.presence import presence
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import last_part
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.modules import lineage


def cause_of(comparison: Comparison, change: ApiChange | str) -> str:
    """For a change, or the name of a removed module. Empty for a finding that stands alone."""
    return _shared_causes(comparison).get(change, "")


@once
def _shared_causes(comparison: Comparison) -> dict[ApiChange | str, str]:
    gone = _of_features(comparison)
    siblings: dict[str, list[str]] = {}
    for name in (each.module.name for each in removed_modules(comparison) if each.module.name not in gone):
        siblings.setdefault(name.rpartition(".")[0] or name, []).append(name)
    for parent, names in siblings.items():
        listed = some_of([f"`{last_part(name)}`" for name in names])
        several = f"The package `{parent}` lost the modules {listed}."
        gone |= dict.fromkeys(names, several if len(names) > 1 else f"The module `{names[0]}` is gone.")
    causes: dict[ApiChange | str, str] = {
        each.module.name: gone[each.module.name] for each in removed_modules(comparison)
    }
    for change in api_changes(comparison):
        match change.difference:
            case Loss() as loss:
                causes[change] = _of_loss(comparison, change, loss, gone)
            case Alteration() as altered:
                causes[change] = _of_alteration(comparison, altered)
            case Drift() as drift:
                causes[change] = _of_drift(index_of(comparison.old), drift)
    counts = Counter(causes.values())
    return {key: cause for key, cause in causes.items() if counts[cause] > 1}


def _of_features(comparison: Comparison) -> dict[str, str]:
    causes: dict[str, str] = {}
    for name, modules in removed_features(comparison).items():
        listed = some_of([f"`{last_part(each)}`" for each in modules], 3)
        cause = f"`{name}` is gone, with the {len(modules):,} modules that it used: {listed}."
        causes |= dict.fromkeys([name, *modules], cause)
    return causes


def _of_drift(old: Index, drift: Drift) -> str:
    titles = {each: "the result" if each.part == "return" else f"`{each.part}`" for each in drift.shifts}
    parts = some_of([titles[each] + f" to `{shorten(each.after, 40)}`" * bool(each.after) for each in titles])
    if drift.aspect == "base":
        return f"Classes no longer descend from {parts}."
    if not (owner := class_around(old, drift.old)):
        return ""
    root = _first_to_have(old, owner, name := last_part(drift.old.name))
    return f"In `{name}`, classes based on `{root.dotted}` changed the {drift.aspect} of {parts}."


def _of_loss(comparison: Comparison, change: ApiChange, loss: Loss, gone: dict[str, str]) -> str:
    """`gone` has the causes of removed modules, and of the functions that they went with."""
    if not isinstance(old := loss.old, Definition):
        return f"`{getattr(old, 'dotted', change.subject)}` is no longer offered."
    if old.dotted in gone:
        return gone[old.dotted]
    if loss.owner:
        name = last_part(old.name)
        root = _first_to_have(index_of(comparison.old), loss.owner, name)
        if root == loss.owner or presence(comparison.new, root.module, root.name) != "no":
            return f"Classes based on `{root.dotted}` lost `{name}`."
        old = root  # The member went with the base that had it.
    if removed := next((each for each in lineage(old.module) if each in gone), None):
        return gone[removed]
    is_there = presence(comparison.new, old.module, old.name) == "yes"
    return f"`{old.dotted}` is {'no longer re-exported' if is_there else 'gone'}."


def _of_alteration(comparison: Comparison, altered: Alteration) -> str:
    old, new = index_of(comparison.old), index_of(comparison.new)
    if dropped := _dropped(altered):
        return f"Calls can no longer pass {dropped} to {some_of(_callees(comparison)[dropped], 3)}."
    if not (owner := class_around(old, altered.old)):
        return ""
    if altered.old.generated:
        changed = (each for each in reversed(ancestors_of(old, owner)) if _has_other_fields(old, new, each))
        return f"The fields of `{next(changed, owner).dotted}` changed."
    sides = (altered.old, altered.new)
    before, after = ({*side.functions[-1].signature} if side.functions else set() for side in sides)
    names = some_of(sorted({f"`{each.name}`" for each in before ^ after}))
    root = _first_to_have(old, owner, name := last_part(altered.old.name))
    return f"Classes based on `{root.dotted}` changed {f'{names} in ' * bool(names)}`{name}`."


def _dropped(altered: Alteration) -> str:
    """The parameters whose loss is all that breaks, unless they are fields."""
    names = altered.how.dropped if altered.how and not altered.old.generated else ()
    return some_of(sorted(f"`{name}`" for name in names if "*" not in name))


@once
def _callees(comparison: Comparison) -> dict[str, list[str]]:
    """The functions that lost each set of parameters."""
    callees: dict[str, list[str]] = {}
    for change in api_changes(comparison):
        if isinstance(altered := change.difference, Alteration):
            callees.setdefault(_dropped(altered), []).append(f"`{short_name(altered.old.dotted)}`")
    return callees


def _has_other_fields(old: Index, new: Index, ancestor: Ancestor) -> bool:
    if not isinstance(ancestor, Definition) or ancestor.module not in new.modules:
        return False
    now = new.resolve(ancestor.module, ancestor.name)
    before, after = constructor_of(old, ancestor), isinstance(now, Definition) and constructor_of(new, now)
    return bool(before and after and before.functions != after.functions)


def _first_to_have(index: Index, owner: Definition, name: str) -> Definition:
    return [owner, *owners_of(index, owner, name)][-1]
