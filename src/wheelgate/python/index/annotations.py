"""What an annotation means, however it is spelled: quoted, through aliases, with `Optional` or with `|`."""

import ast
from typing import NamedTuple

from wheelgate.memo import once_each
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import dotted, last_part, unsubscripted
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Assignment

# Aliases may be recursive, and each may use the last one twice.
_MAX_STEPS = 200
_TYPING = ("typing", "typing_extensions")
_QUALIFIERS = ("Annotated", "Final", "Required", "NotRequired", "ReadOnly", "ClassVar")


class TypeOption(NamedTuple):
    """One side of a union. With no `origin` it may be anything. `literal` is the `repr` of its one value."""

    origin: Definition | Outside | None
    arguments: "tuple[tuple[TypeOption, ...], ...]" = ()
    literal: str | None = None


class Annotation(NamedTuple):
    """`metadata` are the calls in `Annotated`, each with the qualified name of what it calls."""

    options: tuple[TypeOption, ...]
    qualifiers: frozenset[str]
    metadata: list[tuple[str, ast.Call]]


ANYTHING = TypeOption(None)
NONE = TypeOption(Outside("types.NoneType"))


@once_each
def annotation_of(index: Index, written: tuple[str, str]) -> Annotation:
    """For a module, and an expression in it."""
    reader = _AnnotationReader(index)
    options = reader.read(written[0], parse_expression(written[1]), is_outer=True)
    return Annotation(options, frozenset(reader.qualifiers), reader.metadata)


def outer_type(place: Definition, annotation: str) -> str:
    """`ClassVar` for `typing.ClassVar[int]`, quoted or not."""
    name = annotation.partition("[")[0].strip("'\" ")
    return last_part(place.qualified(name)) if name.replace(".", "_").isidentifier() else ""


def spelled_options(options: tuple[TypeOption, ...]) -> list[str]:
    """With aliases written out."""
    parts = []
    for origin, arguments, literal in options:
        name = last_part(origin.dotted).replace("NoneType", "None") if origin else "Any"
        inner = literal or ", ".join(" | ".join(spelled_options(each)) for each in arguments)
        parts.append(f"{'Literal' if literal else name}[{inner}]" if inner else name)
    return list(dict.fromkeys(parts))


class _AnnotationReader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._steps = 0
        self.qualifiers: set[str] = set()
        self.metadata: list[tuple[str, ast.Call]] = []

    def read(self, module: str, node: ast.expr | None, is_outer: bool = False) -> tuple[TypeOption, ...]:
        self._steps += 1
        match node if self._steps < _MAX_STEPS else None:
            case ast.Constant(None):
                return (NONE,)
            case ast.Constant(str(text)):
                return self.read(module, parse_expression(text), is_outer)
            case ast.BinOp(left, ast.BitOr(), right):
                return self.read(module, left) + self.read(module, right)
            case ast.Name() | ast.Attribute() | ast.Subscript() as named:
                return self._named(module, named, is_outer)
        return (ANYTHING,)

    def _named(self, module: str, node: ast.expr, is_outer: bool) -> tuple[TypeOption, ...]:
        index = node.slice if isinstance(node, ast.Subscript) else None
        parts = index.elts if isinstance(index, ast.Tuple) else [index] if index else []
        target = self._index.resolve(module, dotted(unsubscripted(node)) or "?", for_checker=True)
        if isinstance(target, Definition) and not target.as_class:
            alias = target.bindings[0]
            if len(target.bindings) > 1 or not isinstance(alias, Assignment):
                return (ANYTHING,)
            return self.read(target.module, parse_expression(alias.value), is_outer)
        if not isinstance(target, Definition | Outside):
            return (ANYTHING,)
        form = last_part(target.dotted) if target.dotted.partition(".")[0] in _TYPING else ""
        if form in _QUALIFIERS and parts:
            inner = self.read(module, parts[0], is_outer)
            if is_outer:
                aliases = self._index.namespace(module).summary.aliases
                calls = (each for each in parts[1:] if isinstance(each, ast.Call))
                self.metadata += [(aliases.qualified(each.func) or "?", each) for each in calls]
                self.qualifiers.add(form)
            return inner
        if form == "Literal":
            return tuple(map(_literal, parts))
        arguments = tuple(self.read(module, each) for each in parts)
        if form in ("Union", "Optional"):
            return (*(each for side in arguments for each in side), *[NONE] * (form == "Optional"))
        if form in ("Text", "LiteralString"):
            return (TypeOption(Outside("builtins.str")),)
        is_open = form in ("Any", "AnyStr", "Self", "NoReturn", "Never", "TypeGuard", "TypeIs", *_QUALIFIERS)
        return (ANYTHING if is_open else TypeOption(target, arguments),)


def _literal(node: ast.expr) -> TypeOption:
    if not isinstance(node, ast.Constant):
        return ANYTHING
    kind = Outside(f"builtins.{type(node.value).__name__}")
    return NONE if node.value is None else TypeOption(kind, literal=repr(node.value))
