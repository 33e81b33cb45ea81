"""Whether a module has a name: the one question that most rules have for the resolver."""

from collections.abc import Callable
from typing import Literal

from wheelgate.python.classes import member_of
from wheelgate.python.nodes import last_part
from wheelgate.python.patching import is_set_elsewhere
from wheelgate.python.resolver import resolver_of
from wheelgate.python.targets import Definition, OwnModule, Target, Unknown
from wheelgate.wheel.contents import Contents

Presence = Literal["yes", "no", "maybe"]

# What the import system and the module type give every module.
IMPLICIT_NAMES = frozenset(
    {"__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "__loader__", "__dict__"}
    | {"__class__", "__builtins__", "__cached__", "__annotations__"}
)


def presence(
    contents: Contents, module: str, dotted_name: str, counts: Callable[[str], bool] = bool
) -> Presence:
    """Whether `dotted_name`, such as `main` or `App.run`, can be reached from `module`.

    Submodules count, and so does a name that is imported from outside the wheel. "no" is certain.
    An empty name asks about the module itself. Any file that `counts` may set the name from outside.
    """
    resolver = resolver_of(contents)
    target: Target = resolver.module(module)
    if target and not isinstance(target, OwnModule):
        return "maybe"
    owner = last_part(module)
    for part in filter(None, dotted_name.split(".")):
        if target is None:
            break
        if isinstance(target, OwnModule):
            if part in IMPLICIT_NAMES:
                return "maybe"
            owner, target = last_part(target.dotted), resolver.lookup(target.dotted, part)
        elif isinstance(target, Definition) and target.as_class:
            owner, target = last_part(target.name), member_of(resolver, target, part)
        else:
            return "maybe"
        if target is None and is_set_elsewhere(contents, owner, part, counts):
            return "maybe"
    return "no" if target is None else "maybe" if isinstance(target, Unknown) else "yes"
