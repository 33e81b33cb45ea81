"""The parameters and type annotations from which typer and FastAPI build an interface."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.values import (
    ELLIPSIS,
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    Scope,
    Term,
    Value,
    is_certain,
)

# Aliases in quotes may refer to each other.
_MAX_WRAPPERS = 20


class Declared(NamedTuple):
    """A parameter or a field. `default` is ELLIPSIS if it has none, and `metadata` is what `Annotated` adds."""

    name: str
    type: Value
    metadata: tuple[Value, ...]
    default: Value
    scope: Scope

    def marker(self, *names: str) -> Link | None:
        """The call that describes it, such as `Query(...)`, in the annotation or as the default."""
        return next(iter(self.markers(*names)), None)

    def markers(self, *names: str) -> list[Link]:
        calls = (each.last for each in (self.default, *self.metadata[::-1]) if isinstance(each, Term))
        return [each for each in calls if each.is_call and each.name in names]

    def is_required(self, *names: str) -> bool | None:
        """None if its default comes from something unknown, which may be one of the markers `names`."""
        markers = self.markers(*names)
        if any(each.get("default_factory") is not None for each in markers):
            return False
        own = self.default.last if isinstance(self.default, Term) else None
        is_marker = any(own is each for each in markers)
        defaults = [each.get("default", 0 if each is own else None, ELLIPSIS) for each in markers]
        if not all(map(_is_absent, defaults if is_marker else [self.default, *defaults])):
            return False
        is_hidden = any(each.has_unknown_keywords for each in markers)
        return None if is_hidden or any(each is UNKNOWN for each in self.metadata) else True


def _is_absent(default: Value) -> bool:
    return isinstance(default, Term) and default.last.name in ("Ellipsis", "Required", "PydanticUndefined")


def generic(value: Value) -> tuple[str, tuple[Value, ...]]:
    """`list` and `(int,)` for `list[int]`. The name is empty unless the type is from outside the wheel."""
    if not isinstance(value, Term) or value.origin:
        return "", ()
    if value.last.name != "[]":
        return value.last.name, ()
    inner = value.last.get("", 0)
    return value.owner.last.name, inner if isinstance(inner, tuple) else (inner,)


def bare(interpreter: Interpreter, value: Value, scope: Scope) -> tuple[Value, tuple[Value, ...]]:
    """A type without quotes and wrappers, and its metadata."""
    metadata: tuple[Value, ...] = ()
    for _ in range(_MAX_WRAPPERS):
        name, inner = generic(value)
        if isinstance(value, str):
            value = interpreter.annotation(value, scope)
        elif name in ("Annotated", "Required", "NotRequired", "Final", "SerializeAsAny") and inner:
            value, metadata = inner[0], (*inner[1:], *metadata)
        elif name == "NewType" and isinstance(value, Term):
            value = value.last.get("tp", 1, UNKNOWN)
        else:
            return value, metadata
    return UNKNOWN, metadata


def parameters_of(interpreter: Interpreter, function: Closure) -> Iterator[Declared]:
    """Those that are not yet bound."""
    signature, scope = function.node.args, function.scope
    positional = [*signature.posonlyargs, *signature.args]
    defaults: list[ast.expr | None] = [None] * (len(positional) - len(signature.defaults))
    pairs = zip(
        [*positional, *signature.kwonlyargs],
        [*defaults, *signature.defaults, *signature.kw_defaults],
        strict=True,
    )
    for parameter, default in list(pairs)[len(function.args) :]:
        if parameter.arg not in function.kwargs:
            written = interpreter.evaluate(parameter.annotation, scope)
            value = interpreter.evaluate(default, scope) if default else ELLIPSIS
            yield Declared(parameter.arg, *bare(interpreter, written, scope), value, scope)


def values_of(enum: ClassValue) -> frozenset[str | int | float | None] | None:
    """None unless it is an enum whose values are all known."""
    is_text = any(base.last.name == "StrEnum" for base in enum.foreign)
    values = [
        name.lower() if is_text and generic(value)[0] == "auto" else value
        for name, value in (enum.members or {}).items()
    ]
    return known(values) if not enum.defines("_missing_") else None


def known(values: list[Value]) -> frozenset[str | int | float | None] | None:
    plain = [each for each in values if isinstance(each, str | int | float | None) and is_certain(each)]
    return frozenset(plain) if values and len(plain) == len(values) else None
