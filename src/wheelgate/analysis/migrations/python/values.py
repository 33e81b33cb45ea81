"""What an expression may stand for, besides plain strings, numbers, lists, tuples and dicts."""

import ast
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wheelgate.analysis.migrations.steps import HOLE
from wheelgate.analysis.source import Source

MAX_OPTIONS = 8
_MAX_LINKS = 40


class Link(NamedTuple):
    """An attribute, with the arguments if it is called. `[]` is an item, and `()` a call of a result."""

    name: str
    args: tuple[object, ...] = ()
    kwargs: dict[str, object] | None = None

    @property
    def is_call(self) -> bool:
        return self.kwargs is not None

    def get(self, keyword: str, position: int | None = None, default: object = None) -> object:
        if position is not None and position < len(self.args):
            return self.args[position]
        return (self.kwargs or {}).get(keyword, default)


class Term:
    """Something from outside the wheel, kept as the chain that led to it: `alembic`, `op`, `get_bind()`.

    With `origin`, the chain starts at a class in the wheel instead.
    """

    __slots__ = ("links", "origin", "root")

    def __init__(self, root: str, links: tuple[Link, ...] = (), origin: "Class | None" = None) -> None:
        self.root = root
        self.links = links
        self.origin = origin

    @property
    def last(self) -> Link:
        return self.links[-1] if self.links else Link(self.root)

    @property
    def owner(self) -> "Term":
        return Term(self.root, self.links[:-1], self.origin)

    def then(self, link: Link) -> "Term":
        return Term(self.root, (*self.links, link), self.origin) if len(self.links) < _MAX_LINKS else UNKNOWN

    def called(self, args: tuple[object, ...], kwargs: dict[str, object]) -> "Term":
        if self.links and not self.last.is_call:
            return self.owner.then(Link(self.last.name, args, kwargs))
        return self.then(Link("()", args, kwargs))

    def find(self, *names: str) -> Link | None:
        return next((link for link in self.links if link.name in names), None)

    def __str__(self) -> str:
        shown = [link.name for link in self.links if link.name.isidentifier()]
        return ".".join(shown[-2:] if len(shown) > 1 else filter(None, [self.root, *shown])) or HOLE


UNKNOWN = Term("")


class Choice:
    """One of several values, depending on a branch that cannot be decided."""

    def __init__(self, options: list[object]) -> None:
        self.options = options


class Deferred:
    """A module's or class's name, worked out when it is first used."""

    def __init__(self, compute: Callable[[], object]) -> None:
        self._compute: Callable[[], object] | None = compute
        self._value: object = UNKNOWN

    def force(self) -> object:
        compute, self._compute = self._compute, None  # A definition that needs itself gets UNKNOWN.
        if compute:
            self._value = compute()
        return self._value


class Scope:
    def __init__(self, source: Source, path: str, parent: "Scope | None" = None, lazy: bool = False) -> None:
        self.source = source
        self.path = path
        self.parent = parent
        self.lazy = lazy
        self.names: dict[str, object] = {}
        self.star_imports: list[str] = []
        self.results: list[object] = []
        self.yielded: list[object] = []

    def child(self, lazy: bool = False) -> "Scope":
        return Scope(self.source, self.path, self, lazy)

    def get(self, name: str, default: object = None) -> object:
        return forced(self.names.get(name, default))


class Function:
    def __init__(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
        scope: Scope,
        args: tuple[object, ...] = (),
        kwargs: dict[str, object] | None = None,
    ) -> None:
        self.node = node
        self.scope = scope
        self.args = args
        self.kwargs = kwargs or {}
        self.name: str = getattr(node, "name", "lambda")

    def is_decorated(self, name: str) -> bool:
        decorators = getattr(self.node, "decorator_list", [])
        return any(name in (getattr(each, "id", None), getattr(each, "attr", None)) for each in decorators)


class Class:
    """`lineage` lists the class and its ancestors in the wheel, and `foreign` those from outside."""

    def __init__(self, name: str, scope: Scope, bases: list[object]) -> None:
        self.name = name
        self.scope = scope
        inside = [base for base in bases if isinstance(base, Class)]
        self.lineage: list[Class] = list(dict.fromkeys([self, *(c for base in inside for c in base.lineage)]))
        outside = [base for base in bases if isinstance(base, Term)]
        self.foreign: list[Term] = list(
            dict.fromkeys([*outside, *(t for base in inside for t in base.foreign)])
        )

    def defines(self, name: str) -> bool:
        return any(name in each.scope.names for each in self.lineage)

    def get(self, name: str, default: object = None) -> object:
        return next((each.scope.get(name) for each in self.lineage if name in each.scope.names), default)


class Module:
    """A module or package in the wheel."""

    def __init__(self, name: str) -> None:
        self.name = name


def forced(value: object) -> object:
    return value.force() if isinstance(value, Deferred) else value


def is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_certain(value: object) -> bool:
    return is_plain(value) and not (isinstance(value, str) and HOLE in value)


def options_of(value: object) -> list[object]:
    return value.options if isinstance(value, Choice) else [value]


def either(values: Iterable[object]) -> object:
    options = {
        (type(option), option) if is_plain(option) else id(option): option
        for value in values
        for option in options_of(value)
    }
    kept = list(options.values())
    if len(kept) > MAX_OPTIONS:
        kept = [*kept[: MAX_OPTIONS - 1], UNKNOWN]
    return kept[0] if len(kept) == 1 else Choice(kept) if kept else None


def as_text(value: object) -> str:
    """As a name or as part of a string, with HOLE for what is not known."""
    return str(value) if is_plain(value) else HOLE


def items_of(value: object) -> list[object]:
    """What iteration yields. One unknown item stands for all those of an unknown collection."""
    found: list[object] = []
    for option in options_of(value):
        if isinstance(option, list | tuple | dict):
            found += option
        elif option is not None:
            found.append(option.then(Link("[]", (), {})) if isinstance(option, Term) else UNKNOWN)
    return found
