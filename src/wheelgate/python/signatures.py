"""How a function is called, and what decorates it."""

import ast
from typing import Literal

from msgspec import Struct

from wheelgate.python.nodes import FunctionNode, flags_of, last_part, string_of
from wheelgate.python.source import Source

# Decorators that leave a function's parameters, or a class's members, as they are.
TRANSPARENT = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "overrides", "final"}
    | {"cache", "lru_cache", "wraps", "deprecated", "no_type_check", "runtime_checkable", "total_ordering"}
    | {"contextmanager", "asynccontextmanager", "singledispatch", "unique"}
)


class Parameter(Struct, frozen=True):
    name: str
    kind: Literal["positional", "either", "*", "keyword", "**"]
    optional: bool = False


Signature = tuple[Parameter, ...]


class Decorator(Struct, frozen=True):
    """`name` is qualified. `words` are the strings and keywords among its arguments."""

    name: str
    called: bool = False
    words: frozenset[str] = frozenset()
    flags: tuple[tuple[str, bool], ...] = ()

    @property
    def last(self) -> str:
        return last_part(self.name)


class Header(Struct, frozen=True):
    """A function without its body. Names are qualified. With no `node`, a library makes it from fields."""

    signature: Signature
    is_async: bool = False
    decorators: tuple[Decorator, ...] = ()
    node: FunctionNode | ast.Lambda | None = None
    source: Source | None = None

    def has(self, decorator: str) -> bool:
        return any(each.last == decorator for each in self.decorators)


def header_of(node: FunctionNode | ast.Lambda, source: Source) -> Header:
    decorators = tuple(decorator_of(each, source) for each in getattr(node, "decorator_list", ()))
    return Header(signature_of(node.args), isinstance(node, ast.AsyncFunctionDef), decorators, node, source)


def signature_of(arguments: ast.arguments) -> Signature:
    positional = [*arguments.posonlyargs, *arguments.args]
    first_optional = len(positional) - len(arguments.defaults)
    parameters = [
        Parameter(each.arg, "positional" if n < len(arguments.posonlyargs) else "either", n >= first_optional)
        for n, each in enumerate(positional)
    ]
    if arguments.vararg:
        parameters.append(Parameter(arguments.vararg.arg, "*", True))
    for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        parameters.append(Parameter(each.arg, "keyword", default is not None))
    if arguments.kwarg:
        parameters.append(Parameter(arguments.kwarg.arg, "**", True))
    return tuple(parameters)


def decorator_of(node: ast.expr, source: Source) -> Decorator:
    if not isinstance(node, ast.Call):
        return Decorator(source.qualified(node) or "?")
    words = (each.arg if isinstance(each, ast.keyword) else string_of(each) for each in ast.walk(node))
    flags = tuple(flags_of(node.keywords).items())
    return Decorator(source.qualified(node.func) or "?", True, frozenset(filter(None, words)), flags)


def opaque(decorators: tuple[Decorator, ...]) -> set[str]:
    """The names of those that may do anything."""
    return {each.last for each in decorators if each.last not in TRANSPARENT}


def outer_type(annotation: ast.expr | None, source: Source) -> str:
    """`ClassVar` for `typing.ClassVar[int]`, quoted or not."""
    if (quoted := string_of(annotation)) is not None:
        return last_part(quoted.partition("[")[0])
    return last_part(
        source.qualified(annotation.value if isinstance(annotation, ast.Subscript) else annotation)
    )
