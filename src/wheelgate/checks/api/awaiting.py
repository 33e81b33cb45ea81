"""Whether a plain function hands back the coroutine of an `async` one, so that its callers await it."""

import ast

from wheelgate.python.classes import ancestors_of, declared_member, members_in
from wheelgate.python.model import Function
from wheelgate.python.nodes import dotted, own_nodes
from wheelgate.python.resolver import Resolver
from wheelgate.python.targets import Definition

_MAX_STEPS = 24


def gives_coroutine(resolver: Resolver, start: Definition, heir: Definition | None) -> bool:
    """`heir` is the class of `self`, whose overrides decide what an inherited method calls."""
    pending = [start]
    for definition in pending:  # It grows on the way.
        function = definition.bindings[-1]
        if not isinstance(function, Function) or not function.header or len(pending) > _MAX_STEPS:
            return False
        if function.header.is_async:
            continue
        returned = [each.value for each in own_nodes(function.body) if isinstance(each, ast.Return)]
        callees = [_callee(resolver, definition, heir, each) for each in returned]
        if not callees or None in callees:
            return False
        pending += filter(None, callees)
    return True


def _callee(
    resolver: Resolver, caller: Definition, heir: Definition | None, value: ast.expr | None
) -> Definition | None:
    match value:
        case ast.Call(ast.Attribute(ast.Name("self" | "cls"), name)) if heir:
            return declared_member(resolver, heir, name)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), name)) if heir:
            owners = [each for each in ancestors_of(resolver, heir) if name in members_in(each)]
            found = [each.member(name) for each in owners if isinstance(each, Definition)]
            names = [each.dotted for each in found]
            return next(iter(found[names.index(caller.dotted) + 1 if caller.dotted in names else 0 :]), None)
        case ast.Call(called) if path := dotted(called):
            target = resolver.evaluate(caller.module, path)
            return target if isinstance(target, Definition) else None
    return None
