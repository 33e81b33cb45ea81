"""The one walk of a syntax tree. It sorts the nodes by type, so that each question reads only those it needs."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

Nodes = defaultdict[type, list[Any]]

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = frozenset({*_COMPREHENSIONS, *DEFINITIONS, ast.Lambda})
_PLAIN_FIELDS = {"ctx", "op", "ops", "arg", "name", "asname", "module", "level", "type_comment", "simple"}
_PLAIN_FIELDS |= {"conversion", "is_async", "is_lazy", "rest", "kwd_attrs", "str"}
_OTHER_BINDERS = {ast.alias, ast.NamedExpr, ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping}
_LEAVES = (ast.Global, ast.Nonlocal, ast.MatchSingleton)


class _ChildFields(dict[type, tuple[str, ...]]):
    def __missing__(self, kind: type) -> tuple[str, ...]:
        fields = () if kind in _LEAVES else getattr(kind, "_fields", ())
        self[kind] = tuple(field for field in fields if field not in _PLAIN_FIELDS)
        return self[kind]


_CHILD_FIELDS = _ChildFields()


def walk(roots: Iterable[ast.AST]) -> tuple[Nodes, set[str]]:
    """Every node but docstrings, and the names that the scopes among them look up outside themselves."""
    nodes: Nodes = defaultdict(list)
    free = _walk_scope(list(roots), nodes, None)
    for kind in _OTHER_BINDERS.intersection(nodes) if free else ():
        # These are taken to hide a global in all the scopes, not only in their own.
        free.difference_update(map(_bound_by, nodes[kind]))
    return nodes, free


def _bound_by(node: Any) -> object:
    if type(node) is ast.alias:
        return node.asname or node.name.partition(".")[0]
    return node.target.id if type(node) is ast.NamedExpr else vars(node).get("name") or vars(node).get("rest")


def _walk_scope(pending: list[Any], nodes: Nodes, parameters: set[str] | None) -> set[str]:
    """This loop takes most of a summary's time."""
    names, scopes, child_fields = nodes[ast.Name], [], _CHILD_FIELDS
    first, name_type, constant_type, attribute_type = len(names), ast.Name, ast.Constant, ast.Attribute
    for node in pending:
        kind = type(node)
        if kind is name_type:
            names.append(node)
        elif kind is attribute_type:
            nodes[kind].append(node)
            pending.append(node.value)
        elif kind is constant_type:
            nodes[kind].append(node)
        elif kind in SCOPES:
            nodes[kind].append(node)
            scopes.append(node)
            pending += outer_parts(node)
        elif kind is not ast.Expr or type(getattr(node.value, "value", None)) is not str:
            nodes[kind].append(node)
            for field in child_fields[kind]:
                if type(value := getattr(node, field)) is list:
                    pending += value
                elif value is not None:
                    pending.append(value)
    own = names[first:]
    free: set[str] = set()
    for scope in scopes:
        free |= _walk_scope(inner_parts(scope), nodes, parameters_of(scope))
    if parameters is None:
        return free
    free |= {node.id for node in own}
    free -= {node.id for node in own if type(node.ctx) is not ast.Load}
    return free - parameters - {getattr(scope, "name", "") for scope in scopes}


def outer_parts(scope: Any) -> list[ast.AST]:
    """The parts of a definition, lambda or comprehension that are evaluated where it stands."""
    if type(scope) in _COMPREHENSIONS:
        return [scope.generators[0].iter]
    if type(scope) is ast.Lambda:
        return [scope.args]
    own = [*scope.bases, *scope.keywords] if type(scope) is ast.ClassDef else [scope.args, scope.returns]
    return [*scope.decorator_list, *filter(None, own), *getattr(scope, "type_params", ())]


def inner_parts(scope: Any) -> list[Any]:
    if type(scope) not in _COMPREHENSIONS:
        return [scope.body] if type(scope) is ast.Lambda else list(scope.body)
    first, *others = scope.generators
    elements = [scope.key, scope.value] if type(scope) is ast.DictComp else [scope.elt]
    return [*elements, first.target, *first.ifs, *others]


def parameters_of(scope: Any) -> set[str]:
    names = {parameter.name for parameter in getattr(scope, "type_params", ())}
    if given := getattr(scope, "args", None):
        args = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        names.update([arg.arg for arg in args if arg])
    return names


def children_of(node: ast.AST) -> list[ast.AST]:
    """Like `ast.iter_child_nodes`, without operators and contexts, and three times as fast."""
    children: list[ast.AST] = []
    for field in _CHILD_FIELDS[type(node)]:
        if type(value := getattr(node, field)) is list:
            children += filter(None, value)
        elif value is not None:
            children.append(value)
    return children


def code_of(tree: ast.AST) -> tuple[object, ...]:
    """A form that layout, comments and docstrings do not change. Annotations count: models are built from them."""
    code: list[object] = []
    pending: list[object] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Constant(value):
                code += [type(value), value]
            case ast.AST():
                code.append(type(node))
                pending += (value for _, value in ast.iter_fields(node))
            case list(items):
                kept = [item for item in items if not is_filler(item)]
                pending += [*kept, len(kept)]
            case _:
                code.append(node)
    return tuple(code)


def is_filler(node: object) -> bool:
    """`pass`, `...` or a docstring."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
