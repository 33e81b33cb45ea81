"""The value of a constant, as text, followed through imports and other constants."""

import ast
from typing import NamedTuple

from wheelgate.python.index.index import index_of
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.nodes import assigned_value, assignments_in, dotted
from wheelgate.python.parsing import parse
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Assignment, Binding, Block, Class, Import
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.modules import parents_of

_MAX_HOPS = 4
_MAX_SUBSTITUTIONS = 20


class Constant(NamedTuple):
    """`value` is None if the file that should define it cannot be read. It goes into fingerprints."""

    value: str | None
    path: str
    line: int | None


def constant_of(contents: Contents, dotted_name: str, hops: int = _MAX_HOPS) -> Constant | None:
    """None if nothing in the wheel assigns it."""
    module = next(filter(None, map(contents.modules.get, reversed(parents_of(dotted_name)))), None)
    if module is None or module.source is None or hops < 0:
        return None
    space, name = index_of(contents).namespace(module.name), dotted_name.removeprefix(f"{module.name}.")
    try:
        return Constant(None, space.path, None) if space.opaque else _constant_in(contents, space, name, hops)
    except (ValueError, RecursionError, UnreadableError):
        contents.unreadable.setdefault(space.path, UnreadableError(f"`{name}` is too large to compare"))
        return Constant(None, space.path, None)


def _constant_in(contents: Contents, space: Namespace, name: str, hops: int) -> Constant | None:
    head, _, rest = name.partition(".")
    history = sorted(_history(space.summary, name), key=lambda binding: binding.line)
    values: list[Constant] = []
    source = index_of(contents).files.source(space.path)
    for binding in history:
        if isinstance(binding, Import):
            package = space.module.absolute(binding.origin)
            origin = ".".join(filter(None, [package, binding.member, rest]))
            imported = constant_of(contents, origin, hops - 1)
            # An import replaces whatever stood in for it.
            kept = values if binding.condition.placement != "top" else []
            values = [*kept, imported] if imported and imported not in kept else values
        elif isinstance(binding, Assignment) and (value := _value_of(binding, source, bool(values))):
            text = _resolved(contents, space, ast.unparse(value), hops if len(history) == 1 else 0)
            values.append(Constant(text, space.path, binding.line))
    if not history:
        origins = index_of(contents).stars.origins(space.module.name, head)
        found = (constant_of(contents, f"{each.module}.{name}", hops - 1) for each in origins)
        return next(filter(None, found), None)
    texts = [each.value for each in values if each.value is not None]
    joined = ", then ".join(texts) if len(texts) == len(values) else None
    return values[-1]._replace(value=joined) if values else None


def _history(block: Block, name: str) -> list[Binding]:
    """For `Class.NAME`, the bindings in the class, or the imports of the class."""
    head, _, rest = name.partition(".")
    bindings = [each for each in block.history.get(head, ()) if each.condition.placement != "loop"]
    if not rest:
        return bindings
    inner = (_history(each.block, rest) if isinstance(each, Class) else [each] for each in bindings)
    return [each for part in inner for each in part if each.name != head or isinstance(each, Import)]


def _value_of(binding: Assignment, source: Source, is_assigned: bool) -> ast.expr | None:
    value = assigned_value(node := source.parse(binding.statement), binding.name)
    match binding.kind, node:
        case "amendment", ast.AugAssign(ast.Name() as target, operator, operand):
            return ast.BinOp(target, operator, operand)
        case "amendment", ast.Expr(ast.Call(ast.Attribute(ast.Name())) as call):
            return call if is_assigned else None
        case "amendment", ast.Assign(targets, assigned):
            for part, value in (pair for each in targets for pair in assignments_in(each, assigned)):
                while isinstance(part, ast.Subscript):
                    value, part = ast.Dict([part.slice], [value or assigned]), part.value
                if dotted(part) == binding.name:
                    return value
        case "value", ast.Assign(_, assigned) if value is None:
            return assigned
    return ast.Set(sorted(value.elts, key=ast.unparse)) if isinstance(value, ast.Set) else value


def _resolved(contents: Contents, space: Namespace, value: str, hops: int) -> str:
    """`(MAJOR, MINOR)` changes when MINOR does, so names give way to their values."""
    remaining = _MAX_SUBSTITUTIONS

    class Substitute(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
            nonlocal remaining
            remaining -= 1
            name = f"{space.module.name}.{ast.unparse(node)}"
            other = constant_of(contents, name, hops - 2) if remaining >= 0 else None
            return ast.Name(other.value) if other and other.value else self.generic_visit(node)

        visit_Attribute = visit_Name

    return value if hops < 2 else ast.unparse(Substitute().visit(parse(f"({value})").body[0]))
