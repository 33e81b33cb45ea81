"""What a name can turn out to stand for."""

from typing import Literal

from msgspec import Struct

from wheelgate.analysis.api.facts import Binding, Class, Function

# Why a name may exist, the weakest reason first: another distribution can add a submodule, a stub can be
# incomplete, dynamic code can supply any name, or something shows that it supplies this one.
Chance = Literal["submodule", "stub", "possible", "likely"]
_CHANCES: tuple[Chance, ...] = ("submodule", "stub", "possible", "likely")


class Definition(Struct, frozen=True):
    """A function, class or value of the wheel's own. `name` is qualified within `module`."""

    module: str
    name: str
    path: str
    bindings: tuple[Binding, ...]

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def as_class(self) -> Class | None:
        return next((each for each in self.bindings if isinstance(each, Class)), None)

    @property
    def functions(self) -> list[Function]:
        return [each for each in self.bindings if isinstance(each, Function)]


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
            return 7 if target.functions or target.as_class else 5
        case OwnModule() | Outside():
            return 6
        case Unknown(chance):
            return 1 + _CHANCES.index(chance)
    return 0
