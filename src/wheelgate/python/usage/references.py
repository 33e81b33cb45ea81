"""What code asks of its upstream, and what an upstream answers."""

from typing import Literal, NamedTuple, Protocol

from wheelgate.python.calls.refusals import WrittenCall
from wheelgate.wheel.modules import lineage

Release = tuple[int, ...]
Error = Literal["ModuleNotFoundError", "ImportError", "AttributeError", "TypeError"]
# A `definition` is a module, class or function.
Form = Literal["definition", "tuple", "value"]


class Reference(NamedTuple):
    """An imported `module`, a `name` that is imported from one, or a `use` of a dotted name."""

    dotted: str
    kind: Literal["module", "name", "use"] = "use"
    call: WrittenCall | None = None
    # For a member that a subclass inherits: whether further bases follow, which may supply it instead.
    has_rivals: bool = False


class Fault(NamedTuple):
    """`name` is what is missing, or what is called if there is a `refusal`. `doubt` is a sentence."""

    name: str
    error: Error
    refusal: str = ""
    doubt: str = ""
    # The wheel lacks it only as far as its statements tell: code that runs may supply it.
    is_dynamic: bool = False


class Upstream(Protocol):
    # Its names on the index, and the dotted names of its topmost packages.
    projects: frozenset[str]
    packages: frozenset[str]
    # Its version, or the least and the greatest that it may come to have.
    releases: tuple[Release, ...]

    def fault(self, reference: Reference) -> Fault | None: ...

    def form_of(self, dotted: str) -> Form: ...


def lies_in(dotted: str, packages: frozenset[str]) -> bool:
    return not packages.isdisjoint(lineage(dotted))
