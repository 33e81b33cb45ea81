"""What an annotation means, however it is spelled: quoted, through aliases, with `Optional` or with `|`."""

import ast
import builtins
from typing import NamedTuple

from wheelgate.python.model import Assignment, Import
from wheelgate.python.nodes import dotted, last_part, unsubscripted
from wheelgate.python.parsing import parse
from wheelgate.python.resolver import Resolver
from wheelgate.python.targets import Definition, Outside, OwnModule, Target
from wheelgate.wheel.contents import UnreadableError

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


def annotation_of(resolver: Resolver, module: str, node: ast.expr | None) -> Annotation:
    reader = _AnnotationReader(resolver)
    options = reader.read(module, node, is_outer=True)
    return Annotation(options, frozenset(reader.qualifiers), reader.metadata)


class _AnnotationReader:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._steps = 0
        self.qualifiers: set[str] = set()
        self.metadata: list[tuple[str, ast.Call]] = []

    def read(self, module: str, node: ast.expr | None, is_outer: bool = False) -> tuple[TypeOption, ...]:
        self._steps += 1
        match node if self._steps < _MAX_STEPS else None:
            case ast.Constant(None):
                return (NONE,)
            case ast.Constant(str(text)):
                return self.read(module, _unquoted(text), is_outer)
            case ast.BinOp(left, ast.BitOr(), right):
                return self.read(module, left) + self.read(module, right)
            case ast.Name() | ast.Attribute() | ast.Subscript() as named:
                return self._named(module, named, is_outer)
        return (ANYTHING,)

    def _named(self, module: str, node: ast.expr, is_outer: bool) -> tuple[TypeOption, ...]:
        index = node.slice if isinstance(node, ast.Subscript) else None
        parts = index.elts if isinstance(index, ast.Tuple) else [index] if index else []
        target = self._target(module, dotted(unsubscripted(node)) or "?")
        if isinstance(target, Definition) and not target.as_class:
            alias = target.bindings[0]
            if len(target.bindings) > 1 or not isinstance(alias, Assignment):
                return (ANYTHING,)
            return self.read(target.module, alias.expression, is_outer)
        if not isinstance(target, Definition | Outside):
            return (ANYTHING,)
        form = last_part(target.dotted) if target.dotted.partition(".")[0] in _TYPING else ""
        if form in _QUALIFIERS and parts:
            inner = self.read(module, parts[0], is_outer)
            if is_outer:
                source = self._resolver.namespace(module).block.source
                calls = (each for each in parts[1:] if isinstance(each, ast.Call))
                self.metadata += [(source.qualified(each.func) or "?", each) for each in calls]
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

    def _target(self, module: str, name: str) -> Target:
        """Unlike running code, an annotation also sees what is imported for type checkers."""
        first, *rest = name.split(".")
        target = self._member(module, first)
        if target is None and hasattr(builtins, first):
            target = Outside(f"builtins.{first}")
        for part in rest:
            match target:
                case OwnModule(inner):
                    target = self._member(inner, part)
                case Outside(inner):
                    target = Outside(f"{inner}.{part}")
                case _:
                    target = (
                        target.member(part)
                        if isinstance(target, Definition) and part in target.members
                        else None
                    )
        return target

    def _member(self, module: str, name: str) -> Target:
        space = self._resolver.namespace(module)
        # A stand-in for run time, such as `Path = Any`, is not what a type checker sees.
        match space.block.declared.get(name, ()):
            case [Import() as promised, *_]:
                return self._resolver.imported(space, promised)
            case [promised, *_] as bindings if promised.condition.placement == "checker":
                return Definition(module, name, space.path, bindings)
        is_builtin = hasattr(builtins, name) and name not in space.block.bound
        return None if is_builtin else self._resolver.lookup(module, name)


def _literal(node: ast.expr) -> TypeOption:
    if not isinstance(node, ast.Constant):
        return ANYTHING
    kind = Outside(f"builtins.{type(node.value).__name__}")
    return NONE if node.value is None else TypeOption(kind, literal=repr(node.value))


def _unquoted(text: str) -> ast.expr | None:
    try:
        return getattr(parse(f"({text}\n)").body[0], "value", None)
    except UnreadableError:
        return None
