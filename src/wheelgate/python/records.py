"""Classes that a call makes, such as `namedtuple("Point", "x y")`, read as the class statement they equal."""

import ast
import keyword

from wheelgate.memo import once_each
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import Link, Term, Value, is_certain
from wheelgate.python.exports import shared_interpreter
from wheelgate.python.model import Assignment, Class
from wheelgate.python.nodes import last_part
from wheelgate.python.reader import read_module
from wheelgate.python.resolver import Resolver
from wheelgate.python.targets import Definition, Target

# Stands for `typing` in the bases of these classes, since their modules need not import it.
TYPING = "__typing__"
_MAKERS = ("namedtuple", "NamedTuple", "TypedDict")
_TUPLE_HELPERS = "_fields = _field_defaults = _make = _replace = _asdict = ..."


@once_each
def as_record(resolver: Resolver, target: Target) -> Target:
    """Anything else is returned as it is."""
    match target:
        case Definition(bindings=[Assignment(callee=str(callee)) as made]) if last_part(callee) in _MAKERS:
            return record_made_by(resolver, target, made.expression, target.name) or target
    return target


def record_made_by(
    resolver: Resolver, place: Definition, call: ast.expr | None, name: str
) -> Definition | None:
    """`call` lies in the statement of `place`. None unless every field is known."""
    space = resolver.namespace(place.module)
    if not isinstance(call, ast.Call) or last_part(space.block.source.qualified(call.func)) not in _MAKERS:
        return None
    interpreter = shared_interpreter(resolver.contents)
    try:
        made = interpreter.evaluate(call, interpreter.load(space.block, space.path))
    except (TooMuchWorkError, RecursionError):
        return None
    if not isinstance(made, Term) or not (fields := _fields(made.last)):
        return None
    if made.last.name == "TypedDict":
        head, helpers = f"{TYPING}.TypedDict, total={made.last.get('total', None, True) is True}", "pass"
    else:
        head, helpers = f"{TYPING}.NamedTuple", _TUPLE_HELPERS
    source = f"class Record({head}): {'; '.join([*fields, helpers])}\n"
    (record,) = (each for each in read_module(source.encode()).bindings if isinstance(each, Class))
    record.statement.source.line_offset = call.lineno - 1
    return Definition(place.module, name, place.path, (record,))


def _fields(call: Link) -> list[str]:
    """Each as a statement of the class's body."""
    given = call.get("field_names", 1)
    given = [*given.replace(",", " ").split()] if isinstance(given, str) else given
    defaults = call.get("defaults") or ()
    if not isinstance(given, list | tuple | dict) or not isinstance(defaults, list | tuple):
        return []
    names = [each[0] if isinstance(each, list | tuple) and each else each for each in given]
    if not all(map(_is_name, names)):
        return []
    if isinstance(given, dict):
        return [f"{name}: {_qualified(kind)}" for name, kind in given.items()]
    values = [f" = {each!r}" if is_certain(each) else " = ..." for each in defaults]
    return [
        f"{name}: ...{value}"
        for name, value in zip(reversed(names), [*reversed(values), *[""] * len(names)], strict=False)
    ][::-1]


def _is_name(name: Value) -> bool:
    return isinstance(name, str) and is_certain(name) and name.isidentifier() and not keyword.iskeyword(name)


def _qualified(kind: Value) -> str:
    marker = kind.find("Required", "NotRequired") if isinstance(kind, Term) else None
    return f"{marker.name}[...]" if marker else "..."
