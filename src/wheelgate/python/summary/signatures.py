"""How a function is called, what decorates it, and where its `**kwargs` go."""

import ast
from functools import lru_cache
from itertools import repeat
from typing import Literal, NamedTuple

from msgspec import Struct

from wheelgate.python.nodes import FunctionNode, dotted, flags_of, last_part, string_of
from wheelgate.python.source_text import SourceText

# Decorators that leave a function's parameters, or a class's members, as they are.
TRANSPARENT = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "overrides", "final"}
    | {"cache", "lru_cache", "wraps", "deprecated", "no_type_check", "runtime_checkable", "total_ordering"}
    | {"contextmanager", "asynccontextmanager", "singledispatch", "unique"}
)


class Parameter(Struct, frozen=True, gc=False):
    name: str
    kind: Literal["positional", "either", "*", "keyword", "**"]
    optional: bool = False


Signature = tuple[Parameter, ...]
_parameter = lru_cache(1 << 14)(Parameter)


class Decorator(Struct, frozen=True, gc=False):
    """`words` are the strings and keywords among its arguments. The index replaces `name` by what it means."""

    name: str
    called: bool = False
    words: frozenset[str] = frozenset()
    flags: tuple[tuple[str, bool], ...] = ()

    @property
    def last(self) -> str:
        return last_part(self.name)


class Header(Struct, frozen=True, gc=False):
    """A function without its body. `annotations` and `defaults` have an expression or "" for each parameter."""

    signature: Signature
    is_async: bool = False
    decorators: tuple[Decorator, ...] = ()
    annotations: tuple[str, ...] = ()
    defaults: tuple[str, ...] = ()
    returns: str = ""

    def has(self, decorator: str) -> bool:
        return any(each.last == decorator for each in self.decorators)


class Forwarding(NamedTuple):
    """A call that is given `**kwargs`. `callee` is a dotted name, `super().name`, or `?.name` if computed."""

    callee: str
    # A local variable hides the global that `callee` starts with.
    is_local: bool
    positional: int
    passes_self: bool
    keywords: tuple[str, ...]


class KeywordUse(NamedTuple):
    """The keys that a function has `picked` from its `**kwargs`, and the calls that this is `forwarded` to.

    It `escapes` if it is used in any other way, and `rejects` the rest with `if kwargs: raise …`.
    The `popped` keys are those of the picked that are not passed on with the rest.
    """

    picked: tuple[str, ...]
    popped: tuple[str, ...]
    forwarded: tuple[Forwarding, ...]
    escapes: bool
    rejects: bool

    @property
    def callees(self) -> set[str]:
        return {call.callee for call in self.forwarded}


def header_of(node: FunctionNode | ast.Lambda, text: SourceText) -> Header:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    kinds = ["positional"] * len(given.posonlyargs) + ["either"] * len(given.args)
    defaults: list[ast.expr | None] = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    parameters = list(zip(positional, kinds, defaults, strict=True))
    parameters += [(given.vararg, "*", None)] if given.vararg else []
    parameters += zip(given.kwonlyargs, repeat("keyword"), given.kw_defaults)
    parameters += [(given.kwarg, "**", None)] if given.kwarg else []
    return Header(
        tuple([_parameter(arg.arg, kind, bool(default) or "*" in kind) for arg, kind, default in parameters]),
        isinstance(node, ast.AsyncFunctionDef),
        tuple(map(decorator_of, getattr(node, "decorator_list", ()))),
        tuple([text.expression(arg.annotation) for arg, _, _ in parameters]),
        tuple([text.expression(default) for _, _, default in parameters]),
        text.expression(getattr(node, "returns", None)),
    )


def decorator_of(node: ast.expr) -> Decorator:
    if not isinstance(node, ast.Call):
        return Decorator(dotted(node) or "?")
    words = (part.arg if isinstance(part, ast.keyword) else string_of(part) for part in ast.walk(node))
    flags = tuple(flags_of(node.keywords).items())
    return Decorator(dotted(node.func) or "?", True, frozenset(filter(None, words)), flags)


def opaque(decorators: tuple[Decorator, ...]) -> set[str]:
    """The names of the decorators that may do anything."""
    return {each.last for each in decorators if each.last not in TRANSPARENT}


def positional_in(signature: Signature) -> list[Parameter]:
    return [each for each in signature if each.kind in ("positional", "either")]
