"""The public API that one module deprecates."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wheelgate.checks.api.deprecation import Deprecation, of_definition, of_name, of_parameter, said_by_module
from wheelgate.checks.api.exporters import exported_path
from wheelgate.python.index.deprecations import access_deprecation, deprecation_hints
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Target
from wheelgate.python.summary.model import Import
from wheelgate.roles.visibility import is_private, is_public

# Evaluating is slow, so each question says which definitions can matter to it.
Selection = Callable[[Definition], bool]


class Deprecated(NamedTuple):
    """`path` is how users know it, as in `pkg.Client.get(timeout=…)`, and `home` is where it is defined."""

    path: str
    home: str
    deprecation: Deprecation


def hints_of(definition: Target) -> set[str]:
    bindings = definition.bindings if isinstance(definition, Definition) else ()
    return {hint for binding in bindings for hint in deprecation_hints(binding)}


def deprecated_in(index: Index, module: str, selects: Selection) -> Iterator[Deprecated]:
    """What is deprecated as a whole comes without its parts."""
    space = index.namespace(module)
    if (whole := said_by_module(index, module)).deprecated and is_public(index.contents, module, space.path):
        yield Deprecated(module, module, whole)
        return
    for name in (name for name in space.names if not is_private(name)):
        if parts := dict(_parts_of(index, module, name, selects)):
            home = f"{module}.{name}"
            path = exported_path(index, module, name, index.lookup(module, name))
            if path or is_public(index.contents, home, space.path):
                yield from (Deprecated((path or home) + part, home + part, parts[part]) for part in parts)


def deprecated_parameters(index: Index, owner: Definition) -> dict[str, Deprecation]:
    """Only those that the function's strings or docstring name are evaluated."""
    if not ((function := owner.as_function) and hints_of(owner)):
        return {}
    words = set(re.findall(r"\w+", f"{function.statement.uses.strings} {function.notice}"))
    named = (each.name for each in function.header.signature if each.name in words)
    return {name: found for name in named if (found := of_parameter(index, owner, name)).deprecated}


def _parts_of(index: Index, module: str, name: str, selects: Selection) -> Iterator[tuple[str, Deprecation]]:
    space = index.namespace(module)
    if not (bound := space.bound(name)):
        # What `__getattr__` only passes on is reported where it is defined.
        if space.lazy and access_deprecation(index, module, name):
            yield "", of_name(index, module, name)
        return
    if isinstance(bound.bindings[0], Import):
        return
    if selects(bound):
        if (whole := of_name(index, module, name)).deprecated:
            yield "", whole
            return
        yield from _parameters_of(index, bound, "")
    for member_name in (each for each in bound.members if not is_private(each)):
        if selects(member := bound.member(member_name)):
            if (whole := of_definition(index, member)).deprecated:
                yield f".{member_name}", whole
            else:
                yield from _parameters_of(
                    index, member, "" if member_name == "__init__" else f".{member_name}"
                )


def _parameters_of(index: Index, owner: Definition, part: str) -> list[tuple[str, Deprecation]]:
    return [(f"{part}({name}=…)", found) for name, found in deprecated_parameters(index, owner).items()]
