"""Which parts of a statement are evaluated when it runs, and under which condition."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from wheelgate.python.nodes import last_part
from wheelgate.python.summary.conditions import Condition, Guards
from wheelgate.python.summary.model import Import
from wheelgate.python.versions.environments import before
from wheelgate.python.walk import SCOPES, children_of, outer_parts

_LAZY_ANNOTATIONS = (3, 14)
_BASIC = frozenset({"str", "int", "bool", "float", "bytes"})
_LAZY_NODES = ("TypeAlias", "TypeVar", "ParamSpec", "TypeVarTuple")
# An expression, its condition, and whether it is a type in an annotation rather than a value.
_Evaluated = tuple[Any, Condition, bool]


class Evaluation:
    """For a file with these `guards` and `imports`."""

    def __init__(self, guards: Guards, imports: Iterable[Import]) -> None:
        self._guards = guards
        self._postpones = any(each.target("") == "__future__.annotations" for each in imports)

    def nodes(self, root: ast.AST, condition: Condition, annotations: bool = True) -> Iterator[_Evaluated]:
        """The outer ones first. The bodies of functions, classes and comprehensions are left out."""
        pending: list[_Evaluated] = [(root, condition, False)]
        while pending:
            node, condition, is_type = current = pending.pop()
            if (kind := type(node)) is ast.Constant:
                continue
            yield current
            if kind is ast.Name:
                continue
            if kind is ast.Attribute:
                pending.append((node.value, condition, is_type))
            elif kind is ast.IfExp or kind is ast.BoolOp:
                pending += reversed([(*branch, is_type) for branch in self._branches(node, condition)])
            else:
                if is_type and (kind is ast.Subscript or kind is ast.Call):
                    owner = last_part(self._guards.qualified(node.value)) if kind is ast.Subscript else ""
                    is_type = kind is ast.Subscript and owner not in ("Literal", "Annotated")
                values, types = _evaluated_children(node)
                if types and annotations and not self._postpones:
                    eager, types = _where_annotations_run(condition), types[::-1]
                    pending += [
                        (each, eager, True) for each in types if getattr(each, "id", "") not in _BASIC
                    ]
                pending += [(child, condition, is_type) for child in reversed(values)]

    def _branches(
        self, node: ast.IfExp | ast.BoolOp, condition: Condition
    ) -> Iterator[tuple[ast.expr, Condition]]:
        branches = self._guards.branches
        if isinstance(node, ast.IfExp):
            conditions = (condition, *branches(node.test, condition))
            yield from zip((node.test, node.body, node.orelse), conditions, strict=True)
            return
        for operand in node.values:
            yield operand, condition
            condition = branches(operand, condition)[isinstance(node.op, ast.Or)]


@lru_cache(256)
def _where_annotations_run(condition: Condition) -> Condition:
    return condition.narrowed(before(_LAZY_ANNOTATIONS), ~before(_LAZY_ANNOTATIONS))


def _evaluated_children(node: Any) -> tuple[list[ast.AST], list[ast.AST]]:
    """Its values and its annotations, without what runs later or may not run at all."""
    kind = type(node)
    if kind is ast.FunctionDef or kind is ast.AsyncFunctionDef:
        given = node.args
        args = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        types = [*(arg.annotation for arg in args if arg), node.returns]
        values = [*node.decorator_list, *given.defaults, *given.kw_defaults]
        return [*filter(None, values)], [*filter(None, types)]
    if kind is ast.AnnAssign:
        return [node.target, *filter(None, [node.value])], [node.annotation]
    if kind in SCOPES:
        return outer_parts(node), []
    if kind is ast.Assert:
        return [node.test], []
    return [] if kind.__name__ in _LAZY_NODES else children_of(node), []
