"""A module's `__all__`."""

import ast
from typing import TYPE_CHECKING, NamedTuple

from wheelgate.memo import once
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import HOLE, Term, Value, items_of
from wheelgate.python.model import Assignment, Block
from wheelgate.python.nodes import string_of
from wheelgate.python.reader import model_of
from wheelgate.python.side_effects import is_changed_by_functions
from wheelgate.wheel.contents import Contents

if TYPE_CHECKING:
    from wheelgate.python.evaluator.interpreter import Interpreter


class Listing(NamedTuple):
    """`complete` means that every name is known."""

    names: frozenset[str] = frozenset()
    complete: bool = True


def listing_of(contents: Contents, module: str) -> Listing | None:
    """That of the source, or else of the stub."""
    known = _listings(contents)
    if module not in known:
        known[module] = Listing(complete=False)  # For a list that is built from itself.
        files = contents.modules[module]
        found = (_listing_in(contents, path) for path in (files.source, files.stub) if path)
        known[module] = next((each for each in found if each is not None), None)
    return known[module]


def listed_in(contents: Contents, module: str) -> frozenset[str]:
    return (listing_of(contents, module) or Listing()).names


def may_grow(model: Block, listing: Listing) -> bool:
    """Whether a function, such as an `@export` decorator, may add to `__all__`."""
    is_filled_later = not listing.names and any(
        each.text.startswith("@") or isinstance(each.parse(), ast.Expr) for each in model.statements
    )
    return is_filled_later or "__all__" not in model.bound or is_changed_by_functions(model, "__all__")


@once
def shared_interpreter(contents: Contents) -> "Interpreter":
    """For the values that need no knowledge of any library."""
    from wheelgate.python.evaluator.interpreter import Interpreter  # It asks for listings in turn.

    return Interpreter(contents)


@once
def _listings(_: Contents) -> dict[str, Listing | None]:
    return {}


def _listing_in(contents: Contents, path: str) -> Listing | None:
    model = model_of(contents, path)
    if model is None or "__all__" not in model.bound:
        return None
    if (plain := _plain_listing(model)) is not None:
        return plain
    interpreter = shared_interpreter(contents)
    fuel = interpreter.fuel
    try:
        names = [_name_in(each) for each in items_of(interpreter.load(model, path).get("__all__"))]
    except (TooMuchWorkError, RecursionError):
        return Listing(complete=False)
    finally:
        interpreter.fuel = fuel
    # A loop may pass some names over.
    is_looped = any(each.condition.placement == "loop" for each in model.history["__all__"])
    return Listing(frozenset(filter(None, names)), None not in names and not is_looped)


@once
def _plain_listing(model: Block) -> Listing | None:
    """Most are one display of strings, which is the same in every wheel."""
    match model.history["__all__"]:
        case [Assignment(expression=ast.List(items) | ast.Tuple(items))] if all(map(string_of, items)):
            return Listing(frozenset(filter(None, map(string_of, items))))
    return None


def _name_in(value: Value) -> str | None:
    if isinstance(value, Term) and value.last.name == "__name__":
        return value.owner.last.name or None
    return value if isinstance(value, str) and HOLE not in value else None
