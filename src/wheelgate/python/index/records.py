"""Classes that a call makes, such as `namedtuple("Point", "x y")`, read as the class statement they equal."""

import ast
import keyword

from msgspec.structs import replace

from wheelgate.memo import once_each
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import Link, Term, Value, is_certain, is_text
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Target
from wheelgate.python.nodes import last_part
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Alternatives, Assignment, Block, Class

# Stands for `typing` in the bases of these classes, since their modules need not import it.
TYPING = "__typing__"
_MAKERS = ("namedtuple", "NamedTuple", "TypedDict")
_TUPLE_HELPERS = ("_fields", "_field_defaults", "_make", "_replace", "_asdict")


def as_record(index: Index, target: Target) -> Target:
    """Anything else is returned as it is."""
    if type(target) is Definition and len(target.bindings) == 1:
        made = target.bindings[0]
        if type(made) is Assignment and made.callee and last_part(made.callee) in _MAKERS:
            return record_made_by(index, (target, made.value)) or target
    return target


@once_each
def record_made_by(index: Index, call: tuple[Definition, str]) -> Definition | None:
    """For an expression in the statement of a definition. None unless every field is known."""
    place, node = call[0], parse_expression(call[1])
    if not isinstance(node, ast.Call) or place.source.summary.aliases.original(node.func) not in _MAKERS:
        return None
    interpreter = index.stars.interpreter
    try:
        made = interpreter.evaluate(node, interpreter.load(place.source, place.path))
    except (TooMuchWorkError, RecursionError):
        return None
    if not isinstance(made, Term) or not (fields := _fields(made.last)):
        return None
    statement, is_dict = place.bindings[0].statement, made.last.name == "TypedDict"
    bindings = [
        Assignment(name, statement, "literal" if value else "declaration", value=value, annotation=annotation)
        for name, annotation, value in fields
    ]
    helpers = () if is_dict else _TUPLE_HELPERS
    bindings += [Assignment(name, statement, "value", value="...") for name in helpers]
    members: dict[str, Alternatives] = {binding.name: (binding,) for binding in bindings}
    bases = (f"{TYPING}.{'TypedDict' if is_dict else 'NamedTuple'}",)
    flags = {"total": made.last.get("total", None, True) is True}
    block = Block((), tuple(bindings), members)
    header = (place.name, statement, statement.line, (0, 0), (), (), "")
    record = Class(*header, bases, "", flags, block, members, {})
    return replace(place, name=f"{place.name}._base" if place.as_class else place.name, bindings=(record,))


def _fields(call: Link) -> list[tuple[str, str, str]]:
    """Each with its annotation and its default."""
    given = call.get("field_names", 1)
    given = [*given.replace(",", " ").split()] if isinstance(given, str) else given
    defaults = call.get("defaults") or ()
    if not isinstance(given, list | tuple | dict) or not isinstance(defaults, list | tuple):
        return []
    names = [each[0] if isinstance(each, list | tuple) and each else each for each in given]
    if not all(map(_is_name, names)):
        return []
    if isinstance(given, dict):
        return [(str(name), _annotation(kind), "") for name, kind in given.items()]
    values = [""] * len(names) + [repr(each) if is_certain(each) else "..." for each in defaults]
    return [(str(name), "...", value) for name, value in zip(names, values[len(defaults) :], strict=True)]


def _is_name(name: Value) -> bool:
    return is_text(name) and name.isidentifier() and not keyword.iskeyword(name)


def _annotation(kind: Value) -> str:
    marker = kind.find("Required", "NotRequired") if isinstance(kind, Term) else None
    return f"{marker.name}[...]" if marker else "..."
