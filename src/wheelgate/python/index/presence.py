"""Whether a module has a name: the one question that most rules have for the index."""

from collections.abc import Callable
from typing import Literal

from wheelgate.python.index.classes import member_of
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import Definition, OwnModule, Target, Unknown
from wheelgate.python.nodes import last_part
from wheelgate.python.versions.stdlib import IMPLICIT_NAMES
from wheelgate.wheel.contents import Contents

Presence = Literal["yes", "no", "maybe"]


def presence(
    contents: Contents, module: str, dotted_name: str, counts: Callable[[str], bool] = bool
) -> Presence:
    """Whether `dotted_name`, such as `main` or `App.run`, can be reached from `module`.

    Submodules count, and so does a name that is imported from outside the wheel. "no" is certain.
    An empty name asks about the module itself. Any file that `counts` may set the name from outside.
    """
    index = index_of(contents)
    target: Target = index.module(module)
    if target and not isinstance(target, OwnModule):
        return "maybe"
    owner = last_part(module)
    for part in filter(None, dotted_name.split(".")):
        if target is None:
            break
        if isinstance(target, OwnModule):
            if part in IMPLICIT_NAMES:
                return "maybe"
            owner, target = last_part(target.dotted), index.lookup(target.dotted, part)
        elif isinstance(target, Definition) and target.as_class:
            owner, target = last_part(target.name), member_of(index, target, part)
        else:
            return "maybe"
        if target is None and any(map(counts, index.files.setters(owner, part))):
            return "maybe"
    return "no" if target is None else "maybe" if isinstance(target, Unknown) else "yes"
