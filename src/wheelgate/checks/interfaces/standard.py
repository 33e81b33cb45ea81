"""The standard functions with which applications put their commands and routes together."""

from functools import reduce
from typing import NamedTuple

from wheelgate.checks.interfaces.natives import Method, modelled
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.values import (
    Choice,
    ClassValue,
    Closure,
    Link,
    Native,
    Term,
    Value,
    either,
    is_text,
    items_of,
)
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import package_of

_WRAPS = Term("functools", (Link("wraps"),))


class _ModuleInfo(NamedTuple):
    module_finder: None
    name: str
    ispkg: bool


def result_of(term: Term, interpreter: Interpreter, contents: Contents) -> Value:
    """The term itself for any other call."""
    run, keywords = interpreter.call, term.last.kwargs or {}
    match term.last.name, term.last.args:
        case "partial", [Term() | Native() as callee, *args]:
            return Method(lambda call: run(callee, (*args, *call.args), keywords | (call.kwargs or {})))
        case "update_wrapper", [wrapper, Closure() as wrapped]:
            return run(run(_WRAPS, (wrapped,), {}), (wrapper,), {})
        case "wraps", [Choice() as functions] if found := modelled(functions, Closure):
            return run(_WRAPS, (found[0],), {})
        case "reduce", [Closure() as step, items, start]:
            return reduce(lambda result, each: run(step, (result, each), {}), items_of(items), start)
        case "map", [Closure() | Native() as step, items]:
            return [run(step, (each,), {}) for each in interpreter.iterated(items)]
        case "hasattr", [Closure() as function, str(name)] if name.endswith("params__"):
            return name in function.attributes
        case "isinstance", [Term(origin=ClassValue() as own) as value, ClassValue() as kind] if value.state:
            return kind in own.lineage
        case "list" | "tuple" | "sorted", [ClassValue() as enum]:
            return interpreter.iterated(enum)
        case ("import_module", [Choice() as names]) | ("getattr", [_, Choice() as names]):
            callee, start = term.owner.then(Link(term.last.name)), term.last.args[:-1]
            return either([run(callee, (*start, each), keywords) for each in names.options])
        case "getenv" | "get", [_, str(default)] if term.root == "os":  # As for those who leave it alone.
            return default
        case "iter_modules" | "walk_packages", [Term() as path, *_] if path.last.name == "__path__":
            package = path.root if path.root in contents.modules else package_of(interpreter.site[0])
            return _modules_in(package, term, contents)
    return term


def _modules_in(package: str, term: Term, contents: Contents) -> Value:
    if not is_text(prefix := term.last.get("prefix", 1, "")):
        return term
    inside = (each for name, each in contents.modules.items() if name.startswith(f"{package}."))
    named = ((each.name[len(package) + 1 :], each.is_package) for each in inside)
    is_deep = term.last.name == "walk_packages"
    return [
        _ModuleInfo(None, f"{prefix}{name}", is_package)
        for name, is_package in named
        if is_deep or "." not in name
    ]
