"""Tells a test for one value of an argument from a test for whether the argument was given."""

import ast
import re

from wheelgate.python.nodes import dotted

_COMPARES = re.compile(r"(?i)equal|close$|isinstance|callable|startswith|endswith|match")


def tested_for_a_value(test: ast.expr, holds: bool, flags: dict[str, bool]) -> list[ast.expr]:
    """The expressions that have only some of their values where the test `holds`, or where it does not.

    `flags` are the parameters that default to `True` or `False`: any use of one gives it the other value.
    """
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return tested_for_a_value(inner, not holds, flags)
        case ast.BoolOp(_, parts):
            return [each for part in parts for each in tested_for_a_value(part, holds, flags)]
        case ast.Name(name):
            return [test] if holds == flags.get(name, False) else []
        case ast.Compare(ast.Name(name), _, [ast.Constant(bool())]) if name in flags:
            return []
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.In()], _):
            return [left] if holds else []
        case ast.Compare(left, [ast.NotEq() | ast.IsNot() | ast.NotIn()], _):
            return [] if holds else [left]
        case ast.Compare(ast.Name() as left):
            return [left]
        case ast.Call(function, arguments) if holds and _COMPARES.search(dotted(function) or ""):
            return [function, *arguments]
    return []
