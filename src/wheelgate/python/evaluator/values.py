"""What an expression may stand for. A set is held as a list, and bytes as Latin-1 text."""

import ast
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, TypeAlias, TypeGuard

from wheelgate.graphs import method_resolution_order
from wheelgate.python.nodes import FunctionNode
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Function

Value: TypeAlias = (
    "str | int | float | list[Value] | tuple[Value, ...] | dict[Value, Value]"
    " | Term | Choice | Closure | ClassValue | ModuleValue | Native | None"
)
# Stands for the part of a text that is known only at run time. A letter, so that it passes for part of a name.
HOLE = "\N{LATIN LETTER RETROFLEX CLICK}"

MAX_OPTIONS = 8
_MAX_LINKS = 40


class Link(NamedTuple):
    """An attribute, with the arguments if it is called. `[]` is an item, and `()` a call of a result."""

    name: str
    args: tuple[Value, ...] = ()
    kwargs: dict[str, Value] | None = None

    @property
    def is_call(self) -> bool:
        return self.kwargs is not None

    @property
    def given(self) -> tuple[Value, ...]:
        return (*self.args, *(self.kwargs or {}).values())

    @property
    def has_unknown_keywords(self) -> bool:
        """Whether it is given a `**mapping` that could not be worked out."""
        return HOLE in (self.kwargs or {})

    def get(self, keyword: str, position: int | None = None, default: Value = None) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        return (self.kwargs or {}).get(keyword, default)


class Term:
    """Something from outside the wheel, kept as the chain that led to it: `alembic`, `op`, `get_bind()`.

    With `origin`, the chain starts at a class in the wheel instead.
    """

    __slots__ = ("links", "origin", "root", "state")

    def __init__(self, root: str, links: tuple[Link, ...] = (), origin: "ClassValue | None" = None) -> None:
        self.root = root
        self.links = links
        self.origin = origin
        self.state: InstanceState | None = None

    @property
    def last(self) -> Link:
        return self.links[-1] if self.links else Link(self.root)

    @property
    def owner(self) -> "Term":
        return Term(self.root, self.links[:-1], self.origin)

    def then(self, link: Link) -> "Term":
        return Term(self.root, (*self.links, link), self.origin) if len(self.links) < _MAX_LINKS else UNKNOWN

    def called(self, args: tuple[Value, ...], kwargs: dict[str, Value]) -> "Term":
        if self.links and not self.last.is_call:
            return self.owner.then(Link(self.last.name, args, kwargs))
        return self.then(Link("()", args, kwargs))

    def find(self, *names: str) -> Link | None:
        return next((link for link in self.links if link.name in names), None)

    def __str__(self) -> str:
        shown = [link.name for link in self.links if link.name.isidentifier()]
        return ".".join(shown[-2:] if len(shown) > 1 else filter(None, [self.root, *shown])) or HOLE


UNKNOWN = Term("")
# The result of code that is sure to raise.
RAISES = Term("")
ELLIPSIS = Term("builtins", (Link("Ellipsis"),))


class Choice:
    """One of several values, depending on a branch that cannot be decided."""

    def __init__(self, options: list[Value]) -> None:
        self.options = options


class Native:
    """An object of a library's, as a check models it. The evaluator hands it whatever is done to it."""

    def attribute(self, name: str) -> Value:
        return UNKNOWN

    def set_attribute(self, name: str, value: Value) -> None:
        return None

    def call(self, call: Link) -> Value:
        return UNKNOWN


class InstanceState(NamedTuple):
    """What the constructor and methods of one of the wheel's classes have made of an instance."""

    attributes: dict[str, Value]
    base: Native | None


class Scope:
    """The names of a function's frame. Those of modules and classes are found by a subclass, on demand."""

    # Whether calls that are made only for their effect are passed over.
    is_lazy = False

    def __init__(self, source: Source, path: str, parent: "Scope | None" = None) -> None:
        self.source = source
        self.path = path
        self.parent = parent
        self.names: dict[str, Value] = {}
        self.annotations: dict[str, ast.expr] = {}
        # What `super()` is about, in a method's frame.
        self.receiver: Value = None
        self.results: list[Value] = []
        self.yielded: list[Value] = []

    def child(self) -> "Scope":
        return Scope(self.source, self.path, self)

    def annotated(self) -> dict[str, ast.expr]:
        return self.annotations

    def own_names(self) -> list[str]:
        return list(self.names)

    def has(self, name: str) -> bool:
        return name in self.names

    def get(self, name: str, default: Value = None) -> Value:
        return self.names.get(name, default)


