"""Questions about a function's body that may excuse a change, and so are only asked once one is found."""

import ast

from wheelgate.python.nodes import dotted, last_part
from wheelgate.python.walk import is_filler


def nodes_in(body: list[ast.stmt]) -> list[ast.AST]:
    return [node for statement in body for node in ast.walk(statement)]


def names_used(body: list[ast.stmt]) -> set[str]:
    """Those that it reads or binds."""
    return {node.id for node in nodes_in(body) if isinstance(node, ast.Name)}


def is_placeholder(body: list[ast.stmt]) -> bool:
    """Whether it does nothing, or only raises."""
    return all(is_filler(node) or isinstance(node, ast.Raise) for node in body)


def is_unimplemented(body: list[ast.stmt]) -> bool:
    """Whether every call ends in `NotImplementedError`."""
    *before, last = [node for node in body if not is_filler(node)] or [ast.Pass()]
    raised = last.exc if isinstance(last, ast.Raise) else None
    is_straight = all(isinstance(node, ast.Assign) for node in before)
    return is_straight and last_part(dotted(getattr(raised, "func", raised))) == "NotImplementedError"


def is_unimplemented_with(body: list[ast.stmt], parameter: str) -> bool:
    """Whether giving the parameter any value but its default ends in `NotImplementedError`."""
    for statement in body:
        match statement:
            case ast.If(ast.Name(name) | ast.Compare(ast.Name(name), [ast.IsNot()]), refusal):
                if name == parameter and is_unimplemented(refusal):
                    return True
    return False


def calls_its_base(body: list[ast.stmt], method: str) -> bool:
    owners = (
        node.value for node in nodes_in(body) if isinstance(node, ast.Attribute) and node.attr == method
    )
    return ast.Call in map(type, owners)
