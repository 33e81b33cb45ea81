"""Whether a property can be assigned to."""

from wheelgate.python.index.classes import owners_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.summary.model import Binding


def has_setter(owner: Definition, name: str) -> bool:
    later = _history(owner, name)[1:]
    return bool(later) and any(f"{name}.setter" in getattr(each, "decorator_names", ()) for each in later)


def lost_setter(old: Index, new: Index, before: Definition, after: Definition, name: str) -> bool:
    """Only a plain `@property` is sure to refuse, and only if the class does not handle assignment itself."""
    was, now = owners_of(old, before, name), owners_of(new, after, name)
    if not (was and now and has_setter(was[0], name)) or owners_of(new, after, "__setattr__"):
        return False
    decorators = [[each.name for each in header.decorators] for header in now[0].member(name).functions]
    is_only_getter = len(_history(now[0], name)) == len(decorators) > 0
    return is_only_getter and all(names == ["property"] for names in decorators)


def _history(owner: Definition, name: str) -> list[Binding]:
    return code.block.history.get(name, []) if (code := owner.as_class) else []
