"""A class's ancestors, and the members that it has through them."""

import builtins
from importlib import import_module

from wheelgate.memo import once
from wheelgate.python.model import Alternatives, Assignment, Block, Class
from wheelgate.python.nodes import dotted, last_part, unsubscripted
from wheelgate.python.reader import model_of
from wheelgate.python.records import TYPING, as_record, record_made_by
from wheelgate.python.resolver import Resolver
from wheelgate.python.side_effects import (
    ANY_NAME,
    attribute_set,
    fillers_of,
    is_called_as_attribute,
    is_quoted,
)
from wheelgate.python.signatures import opaque
from wheelgate.python.targets import LIKELY, Definition, Outside, Target, Unknown, informativeness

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
# They set only the attributes that other code has given an instance.
_RESTORERS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")
_ORDERING = frozenset({"__lt__", "__le__", "__gt__", "__ge__"})


@once
def _ancestries(resolver: Resolver) -> dict[str, list[Ancestor]]:
    return {}


def ancestors_of(resolver: Resolver, owner: Definition, depth: int = 0) -> list[Ancestor]:
    """The class and its ancestors in method resolution order."""
    known = _ancestries(resolver)
    if owner.dotted not in known:
        known[owner.dotted] = [_COMPUTED]  # What a base of the class's own name stands for.
        walk: list[Ancestor] = [owner]
        for base in _bases(resolver, owner) if depth < _MAX_DEPTH else [_COMPUTED]:
            walk += ancestors_of(resolver, base, depth + 1) if isinstance(base, Definition) else [base]
        # Keeping each class's last place puts a shared ancestor after all its heirs, as C3 does.
        known[owner.dotted] = [*{each.dotted: each for each in reversed(walk)}.values()][::-1]
    return known[owner.dotted]


def _bases(resolver: Resolver, owner: Definition) -> list[Ancestor]:
    found: list[Ancestor] = []
    outer = owner.name.rpartition(".")[0]
    for node in owner.as_class.bases if owner.as_class else ():
        base = dotted(unsubscripted(node)) or "?"
        target = resolver.evaluate(owner.module, f"{outer}.{base}") if outer else None
        if hasattr(builtins, base) and base not in resolver.namespace(owner.module).block.bound:
            target = Outside(f"builtins.{base}")
        elif not isinstance(target, Definition):
            target = resolver.evaluate(owner.module, base)
        if base.startswith(TYPING):
            target = Outside(base.replace(TYPING, "typing"))
        target = record_made_by(resolver, owner, node, f"{owner.name}._base") or as_record(resolver, target)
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
    for ancestor in ancestors_of(resolver, owner):
        if name in members_in(ancestor) and isinstance(ancestor, Definition):
            return ancestor.member(name)
    return None


def members_in(ancestor: Ancestor) -> dict[str, Alternatives]:
    return ancestor.members if isinstance(ancestor, Definition) else {}


def member_of(resolver: Resolver, owner: Definition, name: str) -> Target:
    """What `owner().name` finds."""
    ancestors = ancestors_of(resolver, owner)
    candidates: list[Target] = []
    for ancestor in ancestors:
        if isinstance(ancestor, Definition):
            if name in members_in(ancestor):
                return ancestor.member(name)
        elif (standard := standard_class(ancestor)) is None:
            supplier = "a computed base class" if ancestor == _COMPUTED else f"its base `{ancestor.dotted}`"
            candidates.append(Unknown("possible", supplier))
        elif any(name in vars(each) for each in standard.__mro__[:-1]):
            return Outside(f"{ancestor.dotted}.{name}")
    if hasattr(object, name) and name not in _ORDERING:
        return Outside(f"builtins.object.{name}")
    candidates += [_hidden(resolver, each, name) for each in ancestors if isinstance(each, Definition)]
    return max(candidates, key=informativeness)


def _hidden(resolver: Resolver, owner: Definition, name: str) -> Target:
    """How a class may have a member that its body does not bind."""
    code, module = owner.as_class, model_of(resolver.contents, owner.path)
    if code is None or module is None or not resolver.namespace(owner.module).is_readable:
        return LIKELY
    for receiver in ("self", "cls"):
        if (is_data := attribute_set(code.block, receiver, name)) is not None:
            is_literal = is_data and not is_called_as_attribute(module, name)
            value = Assignment(name, code.statement, "literal" if is_literal else "value")
            return Definition(owner.module, f"{owner.name}.{name}", owner.path, (value,))
    if any(name in _ORDERING or name in each.words for each in code.decorators):
        return LIKELY
    if (means := _dynamic_means(module, code, owner.name, name)) is None:
        return None
    # A computed name is often a prefix and a listed word, as in `visit_Add`.
    is_listed = any(is_quoted(module, word) for word in (name, name.partition("_")[2]) if word)
    return LIKELY if is_listed else Unknown("possible", means)


def _dynamic_means(module: Block, code: Class, title: str, name: str) -> str | None:
    if fillers := fillers_of(code.block):
        return fillers[0].means
    if last_part(code.metaclass) not in ("", "ABCMeta"):
        return f"its metaclass `{last_part(code.metaclass)}`"
    handles = [code.name, *(["cls"] if opaque(code.decorators) else [])]
    if any(attribute_set(module, each, ANY_NAME) is not None for each in handles):
        return "`setattr`"
    if name.startswith("__"):  # Python looks special methods up on the class alone.
        return None
    if hook := next((each for each in ("__getattr__", "__getattribute__") if each in code.block.bound), None):
        return f"`{title}.{hook}`"
    methods = (each.block for each in code.block.nested.values() if each.name not in _RESTORERS)
    return "`setattr`" if _sets_any(code.block) and any(map(_sets_any, methods)) else None


def _sets_any(block: Block) -> bool:
    return any(attribute_set(block, each, ANY_NAME) is not None for each in ("self", "cls"))
