"""Whether a property can be assigned to."""

from wheelgate.python.index.classes import ancestors_of, members_in
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.summary.model import Binding, Function


def has_setter(owner: Definition, name: str) -> bool:
    return any(
        isinstance(each, Function) and f"{name}.setter" in each.decorator_names
        for each in _history(owner, name)[1:]
    )


def lost_setter(old: Index, new: Index, before: Definition, after: Definition, name: str) -> bool:
    """Only a plain `@property` is sure to refuse, and only if the class does not handle assignment itself."""
    was, now = _owner(old, before, name), _owner(new, after, name)
    if not (was and now and has_setter(was, name)) or _owner(new, after, "__setattr__"):
        return False
    decorators = [[each.name for each in header.decorators] for header in now.member(name).functions]
    return len(_history(now, name)) == len(decorators) > 0 and all(
        each == ["property"] for each in decorators
    )


def _history(owner: Definition, name: str) -> list[Binding]:
    return code.block.history.get(name, []) if (code := owner.as_class) else []


def _owner(index: Index, heir: Definition, name: str) -> Definition | None:
    owners = (each for each in ancestors_of(index, heir) if name in members_in(each))
    return next((each for each in owners if isinstance(each, Definition)), None)
