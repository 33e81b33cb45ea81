"""A class's ancestors, and the members that it has through them."""

import builtins
from bisect import bisect_left
from importlib import import_module

from wheelgate.analysis.api.decorators import opaque
from wheelgate.analysis.api.dynamic import assigned_attributes, instance_attributes, quoted_names
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Binding, Class, Value
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import LIKELY, Definition, Outside, Target, Unknown, informativeness
from wheelgate.memo import once

Ancestor = Definition | Outside

_MAX_DEPTH = 100
# Standard modules that are safe and quick to import, to ask what their classes supply.
_INSPECTED = frozenset(
    {"builtins", "abc", "argparse", "ast", "collections", "collections.abc", "contextlib", "datetime"}
    | {"enum", "io", "json", "logging", "logging.handlers", "threading", "typing", "types", "unittest"}
    | {"asyncio", "concurrent.futures", "configparser", "html.parser", "http.client", "http.server", "os"}
    | {"importlib.abc", "numbers", "optparse", "pathlib", "pickle", "queue", "socketserver", "string"}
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
        if hasattr(builtins, base) and base not in resolver.namespace(owner.module).scope.bindings:
            target = Outside(f"builtins.{base}")
        elif not isinstance(target, Definition):
            target = resolver.evaluate(owner.module, base)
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


def declared_member(resolver: Resolver, owner: Definition, name: str) -> Definition | None:
    """The member as the body of the nearest of the wheel's own classes binds it."""
    for ancestor in lineage(resolver, owner):
        if name in members_in(ancestor) and isinstance(ancestor, Definition):
            return own_member(ancestor, name)
    return None


def members_in(ancestor: Ancestor) -> dict[str, tuple[Binding, ...]]:
    facts = ancestor.as_class if isinstance(ancestor, Definition) else None
    return facts.members if facts else {}


def member_of(resolver: Resolver, owner: Definition, name: str) -> Target:
    """What `owner().name` finds."""
    ancestors = lineage(resolver, owner)
    candidates: list[Target] = []
    for ancestor in ancestors:
        if isinstance(ancestor, Definition):
            if name in members_in(ancestor):
                return own_member(ancestor, name)
        elif (standard := standard_class(ancestor)) is None:
            supplier = "a computed base class" if ancestor == _COMPUTED else f"its base `{ancestor.dotted}`"
            candidates.append(Unknown("possible", supplier))
        elif any(name in vars(each) for each in standard.__mro__[:-1]):
            return Outside(f"{ancestor.dotted}.{name}")
    if hasattr(object, name) and name not in _ORDERING:
        return Outside(f"builtins.object.{name}")
    candidates += [_hidden(resolver, each, name) for each in ancestors if isinstance(each, Definition)]
    return max(candidates, key=informativeness)


def own_member(owner: Definition, name: str) -> Definition:
    members = members_in(owner)
    bindings = members[name]
    if isinstance(bindings[0], Value) and bindings[0].alias in members:
        bindings = members[bindings[0].alias]
    return Definition(owner.module, f"{owner.name}.{name}", owner.path, bindings)


def _hidden(resolver: Resolver, owner: Definition, name: str) -> Target:
    """How a class may have a member that its body does not bind."""
    facts = owner.as_class or Class({})
    assigned = _set_by_methods(resolver, owner)
    if name in assigned:
        value = Value(form="literal" if assigned[name] else "other")
        return Definition(owner.module, f"{owner.name}.{name}", owner.path, (value,))
    if any(name in _ORDERING or name in each.words for each in facts.decorators):
        return LIKELY
    if (means := _dynamic_means(resolver, owner, facts, name, "*" in assigned)) is None:
        return None
    quoted = resolver.contents.fact(owner.path, quoted_names) or ()
    # A computed name is often a prefix and a listed word, as in `visit_Add`.
    return LIKELY if name in quoted or name.partition("_")[2] in quoted else Unknown("possible", means)


def _set_by_methods(resolver: Resolver, owner: Definition) -> dict[str, bool]:
    methods = resolver.contents.fact(owner.path, instance_attributes) or []
    first, last = span_of(resolver, owner)
    start, end = (bisect_left(methods, line, key=lambda each: each[0]) for line in (first, last + 1))
    # The first assignment, usually in `__init__`, says most.
    return {name: is_data for _, names in reversed(methods[start:end]) for name, is_data in names.items()}


def _dynamic_means(
    resolver: Resolver, owner: Definition, facts: Class, name: str, sets_any: bool
) -> str | None:
    if facts.filled_by:
        return facts.filled_by
    if last_part(facts.metaclass) not in ("", "ABCMeta"):
        return f"its metaclass `{facts.metaclass}`"
    handles = [last_part(owner.name), *(["cls"] if opaque(facts.decorators) else [])]
    if any("*" in (resolver.contents.fact(owner.path, assigned_attributes, each) or ()) for each in handles):
        return "`setattr`"
    if name.startswith("__"):  # Python looks special methods up on the class alone.
        return None
    hook = next((hook for hook in ("__getattr__", "__getattribute__") if hook in facts.members), None)
    return f"`{owner.name}.{hook}`" if hook else "`setattr`" if sets_any else None


def span_of(resolver: Resolver, definition: Definition) -> tuple[int, int]:
    """Its first and last line in the outline, where a function ends with its header."""
    scope = resolver.namespace(definition.module).scope_at(definition.path)
    lines = scope.lines if scope else {}
    return lines.get(definition.name) or lines.get(definition.name.rpartition(".")[0], (0, 0))


def text_of(resolver: Resolver, function: Definition) -> str:
    """A function's source, or nothing if it has no lines of its own."""
    functions = resolver.contents.source(function.path).split[1]
    line = span_of(resolver, function)[0]
    index = bisect_left(functions, line, key=lambda each: each.line)
    return "".join(each.text for each in functions[index : index + 1] if each.line == line)
