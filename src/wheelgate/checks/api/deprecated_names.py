"""All the public API that one module deprecates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.checks.api.deprecation import Deprecation, of_definition, of_name, of_parameter, said_by_module
from wheelgate.checks.api.exporters import exported_path
from wheelgate.memo import once_each
from wheelgate.python.index.deprecations import may_be_deprecated
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.roles.visibility import is_private, is_public


class Deprecated(NamedTuple):
    """`path` is how users know it, as in `pkg.Client.get(timeout=…)`, and `home` is where it is defined."""

    path: str
    home: str
    deprecation: Deprecation


@once_each
def deprecated_in(index: Index, module: str) -> list[Deprecated]:
    """What is deprecated as a whole comes without its parts."""
    space = index.namespace(module)
    is_open = is_public(index.contents, module, space.module.path)
    if is_open and (whole := said_by_module(index, module)).deprecated:
        return [Deprecated(module, module, whole)]
    found = []
    for name in sorted(name for name in space.names if not is_private(name)):
        if parts := dict(_parts_of_name(index, module, name)):
            home = f"{module}.{name}"
            path = exported_path(index, module, name, index.lookup(module, name))
            if path or is_public(index.contents, home, space.module.path):
                found += [Deprecated((path or home) + part, home + part, parts[part]) for part in parts]
    return found


def _parts_of_name(index: Index, module: str, name: str) -> Iterator[tuple[str, Deprecation]]:
    space = index.namespace(module)
    bound = space.bound(name)
    is_suspect = any(map(may_be_deprecated, bound.bindings)) if bound else space.lazy
    # An import repeats what its origin says.
    if bound and not (bound.is_callable or bound == index.lookup(module, name)):
        return
    if is_suspect and (whole := of_name(index, module, name)).deprecated:
        yield "", whole
    elif bound:
        yield from _parameters(index, bound, "")
        for member in (each for each in bound.members if not is_private(each)):
            if any(map(may_be_deprecated, bound.members[member])):
                part = "" if member == "__init__" else f".{member}"
                whole = of_definition(index, bound.member(member))
                yield from (
                    [(part, whole)] if whole.deprecated else _parameters(index, bound.member(member), part)
                )


def _parameters(index: Index, owner: Definition, part: str) -> list[tuple[str, Deprecation]]:
    return [(f"{part}({name}=…)", found) for name, found in deprecated_parameters(index, owner).items()]


def deprecated_parameters(index: Index, owner: Definition) -> dict[str, Deprecation]:
    """Only those that the function's strings or docstring name are evaluated."""
    if not ((function := owner.as_function) and may_be_deprecated(function)):
        return {}
    words = set(re.findall(r"\w+", f"{function.statement.uses.strings} {function.notice}"))
    named = (each.name for each in function.header.signature if each.name in words)
    return {name: found for name in named if (found := of_parameter(index, owner, name)).deprecated}
