"""What a name can turn out to stand for."""

import ast
from functools import cached_property
from typing import Literal

from msgspec import Struct

from wheelgate.memo import once
from wheelgate.python.model import Alternatives, Assignment, Class, Function, Nested, keys_of
from wheelgate.python.nodes import string_of
from wheelgate.python.signatures import Header

# Why a name may exist, the weakest reason first: another distribution can add a submodule, a stub can be
# incomplete, dynamic code can supply any name, or something shows that it supplies this one.
Chance = Literal["submodule", "stub", "possible", "likely"]
_CHANCES: tuple[Chance, ...] = ("submodule", "stub", "possible", "likely")


class Definition(Struct, frozen=True, dict=True):
    """A function, class or value of the wheel's own. `name` is qualified within `module`.

    `generated` is for a function that a library makes, such as a dataclass's constructor, whose `bindings`
    are then those of the class.
    """

    module: str
    name: str
    path: str
    bindings: Alternatives
    generated: Header | None = None

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def line(self) -> int | None:
        """That of the last function or class among its alternatives, else of the first."""
        nested = [each for each in self.bindings if isinstance(each, Nested)]
        return next(
            (each.line + each.statement.source.line_offset for each in (*nested[-1:], *self.bindings)), None
        )

    @property
    def is_callable(self) -> bool:
        return any(isinstance(each, Nested) or each.header for each in self.bindings)

    @property
    def as_class(self) -> Class | None:
        return next((each for each in self.bindings if isinstance(each, Class) and not self.generated), None)

    @property
    def functions(self) -> list[Header]:
        return [self.generated] if self.generated else [each.header for each in self.bindings if each.header]

    @property
    def body(self) -> list[ast.AST]:
        """Every node in the body of its last function."""
        functions = [each for each in self.bindings if isinstance(each, Function)]
        return [node for each in functions[-1:] for statement in each.body for node in ast.walk(statement)]

    @cached_property
    def members(self) -> dict[str, Alternatives]:
        """What a class's own body binds or declares."""
        return _members_of(self.as_class) if self.as_class else {}

    def member(self, name: str) -> "Definition":
        members = self.members
        first = members[name][0]
        alias = first.alias if isinstance(first, Assignment) else None
        return Definition(
            self.module, f"{self.name}.{name}", self.path, members.get(alias or name, members[name])
        )

    def is_unchanged_in(self, other: "Definition") -> bool:
        """True is certain. False may only be another spelling."""
        if self.generated or other.generated:
            return self.generated == other.generated
        return keys_of(self.bindings) == keys_of(other.bindings)


@once
def _members_of(owner: Class) -> dict[str, Alternatives]:
    slots: dict[str, Alternatives] = {}
    for binding in owner.block.bound.get("__slots__", ()):
        for name in filter(None, map(string_of, ast.walk(binding.statement.parse()))):
            slots[name] = (Assignment(name, binding.statement, "declaration"),)
    return slots | owner.block.declared | owner.block.bound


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


def informativeness(target: Target) -> int:
    """Orders the alternatives of one name, so that `f = None` in a fallback does not hide a real `f`."""
    match target:
        case Definition():
            return 7 if target.is_callable else 5
        case OwnModule() | Outside():
            return 6
        case Unknown(chance):
            return 1 + _CHANCES.index(chance)
    return 0
