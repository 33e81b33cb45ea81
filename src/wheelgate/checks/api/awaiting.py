"""Whether a plain function hands back the coroutine of an `async` one, so that its callers await it."""

import ast

from wheelgate.graphs import reachable
from wheelgate.python.index.classes import declared_member, owners_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import dotted, own_nodes


def gives_coroutine(index: Index, start: Definition, heir: Definition | None) -> bool:
    """`heir` is the class of `self`, whose overrides decide what an inherited method calls."""

    def awaited(definition: Definition | None) -> list[Definition | None]:
        """What it hands the work to. None is a result that is no coroutine."""
        if definition is None or (function := definition.as_function) is None:
            return [None]
        returned = [node.value for node in own_nodes(definition.body) if isinstance(node, ast.Return)]
        callees = [_callee(index, definition, heir, value) for value in returned]
        return [] if function.header.is_async else callees or [None]

    starts: list[Definition | None] = [start]
    reached = list(reachable(starts, awaited))
    return None not in reached and any(each and each.functions[-1].is_async for each in reached)


def _callee(
    index: Index, caller: Definition, heir: Definition | None, value: ast.expr | None
) -> Definition | None:
    match value:
        case ast.Call(ast.Attribute(ast.Name("self" | "cls"), name)) if heir:
            return declared_member(index, heir, name)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), name)) if heir:
            found = [owner.member(name) for owner in owners_of(index, heir, name)]
            names = [each.dotted for each in found]
            return next(iter(found[names.index(caller.dotted) + 1 if caller.dotted in names else 0 :]), None)
        case ast.Call(called) if path := dotted(called):
            target = index.resolve(caller.module, path)
            return target if isinstance(target, Definition) else None
    return None
