"""Follows a keyword argument through `**kwargs`, to whatever takes, refuses or ignores it."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wheelgate.checks.api.compatibility import Incompatibility, described
from wheelgate.checks.api.constructors import constructor_of
from wheelgate.checks.api.decorators import is_adapter, is_framework_hook
from wheelgate.checks.api.exporters import is_reachable
from wheelgate.plaintext import some_of
from wheelgate.python.bodies import collector_of, is_placeholder, keyword_use, names_used
from wheelgate.python.classes import ancestors_of, declared_member, members_in
from wheelgate.python.model import Function
from wheelgate.python.nodes import dotted, last_part
from wheelgate.python.resolver import Resolver
from wheelgate.python.side_effects import is_quoted
from wheelgate.python.signatures import opaque
from wheelgate.python.targets import Definition

# Forwarding may go in circles, or fan out at each step.
_MAX_STEPS = 24


class Fate(NamedTuple):
    """What becomes of a keyword, and in which function. One that is `leaked` newly reaches code we cannot read."""

    outcome: Literal["taken", "unknown", "refused", "ignored", "leaked"]
    place: Definition


def keyword_break(
    old: Resolver, new: Resolver, before: Definition, after: Definition
) -> Incompatibility | None:
    if not (lost := _lost_keywords(old, new, before, after)):
        return None
    (name, fate), *others = sorted(lost.items(), key=lambda each: each[1].outcome == "leaked")
    place = "it" if fate.place is after else f"`{fate.place.name}`, to which it is passed on,"
    example = (
        f"`{{}}({name}=…)` "
        + {
            "refused": f"now fails: {place} takes no `{name}`",
            "ignored": f"now has no effect: {place} collects `{name}` and never reads it",
            "leaked": f"may now fail: it no longer pops `{name}`, and passes it on to code outside the wheel",
        }[fate.outcome]
    )
    if others:
        example += f". It also lost {some_of([f'`{each}`' for each, _ in others])}"
    aspect: Literal["leak", "keywords"] = "leak" if fate.outcome == "leaked" else "keywords"
    return Incompatibility(aspect, example, described(before), described(after), dropped=tuple(lost))


def _lost_keywords(old: Resolver, new: Resolver, before: Definition, after: Definition) -> dict[str, Fate]:
    """The keywords that had an effect, and that now end in `**kwargs` or in a function that lacks them."""
    if not (_function(before) and _function(after)) or not any(map(_collects, (before, after))):
        return {}
    if any(map(is_framework_hook, [*before.functions, *after.functions])):
        return {}
    named = _keywords(after)
    lost = {}
    for name, taker in _taken_by(old, before).items():
        if name in named or name.startswith("_"):
            continue
        fate = _fate(new, after, name)
        if fate.outcome == "unknown" and taker is before and _is_leaked(new, before, after, name):
            fate = Fate("leaked", after)
        is_lost = fate.outcome in ("refused", "ignored", "leaked") and _had_effect(taker, name)
        if is_lost and (taker is before or not _has_own_finding(old, new, taker, name)):
            lost[name] = fate
    return lost


def _is_leaked(new: Resolver, before: Definition, after: Definition, name: str) -> bool:
    """Whether it was popped to keep it from a call, and now reaches that same call."""
    old, now = _function(before), _function(after)
    if not (old and now and _collects(after)) or _may_be_adapted(after, name, is_start=True):
        return False
    was, use = keyword_use(old), keyword_use(now)
    if name not in was.popped or not use.forwarded or use.callees != was.callees or use.escapes > was.escapes:
        return False
    is_passed_anyway = any(each.arg == name for call in was.forwarded for each in call.keywords)
    is_own = any(_callee(new, after, call) for call in use.forwarded)
    return not (is_passed_anyway or is_own or is_quoted(new.namespace(after.module).block, name))


def _has_own_finding(old: Resolver, new: Resolver, taker: Definition, name: str) -> bool:
    """Whether the public function that the keyword was passed on to has lost it too."""
    if taker.module not in new.modules or not is_reachable(old, taker):
        return False
    now = new.evaluate(taker.module, taker.name)
    return not isinstance(now, Definition) or _fate(new, now, name).outcome != "taken"


def _taken_by(resolver: Resolver, start: Definition) -> dict[str, Definition]:
    """Each keyword that a caller can give, with the function that takes it."""
    taken: dict[str, Definition] = {}
    pending = [(start, frozenset[str]())]
    for definition, supplied in pending:  # It grows on the way.
        function = _function(definition)
        use = keyword_use(function) if function and _collects(definition) else None
        own = [*_keywords(definition), *sorted(use.picked if use else ())]
        taken |= {name: definition for name in own if name not in supplied and name not in taken}
        for call in use.forwarded if use and len(pending) < _MAX_STEPS else ():
            if callee := _callee(resolver, definition, call):
                pending.append((callee, supplied | _supplied(call, callee)))
    return taken


def _fate(resolver: Resolver, start: Definition, name: str) -> Fate:
    order = ("taken", "unknown", "refused", "ignored")
    return min(_fates(resolver, start, name), key=lambda each: order.index(each.outcome))


def _fates(resolver: Resolver, start: Definition, name: str) -> Iterator[Fate]:
    pending = [start]
    for definition in pending:  # It grows on the way.
        function = _function(definition)
        if name in _keywords(definition):
            yield Fate("taken", definition)
        elif _may_be_adapted(definition, name, is_start=definition is start) or len(pending) > _MAX_STEPS:
            yield Fate("unknown", definition)
        elif not _collects(definition):
            yield Fate("refused", definition)
        elif (
            function is None
            or (use := keyword_use(function)).escapes
            or _is_left_to_others(function, definition is start)
        ):
            yield Fate("unknown", definition)
        elif name in use.picked:
            yield Fate("taken", definition)
        else:
            callees = [_callee(resolver, definition, call) for call in use.forwarded]
            pending += filter(None, callees)
            yield Fate("unknown" if None in callees else "refused" if use.rejects else "ignored", definition)


def _is_left_to_others(function: Function, is_start: bool) -> bool:
    """A stub, an abstract method, or a hook for subclasses."""
    is_abstract = function.statement.source.is_stub or "abstractmethod" in map(
        last_part, function.decorator_names
    )
    return is_abstract or (is_placeholder(function) and (not is_start or "raise" in function.statement.text))


def _may_be_adapted(definition: Definition, name: str, *, is_start: bool) -> bool:
    if len(definition.functions) != 1:
        return True
    decorators = definition.functions[0].decorators
    is_shimmed = any(name in each.words or is_adapter(each.last) for each in decorators)
    return is_shimmed or (not is_start and bool(opaque(decorators)))


def _had_effect(taker: Definition, name: str) -> bool:
    function = _function(taker)
    return function is None or name not in _keywords(taker) or name in names_used(function)


def _callee(resolver: Resolver, caller: Definition, call: ast.Call) -> Definition | None:
    function, class_name = _function(caller), caller.name.rpartition(".")[0]
    owner = resolver.evaluate(caller.module, class_name) if class_name else None
    found: object = None
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), name) if isinstance(owner, Definition):
            for ancestor in ancestors_of(resolver, owner)[1:]:
                if not isinstance(ancestor, Definition):
                    return None
                if name == "__init__" and ancestor.as_class and ancestor.as_class.decorator_names:
                    return constructor_of(resolver, ancestor)
                if name in members_in(ancestor):
                    return ancestor.member(name)
        case ast.Attribute(ast.Name("self" | "cls"), name) if isinstance(owner, Definition):
            found = declared_member(resolver, owner, name)
        case named if (path := dotted(named)) and function and function.header:
            local = {*function.block.history, *(each.name for each in function.header.signature)}
            found = None if path.partition(".")[0] in local else resolver.evaluate(caller.module, path)
    if not isinstance(found, Definition):
        return None
    return constructor_of(resolver, found) if found.as_class else found if found.functions else None


def _supplied(call: ast.Call, callee: Definition) -> frozenset[str]:
    """The parameters that the call fills itself."""
    signature = callee.functions[-1].signature if callee.functions else ()
    positional = [each.name for each in signature if each.kind in ("positional", "either")]
    given = [each for each in call.args if not isinstance(each, ast.Starred)]
    is_bound = positional[:1] in (["self"], ["cls"]) and [*map(dotted, given[:1])] != ["self"]
    return frozenset([*positional[: len(given) + is_bound], *(each.arg or "" for each in call.keywords)])


def _function(definition: Definition) -> Function | None:
    last = definition.bindings[-1]
    return last if isinstance(last, Function) and not definition.generated else None


def _collects(definition: Definition) -> bool:
    if function := _function(definition):
        return collector_of(function) is not None
    return any(each.kind == "**" for header in definition.functions for each in header.signature)


def _keywords(definition: Definition) -> list[str]:
    parameters = (each for header in definition.functions for each in header.signature)
    return [
        each.name
        for each in parameters
        if each.kind in ("either", "keyword") and each.name not in ("self", "cls")
    ]
