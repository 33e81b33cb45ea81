"""Small questions about syntax nodes."""

import ast
from collections.abc import Iterable, Iterator

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = FunctionNode | ast.ClassDef


def dotted(node: ast.AST | None) -> str | None:
    """`a.b.c`, or None for any other expression."""
    if type(node) is ast.Name:
        return node.id
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


class Aliases(dict[str, str]):
    """What each name that a file imports is called where it comes from."""

    def expand(self, name: str) -> str:
        """`functools.cache`, whether the file says `cache`, `ft.cache` or something else."""
        first, dot, rest = name.partition(".")
        return self.get(first, first) + dot + rest

    def qualified(self, node: ast.AST | None) -> str | None:
        return None if (name := dotted(node)) is None else self.expand(name)

    def original(self, node: ast.AST | None) -> str:
        """The last part of the qualified name."""
        return last_part(self.qualified(node))


def last_part(name: str | None) -> str:
    return (name or "").rpartition(".")[2]


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


def flags_of(keywords: Iterable[ast.keyword]) -> dict[str, bool]:
    """The keyword arguments that are plainly True or False."""
    given = ((keyword.arg, getattr(keyword.value, "value", None)) for keyword in keywords)
    return {name: value for name, value in given if name and isinstance(value, bool)}


def assignments_in(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Each single target, with its own value unless it is unpacked from something else than a display."""
    if isinstance(target, ast.Starred):
        yield from assignments_in(target.value, None)
    elif not isinstance(target, ast.Tuple | ast.List):
        yield target, value
    else:
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        is_paired = len(values) == len(target.elts) and ast.Starred not in map(type, values)
        for position, each in enumerate(target.elts):
            yield from assignments_in(each, values[position] if is_paired else None)


def assigned_value(statement: ast.AST, name: str) -> ast.expr | None:
    """None unless the name has a value of its own in the statement."""
    match statement:
        case ast.Assign(targets, value):
            pairs = (pair for whole in targets for pair in assignments_in(whole, value))
            return next((part for target, part in pairs if dotted(target) == name), None)
        case ast.AnnAssign(value=optional) | ast.Expr(ast.NamedExpr(value=optional)):
            return optional
    return None


def own_nodes(roots: Iterable[ast.AST], *also_skipped: type) -> Iterator[ast.AST]:
    """Every node, without entering the functions and classes among them."""
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (DefinitionNode, ast.Lambda, *also_skipped)):
            pending += ast.iter_child_nodes(node)


def walrus_targets(root: ast.AST) -> Iterator[str]:
    """The names that `:=` binds in the scope that holds `root`. A comprehension binds them there too."""
    parts = [root]
    if isinstance(root, DefinitionNode):
        parts = [each for each in ast.iter_child_nodes(root) if not isinstance(each, ast.stmt)]
    return (each.target.id for each in own_nodes(parts) if isinstance(each, ast.NamedExpr))


def captured_names(pattern: ast.pattern) -> Iterator[str]:
    for node in ast.walk(pattern):
        if isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            yield name
