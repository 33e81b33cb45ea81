"""Whether code that used one definition still works with another."""

from typing import Literal, NamedTuple

from wheelgate.analysis.api import decorators
from wheelgate.analysis.api.calls import breaking_call, spelled
from wheelgate.analysis.api.classes import text_of
from wheelgate.analysis.api.collectors import with_shims, without_passed_on
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Function, Parameter, Signature, Value
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import Definition

Form = Literal["function", "property", "attribute"]

# Python passes the arguments of every other special method by position.
_CALLED_BY_USERS = ("__init__", "__new__", "__call__")
_BECAME_VALUE = "`{{}}(…)` now fails: it is {}, no longer a function"
_BECAME_FUNCTION = "`{{}}` now gives a function, not its value: it was {}"


class Incompatibility(NamedTuple):
    """In each text, `{}` stands for the name. `doubt` names a decorator that may make up for the change."""

    aspect: Literal["parameters", "async", "form"]
    example: str
    before: str
    after: str
    doubt: str | None = None


def incompatibility(
    baseline: Resolver, old: Definition, candidate: Resolver, new: Definition
) -> Incompatibility | None:
    before, after = form_of(old), form_of(new)
    functions = [*old.functions, *new.functions]
    if not before or not after or "function" not in (before, after):
        return None
    if any(map(decorators.is_framework_hook, functions)):
        return None
    was, now = ({name for each in side.functions for name in _opaque(each)} for side in (old, new))
    doubt = min((now - was) | {name for name in was - now if not decorators.is_adapter(name)}, default=None)
    sides = (_described(old), _described(new))
    if before != after:
        example = (
            _BECAME_VALUE.format(sides[1]) if before == "function" else _BECAME_FUNCTION.format(sides[0])
        )
        # An unknown decorator may be a property under another name.
        return None if doubt else Incompatibility("form", example, *sides)
    first, second = _variants(old)[0], _variants(new)[0]
    if not doubt and (example := _awaiting(first, second)):
        return Incompatibility("async", example, *sides)
    if example := _call_that_breaks(baseline, old, candidate, new):
        return Incompatibility("parameters", example, *sides, doubt)
    if not doubt and "." in new.name and _is_unbound(first) and not _is_unbound(second):
        return Incompatibility("form", "`{}(…)` on the class now fails: it needs an instance", *sides)
    return None


def form_of(definition: Definition) -> Form | None:
    """None for a value that may or may not be callable."""
    if functions := definition.functions:
        makers = (decorators.is_property_maker(each.name) for each in functions[0].decorators)
        return "property" if any(makers) else "function"
    values = [each for each in definition.bindings if isinstance(each, Value)]
    if any(decorators.is_property_maker(each.callee or "") for each in values):
        return "property"
    is_data = values and all(each.form in ("literal", "annotation") for each in values)
    return "attribute" if is_data else None


def _opaque(function: Function) -> set[str]:
    return {name for name in decorators.opaque(function.decorators) if not decorators.is_property_maker(name)}


def _described(definition: Definition) -> str:
    if (form := form_of(definition)) != "function":
        return "a property" if form == "property" else "an attribute"
    return " or ".join(
        f"`{_prefix(each)}{{}}({spelled(_without_receiver(definition, each))})`"
        for each in _variants(definition)
    )


def _prefix(function: Function) -> str:
    marks = [f"@{name} " for name in ("classmethod", "staticmethod") if decorators.has(function, name)]
    return "".join(marks) + "async " * function.is_async


def _variants(definition: Definition) -> list[Function]:
    """Overloads speak for a function unless it has an implementation that spells its parameters out."""
    overloads = [each for each in definition.functions if decorators.has(each, "overload")]
    real = [each for each in definition.functions if not decorators.has(each, "overload")]
    is_vague = any("*" in parameter.kind for each in real for parameter in each.signature)
    return overloads if overloads and (is_vague or not real) else real


def _call_that_breaks(baseline: Resolver, old: Definition, candidate: Resolver, new: Definition) -> str:
    before, after = _variants(old), _variants(new)
    news = [_without_receiver(new, each) for each in after]
    olds = [_as_callers_see(old, _without_receiver(old, each)) for each in before]
    changed = {each.name for each in set(olds[0]) ^ set(news[0])}
    if any(
        decorators.adapts(each, changed) for each in after[0].decorators if each not in before[0].decorators
    ):
        return ""
    broken = breaking_call(olds, news)
    if broken and len(olds) == 1 and len(news) == 1:
        olds[0], news[0] = without_passed_on(olds[0], news[0], text_of(baseline, old))
        news[0] = with_shims(olds[0], news[0], text_of(candidate, new))
        broken = breaking_call(olds, news)
    return f"`{{}}({broken.arguments})` now {broken.outcome}" if broken else ""


def _awaiting(old: Function, new: Function) -> str:
    if old.is_async == new.is_async or (new if old.is_async else old).returns_awaitable:
        return ""
    if any(each.last.endswith("contextmanager") for each in old.decorators):
        was, now = ("async with", "with") if old.is_async else ("with", "async with")
        return f"`{was} {{}}(…)` now fails: it needs `{now}`"
    if new.is_async:
        return "`{}(…)` now does nothing until it is awaited: it became `async`"
    return "`await {}(…)` now fails: it is no longer `async`"


def _is_unbound(function: Function) -> bool:
    return decorators.has(function, "staticmethod") or decorators.has(function, "classmethod")


def _without_receiver(definition: Definition, function: Function) -> Signature:
    signature = function.signature
    is_static = decorators.has(function, "staticmethod") and not definition.name.endswith(".__new__")
    takes_receiver = "." in definition.name and not is_static
    return signature[1:] if takes_receiver and signature and "*" not in signature[0].kind else signature


def _as_callers_see(definition: Definition, signature: Signature) -> Signature:
    """Nobody names a private parameter, nor passes one that can be left out."""
    name = last_part(definition.name)
    by_position = name.startswith("__") and name.endswith("__") and name not in _CALLED_BY_USERS
    seen: list[Parameter] = []
    is_last = True
    for each in reversed(signature):
        is_private = each.name.startswith("_") and "*" not in each.kind
        if is_private and each.optional and (each.kind == "keyword" or (is_last and each.name[1:2] != "_")):
            continue
        is_last &= each.kind in ("keyword", "**")
        hidden = each.kind == "either" and (by_position or is_private)
        seen.append(Parameter(each.name, "positional", each.optional) if hidden else each)
    return tuple(reversed(seen))
