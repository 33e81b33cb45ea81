"""What a name can turn out to stand for."""

import ast
from operator import attrgetter
from typing import Literal, Protocol, get_args

from msgspec import Struct
from msgspec.structs import replace

from wheelgate.python.index.files import PythonFiles
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Alternatives, Assignment, Class, Function, Import, Nested
from wheelgate.python.summary.signatures import Decorator, Header

# Why a name may exist, the weakest reason first: another distribution can add a submodule, a stub can be
# incomplete, dynamic code can supply any name, or something shows that it supplies this one.
Chance = Literal["submodule", "stub", "possible", "likely"]
_CHANCES: tuple[Chance, ...] = get_args(Chance)


class Resolver(Protocol):
    """What the parts of the index ask of the whole. `Index` explains each method."""

    files: PythonFiles

    def lookup(self, module: str, name: str) -> "Target": ...

    def imported(self, module: str, binding: Import) -> "Target": ...

    def qualified(self, path: str, name: str) -> str: ...


class Definition(Struct, frozen=True):
    """A function, class or value of the wheel's own. `name` is qualified within `module`.

    `generated` is for a function that a library makes, such as a dataclass's constructor, whose `bindings`
    are then those of the class.
    """

    index: Resolver
    module: str
    name: str
    path: str
    bindings: Alternatives
    generated: Header | None = None

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def line(self) -> int:
        """That of the last function or class among its alternatives, else of the first."""
        return [self.bindings[0], *(each for each in self.bindings if isinstance(each, Nested))][-1].line

    @property
    def is_callable(self) -> bool:
        return any(isinstance(binding, Nested) or binding.header for binding in self.bindings)

    @property
    def as_class(self) -> Class | None:
        for binding in self.bindings:
            if type(binding) is Class and not self.generated:
                return binding
        return None

    @property
    def as_function(self) -> Function | None:
        """Its last alternative, if that is a `def`."""
        return last if isinstance(last := self.bindings[-1], Function) and not self.generated else None

    @property
    def functions(self) -> list[Header]:
        """The headers of its alternatives, with each decorator named by what it means."""
        headers = (
            [self.generated] if self.generated else filter(None, map(attrgetter("header"), self.bindings))
        )
        return [replace(header, decorators=self._resolved(header.decorators)) for header in headers]

    @property
    def class_decorators(self) -> tuple[Decorator, ...]:
        return self._resolved(code.decorators) if (code := self.as_class) else ()

    @property
    def metaclass(self) -> str:
        return self.qualified(code.metaclass) if (code := self.as_class) and code.metaclass else ""

    def qualified(self, name: str) -> str:
        """What a dotted name in its code is called where it comes from."""
        return self.index.qualified(self.path, name)

    def _resolved(self, decorators: tuple[Decorator, ...]) -> tuple[Decorator, ...]:
        return tuple([replace(decorator, name=self.qualified(decorator.name)) for decorator in decorators])

    @property
    def members(self) -> dict[str, Alternatives]:
        """What a class's own body binds or declares."""
        return code.members if (code := self.as_class) else {}

    def member(self, name: str) -> "Definition":
        members = self.members
        first = members[name][0]
        alias = first.alias if isinstance(first, Assignment) else None
        return self.inner(name, members.get(alias or name, members[name]))

    def inner(self, name: str, bindings: Alternatives, generated: Header | None = None) -> "Definition":
        return Definition(self.index, self.module, f"{self.name}.{name}", self.path, bindings, generated)

    @property
    def source(self) -> Source:
        return self.index.files.source(self.path)

    @property
    def body(self) -> list[ast.stmt]:
        """Parses its function. Ask only about one that is already known to differ."""
        return self.source.body(found) if (found := self.as_function) else []


class OwnModule(Struct, frozen=True):
    dotted: str


class Outside(Struct, frozen=True):
    """Something from another distribution, or from the standard library."""

    dotted: str


class Unknown(Struct, frozen=True):
    """No statement binds the name, but it may exist. `supplier` is worded for a reader.

    `module` is the compiled module whose stub lacks the name, or the origin of a star import from outside.
    """

    chance: Chance
    supplier: str = ""
    module: str = ""


LIKELY = Unknown("likely")
# None is a name that is certainly missing.
Target = Definition | OwnModule | Outside | Unknown | None


def strength(target: Target) -> int:
    """Orders the alternatives of one name, so that `f = None` in a fallback does not hide a real `f`."""
    match target:
        case Definition():
            return 7 if target.is_callable else 5
        case OwnModule() | Outside():
            return 6
        case Unknown(chance):
            return 1 + _CHANCES.index(chance)
    return 0
