"""What one file binds. Bindings hold no line numbers, so equal bindings mean an unchanged definition."""

from typing import Literal

from msgspec import Struct

ParameterKind = Literal["positional", "either", "*", "keyword", "**"]


class Parameter(Struct, frozen=True):
    name: str
    kind: ParameterKind
    optional: bool = False


Signature = tuple[Parameter, ...]


class Decorator(Struct, frozen=True):
    """`words` are the strings and keywords among its arguments."""

    name: str
    called: bool = False
    words: frozenset[str] = frozenset()
    flags: tuple[tuple[str, bool], ...] = ()

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


class Function(Struct, frozen=True):
    """If `injected`, a default such as `Depends(…)` asks for a framework. If `generated`, fields make it."""

    signature: Signature
    is_async: bool = False
    returns_awaitable: bool = False
    injected: bool = False
    generated: bool = False
    decorators: tuple[Decorator, ...] = ()


class Import(Struct, frozen=True):
    """`module` keeps its leading dots. `name` is None for the module itself. `explicit` is `x as x`."""

    module: str
    name: str | None = None
    explicit: bool = False


class Value(Struct, frozen=True):
    """An assignment: of the dotted name `alias`, of a call to `callee`, or of something else.

    A `literal` cannot be called, a `scratch` name is a by-product such as a loop variable, and an
    `annotation` alone binds nothing when the code runs.
    """

    alias: str | None = None
    callee: str | None = None
    form: Literal["other", "literal", "scratch", "annotation"] = "other"


class Field(Struct, frozen=True):
    """An attribute as a generated constructor would see it. None leaves the choice to the class."""

    name: str
    optional: bool
    annotated: bool = True
    specifier: str | None = None
    keyword_only: bool | None = None
    in_constructor: bool = True
    aliased: bool = False
    nullable: bool = False


class Class(Struct, frozen=True):
    """A base is a dotted name, or `?` if it is computed. `filled_by` is as for a module."""

    members: "dict[str, tuple[Binding, ...]]"
    bases: tuple[str, ...] = ()
    metaclass: str | None = None
    flags: tuple[tuple[str, bool], ...] = ()
    decorators: tuple[Decorator, ...] = ()
    fields: tuple[Field, ...] = ()
    filled_by: str | None = None


class Deferred:
    """The outline of a top-level function or class that is not parsed yet, starting at `line`."""

    __slots__ = ("line", "text")

    def __init__(self, text: str, line: int) -> None:
        self.text = text
        self.line = line

    def __eq__(self, other: object) -> bool:
        """Blank lines stand for function bodies, whose length is no change."""
        if not isinstance(other, Deferred):
            return False
        return self.text == other.text or self._lines() == other._lines()

    def _lines(self) -> list[str]:
        return list(filter(None, self.text.split("\n")))


Binding = Function | Class | Import | Value | Deferred


class Listing(Struct, frozen=True):
    """An `__all__`: its own `names`, the dotted names of the lists it `includes`, and whether that is all."""

    names: frozenset[str] = frozenset()
    includes: tuple[str, ...] = ()
    complete: bool = True


class Scope(Struct, frozen=True):
    """A module's names, each with its alternatives if branches bind it differently.

    `declared` names are promised but not bound on load: under `TYPE_CHECKING`, or in a lazy table.
    `filled_by` says how a statement may bind further names. `reimported` names were bound before an import.
    `lines` holds the first and last line of each parsed definition, by qualified name, and `parsed` the
    bindings of each deferred name that has been asked for.
    """

    bindings: dict[str, tuple[Binding, ...]] = {}
    declared: dict[str, tuple[Binding, ...]] = {}
    stars: tuple[str, ...] = ()
    declared_stars: tuple[str, ...] = ()
    listing: Listing | None = None
    filled_by: str | None = None
    reimported: frozenset[str] = frozenset()
    lines: dict[str, tuple[int, int]] = {}
    parsed: dict[str, tuple[Binding, ...]] = {}
