"""Whether code that used one definition still works with another."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from wheelgate.checks.api.collectors import with_shims, without_passed_on
from wheelgate.python.calls import decorators
from wheelgate.python.calls.binding import breaking_call, spelled
from wheelgate.python.evaluator.bodies import is_unimplemented, is_unimplemented_with, names_used, nodes_in
from wheelgate.python.index.annotations import outer_type
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Assignment, Binding
from wheelgate.python.summary.signatures import Header, Parameter, Signature, opaque
from wheelgate.roles.visibility import is_special

Shape = Literal["function", "property", "attribute"]

# Python passes the arguments of every other special method by position.
_CALLED_BY_USERS = ("__init__", "__new__", "__call__")
_AWAITABLES = ("Awaitable", "Coroutine", "Future", "Task", "Deferred", "Async")
# Callers name the optional arguments after this many.
_USUALLY_BY_POSITION = 4
_BECAME_VALUE = "`{{}}(…)` now fails: it is {}, no longer a function"
_BECAME_FUNCTION = "`{{}}` now gives a function, not its value: it was {}"


class Incompatibility(NamedTuple):
    """In each text, `{}` stands for the name. `doubt` names a decorator that may make up for the change.

    `dropped` are the parameters whose removal is all that breaks. `*` stands for passing by position.
    `excuse` says why few callers can mind.
    It `is_late` if only a call with many optional arguments by position breaks.
    """

    aspect: Literal["parameters", "async", "form", "keywords", "leak", "keys", "length", "override"]
    example: str
    before: str
    after: str
    doubt: str | None = None
    dropped: tuple[str, ...] = ()
    excuse: str = ""
    is_late: bool = False


def incompatibility(old: Definition, new: Definition, *, is_awaited: bool = False) -> Incompatibility | None:
    """`is_awaited` says that callers await both, though only one is `async`."""
    before, after = shape_of(old), shape_of(new)
    if not before or not after or "function" not in (before, after):
        return None
    if _calling(old) == _calling(new) or any(map(decorators.is_framework_hook, (old, new))):
        return None
    if _is_for_checkers(old) != _is_for_checkers(new) and before == after:
        return None
    was, now = ({name for each in side.functions for name in _opaque(each)} for side in (old, new))
    doubt = min((now - was) | {name for name in was - now if not decorators.is_adapter(name)}, default=None)
    sides = (described(old), described(new))
    if before != after:
        example = (
            _BECAME_VALUE.format(sides[1]) if before == "function" else _BECAME_FUNCTION.format(sides[0])
        )
        # An unknown decorator may be a property under another name.
        return None if doubt else Incompatibility("form", example, *sides)
    first, second = _variants(old)[0], _variants(new)[0]
    if not (doubt or is_awaited) and (example := _awaiting(first, second, new if first.is_async else old)):
        return Incompatibility("async", example, *sides)
    if _is_only_marked_static(first, second):
        return None
    if example := _call_that_breaks(old, new):
        dropped = _dropped(old, new)
        is_late = not _call_that_breaks(old, new, _USUALLY_BY_POSITION)
        excuse = _excuse(old, new, dropped)
        return Incompatibility("parameters", example, *sides, doubt, dropped, excuse, is_late)
    if not doubt and _is_unbound(first) and _has_receiver(new, second) and not _is_unbound(second):
        return Incompatibility("form", "`{}(…)` on the class now fails: it needs an instance", *sides)
    return None


def _is_for_checkers(definition: Definition) -> bool:
    """Under `if TYPE_CHECKING`, a signature may be stricter than what runs."""
    return all(each.condition.placement == "checker" for each in definition.bindings)


def _calling(definition: Definition) -> list[object]:
    return [(each.signature, each.is_async, each.decorators) for each in definition.functions]


def shape_of(definition: Definition) -> Shape | None:
    """None for a value that may or may not be callable."""
    if functions := definition.functions:
        makers = (decorators.is_property_maker(each.name) for each in functions[0].decorators)
        return "property" if any(makers) else "function"
    values = [each for each in definition.bindings if isinstance(each, Assignment)]
    if any(it.callee and decorators.is_property_maker(definition.qualified(it.callee)) for it in values):
        return "property"
    is_data = values and all(each.kind == "literal" or is_declared_only(definition, each) for each in values)
    return "attribute" if is_data else None


def is_declared_only(place: Definition, binding: Binding) -> bool:
    """An annotation alone, of something that is not called. In a stub, that is all that a value has."""
    if not isinstance(binding, Assignment) or binding.kind != "declaration":
        return False
    return not place.path.endswith(".pyi") and outer_type(place, binding.annotation) != "Callable"


def _opaque(function: Header) -> set[str]:
    return {name for name in opaque(function.decorators) if not decorators.is_property_maker(name)}


def described(definition: Definition) -> str:
    if (form := shape_of(definition)) != "function":
        return "a property" if form == "property" else "an attribute"
    return " or ".join(
        f"`{_prefix(each)}{{}}({spelled(signature)})`" for each, signature in called_forms(definition)
    )


def called_forms(definition: Definition) -> list[tuple[Header, Signature]]:
    """Each way to call it, with the parameters that a caller supplies."""
    return [(each, _without_receiver(definition, each)) for each in _variants(definition)]


def _prefix(function: Header) -> str:
    marks = [f"@{name} " for name in ("classmethod", "staticmethod") if function.has(name)]
    return "".join(marks) + "async " * function.is_async


def _variants(definition: Definition) -> list[Header]:
    """Overloads speak for a function unless it has an implementation that spells its parameters out."""
    overloads = [each for each in definition.functions if each.has("overload")]
    real = [each for each in definition.functions if not each.has("overload")]
    is_vague = any("*" in parameter.kind for each in real for parameter in each.signature)
    return overloads if overloads and (is_vague or not real) else real


def _call_that_breaks(old: Definition, new: Definition, by_position: int | None = None) -> str:
    before, after = _variants(old), _variants(new)
    news = [_without_receiver(new, each) for each in after]
    olds = [_as_callers_see(old, _without_receiver(old, each)) for each in before]
    changed = {each.name for each in set(olds[0]) ^ set(news[0])}
    if by_position is not None:
        olds = [_with_late_keywords(each, by_position) for each in olds]
    if any(decorators.adapts(it, changed) for it in after[0].decorators if it not in before[0].decorators):
        return ""
    broken = breaking_call(olds, news)
    if broken and len(olds) == 1 and len(news) == 1:
        olds[0], news[0] = without_passed_on(olds[0], news[0], nodes_in(old.body))
        news[0] = with_shims(olds[0], news[0], nodes_in(new.body))
        broken = breaking_call(olds, news)
    return f"`{{}}({broken.arguments})` now {broken.outcome}" if broken else ""


def _with_late_keywords(signature: Signature, by_position: int) -> Signature:
    """Its optional parameters after the first few are keyword-only."""
    late = {*[each for each in signature if each.optional and each.kind == "either"][by_position:]}
    if not late:
        return signature
    return tuple(replace(it, kind="keyword") if it in late else it for it in signature if it.kind != "*")


def _is_only_marked_static(old: Header, new: Header) -> bool:
    """A function with no `self` was called on its class all along."""
    has_self = any(each.name in ("self", "cls") for each in old.signature[:1])
    return old.signature == new.signature and new.has("staticmethod") and not (has_self or _is_unbound(old))


def _excuse(old: Definition, new: Definition, dropped: tuple[str, ...]) -> str:
    if not (body := old.body):
        return ""
    is_refused = dropped and all(is_unimplemented_with(body, name) for name in dropped)
    if is_refused or (is_unimplemented(body) and not old.functions[-1].has("abstractmethod")):
        return "The old call only raised `NotImplementedError`."
    before, after = (_without_receiver(side, _variants(side)[0]) for side in (old, new))
    names = {each.name for each in after}
    idle = {f"_{name}" for name in dropped if name not in names and name not in names_used(body)} & names
    restored = tuple(replace(each, name=each.name[1:]) if each.name in idle else each for each in after)
    if idle and not breaking_call([_as_callers_see(old, before)], [restored]):
        return "The parameter was unused, and only gained an underscore."
    return ""


def _dropped(old: Definition, new: Definition) -> tuple[str, ...]:
    before, after = (_without_receiver(side, _variants(side)[0]) for side in (old, new))
    now, optional = {each.name: each for each in after}, {each.name: each.optional for each in before}
    if any(not each.optional and optional.get(each.name, optional.keys() <= now.keys()) for each in after):
        return ()
    named = [each for each in before if "*" not in each.kind]
    gone = [each.name for each in named if each.name not in now]
    is_keyword_now = any(each.kind != now[each.name].kind == "keyword" for each in named if each.name in now)
    return tuple(gone or ["*"] * is_keyword_now)


def _awaiting(old: Header, new: Header, plain: Definition) -> str:
    """`plain` is the one of the two that is not `async`."""
    returned = outer_type(plain, (new if old.is_async else old).returns)
    if old.is_async == new.is_async or any(word in returned for word in _AWAITABLES):
        return ""
    if any(each.last.endswith("contextmanager") for each in old.decorators):
        was, now = ("async with", "with") if old.is_async else ("with", "async with")
        return f"`{was} {{}}(…)` now fails: it needs `{now}`"
    if new.is_async:
        return "`{}(…)` now does nothing until it is awaited: it became `async`"
    return "`await {}(…)` now fails: it is no longer `async`"


def _is_unbound(function: Header) -> bool:
    return function.has("staticmethod") or function.has("classmethod")


def _without_receiver(definition: Definition, function: Header) -> Signature:
    signature = function.signature
    return signature[1:] if _has_receiver(definition, function) and signature[0].kind != "*" else signature


def _has_receiver(definition: Definition, function: Header) -> bool:
    is_static = function.has("staticmethod") and not definition.name.endswith(".__new__")
    takes_any = any(each.kind in ("positional", "either", "*") for each in function.signature)
    return "." in definition.name and not is_static and takes_any


def _as_callers_see(definition: Definition, signature: Signature) -> Signature:
    """Nobody names a private parameter, nor passes one that can be left out."""
    name = last_part(definition.name)
    by_position = is_special(name) and name not in _CALLED_BY_USERS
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
