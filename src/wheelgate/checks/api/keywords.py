"""Follows a keyword argument through `**kwargs`, to whatever takes, refuses or ignores it."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wheelgate.checks.api.compatibility import Incompatibility, described
from wheelgate.checks.api.exporters import is_reachable
from wheelgate.memo import once_each
from wheelgate.plaintext import some_of
from wheelgate.python.calls.constructors import constructor_of
from wheelgate.python.calls.decorators import is_adapter, is_framework_hook
from wheelgate.python.evaluator.bodies import is_placeholder, names_used
from wheelgate.python.index.classes import ancestors_of, class_around, declared_member
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.summary.model import is_decorated
from wheelgate.python.summary.signatures import Forwarding, KeywordUse, opaque, positional_in

# Forwarding may go in circles, or fan out at each step.
_MAX_STEPS = 24
_RECEIVERS = ("self", "cls")


class Fate(NamedTuple):
    """What becomes of a keyword, and in which function. One that is `leaked` newly reaches code we cannot read."""

    outcome: Literal["taken", "unknown", "refused", "ignored", "leaked"]
    place: Definition


def keyword_break(old: Index, new: Index, before: Definition, after: Definition) -> Incompatibility | None:
    if not (lost := _lost_keywords(old, new, before, after)):
        return None
    (name, fate), *others = sorted(lost.items(), key=lambda each: each[1].outcome == "leaked")
    place = "it" if fate.place == after else f"`{fate.place.name}`, to which it is passed on,"
    outcomes = {
        "refused": f"now fails: {place} takes no `{name}`",
        "ignored": f"now has no effect: {place} collects `{name}` and never reads it",
        "leaked": f"may now fail: it no longer pops `{name}`, and passes it on to code outside the wheel",
    }
    example = f"`{{}}({name}=…)` {outcomes[fate.outcome]}"
    if others:
        example += f". It also lost {some_of([f'`{each}`' for each, _ in others])}"
    aspect: Literal["leak", "keywords"] = "leak" if fate.outcome == "leaked" else "keywords"
    return Incompatibility(aspect, example, described(before), described(after), dropped=tuple(lost))


def _lost_keywords(old: Index, new: Index, before: Definition, after: Definition) -> dict[str, Fate]:
    """The keywords that had an effect, and that now end in `**kwargs` or in a function that lacks them."""
    if not (before.as_function and after.as_function and (_use(before) or _use(after))):
        return {}
    kept, lost = _taken_by(new, after), {}
    for name, taker in _taken_by(old, before).items():
        if name in kept or name.startswith("_") or is_framework_hook(before) or is_framework_hook(after):
            continue
        fate = _fate(new, after, name)
        if fate.outcome == "unknown" and taker == before and _is_leaked(new, before, after, name):
            fate = Fate("leaked", after)
        is_lost = fate.outcome in ("refused", "ignored", "leaked") and _had_effect(taker, name)
        if is_lost and (taker == before or not _has_own_finding(old, new, taker, name)):
            lost[name] = fate
    return lost


def _is_leaked(new: Index, before: Definition, after: Definition, name: str) -> bool:
    """Whether it was popped to keep it from a call, and now reaches that same call."""
    was, use = _use(before), _use(after)
    if not (was and use) or _may_be_adapted(after, name, is_start=True):
        return False
    if name not in was.popped or not use.forwarded or use.callees != was.callees or use.escapes > was.escapes:
        return False
    is_passed_anyway = any(name in call.keywords for call in was.forwarded)
    is_own = any(_callee(new, after, call) for call in use.forwarded)
    return not (is_passed_anyway or is_own or name in new.summary(after.path).quoted)


def _has_own_finding(old: Index, new: Index, taker: Definition, name: str) -> bool:
    """Whether the public function that the keyword was passed on to has lost it too."""
    if taker.module not in new.modules or not is_reachable(old, taker):
        return False
    now = new.resolve(taker.module, taker.name)
    return not isinstance(now, Definition) or _fate(new, now, name).outcome != "taken"


@once_each
def _taken_by(index: Index, start: Definition) -> dict[str, Definition]:
    """Each keyword that a caller can give, with the function that takes it."""
    taken: dict[str, Definition] = {}
    pending = [(start, frozenset[str]())]
    for definition, supplied in pending:
        use = _use(definition)
        own = [*_keywords(definition), *(use.picked if use else ())]
        taken |= {name: definition for name in own if name not in supplied and name not in taken}
        for call in use.forwarded if use and len(pending) < _MAX_STEPS else ():
            if callee := _callee(index, definition, call):
                pending.append((callee, supplied | _supplied(call, callee)))
    return taken


def _fate(index: Index, start: Definition, name: str) -> Fate:
    order = ("taken", "unknown", "refused", "ignored")
    return min(_fates(index, start, name), key=lambda each: order.index(each.outcome))


def _fates(index: Index, start: Definition, name: str) -> Iterator[Fate]:
    pending = [start]
    for definition in pending:
        is_start = definition is start
        if name in _keywords(definition):
            yield Fate("taken", definition)
        elif _may_be_adapted(definition, name, is_start=is_start) or len(pending) > _MAX_STEPS:
            yield Fate("unknown", definition)
        elif not _collects(definition):
            yield Fate("refused", definition)
        elif not (use := _use(definition)) or use.escapes or _is_left_to_others(definition, is_start):
            yield Fate("unknown", definition)
        elif name in use.picked:
            yield Fate("taken", definition)
        else:
            callees = [_callee(index, definition, call) for call in use.forwarded]
            pending += filter(None, callees)
            yield Fate("unknown" if None in callees else "refused" if use.rejects else "ignored", definition)


def _is_left_to_others(function: Definition, is_start: bool) -> bool:
    """A stub, an abstract method, or a hook for subclasses."""
    is_abstract = function.path.endswith(".pyi") or is_decorated(function.bindings[-1], "abstractmethod")
    raises = any(isinstance(node, ast.Raise) for node in function.body)
    return is_abstract or (is_placeholder(function.body) and (not is_start or raises))


def _may_be_adapted(definition: Definition, name: str, *, is_start: bool) -> bool:
    if len(definition.functions) != 1:
        return True
    decorators = definition.functions[0].decorators
    is_shimmed = any(name in each.words or is_adapter(each.last) for each in decorators)
    return is_shimmed or (not is_start and bool(opaque(decorators)))


def _had_effect(taker: Definition, name: str) -> bool:
    return not taker.as_function or name not in _keywords(taker) or name in names_used(taker.body)


def _callee(index: Index, caller: Definition, call: Forwarding) -> Definition | None:
    (receiver, _, name), owner = call.callee.rpartition("."), class_around(index, caller)
    found: object = None
    if receiver == "super()" and owner:
        for ancestor in ancestors_of(index, owner)[1:]:
            if not isinstance(ancestor, Definition):
                return None
            if name == "__init__" and ancestor.class_decorators:
                return constructor_of(index, ancestor)
            if name in ancestor.members:
                return ancestor.member(name)
    elif receiver in _RECEIVERS and owner:
        found = declared_member(index, owner, name)
    elif not call.is_local:
        found = index.resolve(caller.module, call.callee)
    if not isinstance(found, Definition):
        return None
    return constructor_of(index, found) if found.as_class else found if found.functions else None


def _supplied(call: Forwarding, callee: Definition) -> frozenset[str]:
    """The parameters that the call fills itself."""
    signature = callee.functions[-1].signature if callee.functions else ()
    positional = [each.name for each in positional_in(signature)]
    is_bound = positional[:1] in (["self"], ["cls"]) and not call.passes_self
    return frozenset([*positional[: call.positional + is_bound], *call.keywords])


def _use(definition: Definition) -> KeywordUse | None:
    return found.keywords if (found := definition.as_function) else None


def _collects(definition: Definition) -> bool:
    return any(each.kind == "**" for header in definition.functions[-1:] for each in header.signature)


def _keywords(definition: Definition) -> list[str]:
    named = (each for header in definition.functions for each in header.signature)
    return [each.name for each in named if each.kind in ("either", "keyword") and each.name not in _RECEIVERS]