class Closure:
    """A function of the wheel's, with any arguments that are already bound to it."""

    def __init__(self, node: FunctionNode | ast.Lambda, scope: Scope, code: Function | None = None) -> None:
        """With `code`, the node is only its header, and the body is parsed if it is called."""
        self.node = node
        self.scope = scope
        self.args: tuple[Value, ...] = ()
        self.kwargs: dict[str, Value] = {}
        self.name: str = getattr(node, "name", "lambda")
        # Decorators keep things here. `__wrapped__` is the function that `functools.wraps` was given.
        self.attributes: dict[str, Value] = {}
        self._code = code

    @property
    def body(self) -> list[ast.stmt]:
        if self._code:
            return self.scope.source.body(self._code)
        return [ast.Return(self.node.body)] if isinstance(self.node, ast.Lambda) else self.node.body

    def bound(self, args: tuple[Value, ...], kwargs: dict[str, Value] | None = None) -> "Closure":
        other = copy(self)
        other.args, other.kwargs = (*self.args, *args), {**self.kwargs, **(kwargs or {})}
        return other

    def is_decorated(self, name: str) -> bool:
        decorators = getattr(self.node, "decorator_list", [])
        return any(self.scope.source.summary.aliases.original(each) == name for each in decorators)


class ClassValue:
    """`lineage` is its method resolution order within the wheel, and `foreign` its ancestors from outside."""

    def __init__(self, name: str, scope: Scope, bases: list[Value], keywords: dict[str, Value]) -> None:
        self.name = name
        self.keywords = keywords
        self.arguments: tuple[Value, ...] = ()
        self.scope = scope
        self.bases = inside = [base for base in bases if isinstance(base, ClassValue)]
        self.lineage: list[ClassValue] = method_resolution_order(self, [base.lineage for base in inside])
        outside = [base for base in bases if isinstance(base, Term)]
        outside += (ancestor for base in inside for ancestor in base.foreign)
        self.foreign: list[Term] = list(dict.fromkeys(outside))

    @property
    def members(self) -> dict[str, Value] | None:
        """None unless it is an enum."""
        if not any(base.root == "enum" for base in self.foreign):
            return None
        found = {name: self.scope.get(name) for name in self.scope.own_names() if not name.startswith("_")}
        return {name: value for name, value in found.items() if not isinstance(value, Closure)}

    def given(self, arguments: Value) -> "ClassValue":
        other = copy(self)
        other.arguments = arguments if isinstance(arguments, tuple) else (arguments,)
        return other

    def defines(self, name: str) -> bool:
        return any(each.scope.has(name) for each in self.lineage)

    def get(self, name: str, default: Value = None) -> Value:
        return next((each.scope.get(name) for each in self.lineage if each.scope.has(name)), default)


class ModuleValue:
    """A module or package in the wheel."""

    def __init__(self, name: str) -> None:
        self.name = name


def is_plain(value: Value) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_certain(value: Value) -> bool:
    return is_plain(value) and not (isinstance(value, str) and HOLE in value)


def is_text(value: Value) -> TypeGuard[str]:
    """A string of which every part is known."""
    return isinstance(value, str) and HOLE not in value


def class_of(value: Value) -> ClassValue | None:
    """The wheel's class that the value is, or that its chain starts at."""
    return value if isinstance(value, ClassValue) else value.origin if isinstance(value, Term) else None


def options_of(value: Value) -> list[Value]:
    return value.options if isinstance(value, Choice) else [value]


def either(values: Iterable[Value]) -> Value:
    every = (option for value in values for option in options_of(value))
    options = {(type(option), option) if is_plain(option) else id(option): option for option in every}
    kept = [each for each in options.values() if each is not RAISES] or list(options.values())
    if len(kept) > MAX_OPTIONS:
        kept = [*kept[: MAX_OPTIONS - 1], UNKNOWN]
    return kept[0] if len(kept) == 1 else Choice(kept) if kept else None


def as_text(value: Value) -> str:
    """As a name or as part of a string, with HOLE for what is not known."""
    return str(value) if is_plain(value) else HOLE


def items_of(value: Value) -> list[Value]:
    """What iteration yields. One unknown item stands for all those of an unknown collection."""
    found: list[Value] = []
    for option in options_of(value):
        if isinstance(option, list | tuple | dict):
            found += option
        elif option is not None:
            found.append(option.then(Link("[]", (), {})) if isinstance(option, Term) else UNKNOWN)
    return found
