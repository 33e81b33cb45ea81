"""Whether a property can be assigned to."""

from wheelgate.python.classes import ancestors_of, members_in
from wheelgate.python.model import Class, Function
from wheelgate.python.resolver import Resolver
from wheelgate.python.targets import Definition


def has_setter(code: Class, name: str) -> bool:
    later = code.block.history.get(name, ())[1:]
    return any(isinstance(each, Function) and f"{name}.setter" in each.decorator_names for each in later)


def lost_setter(old: Resolver, new: Resolver, before: Definition, after: Definition, name: str) -> bool:
    """Only a plain `@property` is sure to refuse, and only if the class does not handle assignment itself."""
    was, now = _owner(old, before, name), _owner(new, after, name)
    if not (was and now and has_setter(was, name)) or _owner(new, after, "__setattr__"):
        return False
    return all(
        isinstance(each, Function) and [*each.decorator_names] == ["property"]
        for each in now.block.history.get(name, [None])
    )


def _owner(resolver: Resolver, heir: Definition, name: str) -> Class | None:
    owners = (each for each in ancestors_of(resolver, heir) if name in members_in(each))
    return next((each.as_class for each in owners if isinstance(each, Definition)), None)
