"""A class's ancestors, and the members that it has through them."""

import builtins
import re
from importlib import import_module

from wheelgate.analysis.api.dynamic import assigned_attributes
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Value
from wheelgate.analysis.api.resolver import Definition, Outside, Resolver, Target, Unknown
from wheelgate.analysis.source import Source
from wheelgate.memo import once

Ancestor = Definition | Outside

_MAX_DEPTH = 100
# Standard modules that are safe and quick to import, to ask what their classes supply.
_INSPECTED = frozenset(
    {"builtins", "abc", "argparse", "ast", "collections", "collections.abc", "contextlib", "datetime"}
    | {"enum", "io", "json", "logging", "threading", "typing"}
)
# Bases that add no member worth knowing, and no constructor.
_MARKERS = frozenset({"object", "ABC", "Generic", "Protocol"})
_COMPUTED = Outside("?")
_ORDERING = frozenset({"__lt__", "__le__", "__gt__", "__ge__"})


@once
def _lineages(resolver: Resolver) -> dict[str, list[Ancestor]]:
    return {}


def lineage(resolver: Resolver, owner: Definition, depth: int = 0) -> list[Ancestor]:
    """The class and its ancestors in method resolution order."""
    known = _lineages(resolver)
    if owner.dotted not in known:
        known[owner.dotted] = [_COMPUTED]  # What a base of the class's own name stands for.
        walk: list[Ancestor] = [owner]
        for base in _bases(resolver, owner) if depth < _MAX_DEPTH else [_COMPUTED]:
            walk += lineage(resolver, base, depth + 1) if isinstance(base, Definition) else [base]
        # Keeping each class's last place puts a shared ancestor after all its heirs, as C3 does.
        known[owner.dotted] = [*{each.dotted: each for each in reversed(walk)}.values()][::-1]
    return known[owner.dotted]


def _bases(resolver: Resolver, owner: Definition) -> list[Ancestor]:
    found: list[Ancestor] = []
    outer = owner.name.rpartition(".")[0]
    for base in owner.as_class.bases if owner.as_class else ():
        target = resolver.evaluate(owner.module, f"{outer}.{base}") if outer else None
        if not isinstance(target, Definition):
            target = resolver.evaluate(owner.module, base)
        if not isinstance(target, Definition | Outside) and hasattr(builtins, base):
            target = Outside(f"builtins.{base}")
        if isinstance(target, Outside):
            found += [] if last_part(target.dotted) in _MARKERS else [target]
        else:
            found.append(target if isinstance(target, Definition) and target.as_class else _COMPUTED)
    return found


def standard_class(base: Outside) -> type | None:
    module, _, name = base.dotted.replace("typing_extensions.", "typing.").rpartition(".")
    if module not in _INSPECTED:
        return None
    if name in ("NamedTuple", "TypedDict"):
        return tuple if name == "NamedTuple" else dict
    found = vars(import_module(module)).get(name)
    found = getattr(found, "__origin__", found)
    return found if isinstance(found, type) else None


def members_of(resolver: Resolver, owner: Definition) -> dict[str, Definition]:
    """The members that the wheel's own classes give `owner`, inherited ones included."""
    members: dict[str, Definition] = {}
    for ancestor in reversed(lineage(resolver, owner)):
        if isinstance(ancestor, Definition) and (facts := ancestor.as_class):
            members |= {name: _own_member(ancestor, name) for name in facts.members}
    return members


def member_of(resolver: Resolver, owner: Definition, name: str) -> Target:
    """What `owner().name` finds."""
    ancestors = lineage(resolver, owner)
    doubt = None
    for ancestor in ancestors:
        if isinstance(ancestor, Definition):
            if ancestor.as_class and name in ancestor.as_class.members:
                return _own_member(ancestor, name)
        elif (standard := standard_class(ancestor)) is None:
            supplier = "a computed base class" if ancestor == _COMPUTED else f"its base `{ancestor.dotted}`"
            doubt = doubt or Unknown(supplier)
        elif any(name in vars(each) for each in standard.__mro__[:-1]):
            return Outside(f"{ancestor.dotted}.{name}")
    if hasattr(object, name) and name not in _ORDERING:
        return Outside(f"builtins.object.{name}")
    hidden = [_hidden(resolver, each, name) for each in ancestors if isinstance(each, Definition)]
    return max(filter(None, [*hidden, doubt]), key=lambda each: each.likely, default=None)


def _own_member(owner: Definition, name: str) -> Definition:
    members = owner.as_class.members if owner.as_class else {}
    bindings = members[name]
    if isinstance(bindings[0], Value) and bindings[0].alias in members:
        bindings = members[bindings[0].alias]
    return Definition(owner.module, f"{owner.name}.{name}", owner.path, bindings)


def _hidden(resolver: Resolver, owner: Definition, name: str) -> Unknown | None:
    """How a class may have a member that its body does not bind."""
    facts = owner.as_class
    if facts is None:
        return None
    assigned = resolver.contents.fact(owner.path, _set_by_methods, span_of(resolver, owner)) or frozenset()
    if name in assigned:
        return Unknown("an assignment to the instance", likely=True)
    decorators = [each for each in facts.decorators if each.last not in ("final", "runtime_checkable")]
    if name in _ORDERING and decorators:
        return Unknown(f"`@{decorators[0].name}`", likely=True)
    if any(name in each.words for each in decorators):
        return Unknown("a class decorator", likely=True)
    if name.startswith("__"):  # Python looks special methods up on the class alone.
        return None
    for hook in ("__getattr__", "__getattribute__"):
        if hook in facts.members:
            return Unknown(f"`{owner.name}.{hook}`")
    in_module = resolver.contents.fact(owner.path, assigned_attributes) or ()
    if "*" in assigned or (last_part(owner.name), "*") in in_module:
        return Unknown("`setattr`")
    if facts.metaclass and last_part(facts.metaclass) != "ABCMeta":
        return Unknown(f"its metaclass `{facts.metaclass}`")
    return None


def span_of(resolver: Resolver, definition: Definition) -> tuple[int, int]:
    """Its first and last line in the outline, where a function ends with its header."""
    scope = resolver.namespace(definition.module).scope_at(definition.path)
    return scope.lines.get(definition.name, (0, 0)) if scope else (0, 0)


def _set_by_methods(source: Source, span: tuple[int, int]) -> frozenset[str]:
    first, last = span
    text = "".join(each.text for line, each in source.functions.items() if first <= line <= last)
    text += "\n".join(source.split[0].split("\n", last)[first:last])  # Methods of one line.
    pairs = assigned_attributes(Source(re.sub(r"coding[:=]", "", text).encode(errors="replace")))
    return frozenset(name for owner, name in pairs if owner in ("self", "cls"))
