"""Small tools for modelling a framework's functions and objects in the evaluator."""

from collections.abc import Callable
from typing import TypeVar

from wheelgate.checks.interfaces.differences import Place
from wheelgate.python.evaluator.values import (
    UNKNOWN,
    Closure,
    Link,
    Native,
    Term,
    Value,
    is_text,
    items_of,
    options_of,
)

Kind = TypeVar("Kind")


class Method(Native):
    def __init__(self, run: Callable[[Link], Value]) -> None:
        self._run = run

    def call(self, call: Link) -> Value:
        return self._run(call)


def decorator(apply: Callable[[Value], Value]) -> Method:
    return Method(lambda call: apply(function_in(call.get("", 0, UNKNOWN))))


def modelled(value: Value, kind: type[Kind]) -> list[Kind]:
    """The objects of a kind that the value may be, be it as an instance of one of the wheel's subclasses."""
    found = (each.state.base if isinstance(each, Term) and each.state else each for each in options_of(value))
    return [each for each in found if isinstance(each, kind)]


def texts_of(value: Value) -> list[str]:
    return [each for each in items_of(value) if is_text(each)]


def function_in(value: Value) -> Value:
    """Branches that wrap a function in different ways all keep its signature."""
    return next(iter(modelled(value, Closure)), value)


def place_of(function: Value, fallback: Place) -> Place:
    inner = unwrapped(function)
    return (inner.scope.path, inner.node.lineno) if isinstance(inner, Closure) else fallback


def unwrapped(value: Value) -> Value:
    """The function whose signature `inspect` gives."""
    for _ in range(20):
        if isinstance(value, Closure) and "__wrapped__" in value.attributes:
            value = value.attributes["__wrapped__"]
    return value
