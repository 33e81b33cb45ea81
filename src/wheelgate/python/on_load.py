"""The expressions that loading a module evaluates, and where it is sure to."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wheelgate.memo import once, once_each
from wheelgate.python.conditions import Condition
from wheelgate.python.environments import Environments, before
from wheelgate.python.model import Block, Class, Import, Nested
from wheelgate.python.nodes import DefinitionNode, dotted, last_part
from wheelgate.python.source import Statement

_LAZY_ANNOTATIONS = (3, 14)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DOT = r"(?:[\s\\)]|#.*+)*+\.(?:[\s\\]|#.*+)*+"
_ATTRIBUTE, _ATTRIBUTES = re.compile(rf"{_DOT}(\w++)"), re.compile(rf"(?:{_DOT}\w++)++")


class LoadPart(NamedTuple):
    """A statement, or a definition without its body. `blocks` are the module and the classes around it."""

    statement: Statement
    nested: Nested | None
    blocks: tuple[Block, ...]

    @property
    def text(self) -> str:
        return self.nested.head if self.nested else self.statement.text

    @property
    def is_import(self) -> bool:
        return self.statement in self.blocks[-1].imports_by_statement

    def is_local(self, name: str) -> bool:
        """Whether the class around it may bind the name."""
        return len(self.blocks) > 1 and self.blocks[-1].may_bind(name)

    def parse(self) -> ast.AST:
        return (self.nested.node or ast.Pass()) if self.nested else self.statement.parse()


class Evaluated(NamedTuple):
    node: ast.expr
    condition: Condition
    # It is a type in an annotation, rather than a value.
    is_type: bool


class AttributeRead(NamedTuple):
    chain: tuple[str, ...]
    line: int
    condition: Condition


def load_parts(
    block: Block, enters: Callable[[Class], bool], around: tuple[Block, ...] = ()
) -> Iterator[LoadPart]:
    """In order, with those in the classes that `enters` chooses."""
    blocks = (*around, block)
    for statement in block.statements:
        if statement.condition.possible:
            nested = block.nested.get(statement)
            yield LoadPart(statement, nested, blocks)
            if isinstance(nested, Class) and enters(nested):
                yield from load_parts(nested.block, enters, blocks)


@once
def postpones_annotations(model: Block) -> bool:
    imports = (each for each in model.bindings if isinstance(each, Import))
    return any((each.module, each.member) == ("__future__", "annotations") for each in imports)


def run_alike(old: Block, new: Block) -> bool:
    """Whether two blocks differ in nothing but the bodies of their functions."""
    if len(old.statements) != len(new.statements):
        return False
    for was, now in zip(old.statements, new.statements, strict=True):
        before, after = old.nested.get(was), new.nested.get(now)
        if was.condition != now.condition:
            return False
        if was.text == now.text:
            continue
        if not (before and after and before.head == after.head):
            return False
        if isinstance(before, Class) and not run_alike(before.block, after.block):
            return False
    return True


def new_parts(model: Block, before: Block | None) -> Iterator[LoadPart]:
    """Those that an earlier copy of the module lacks, or in which they meant something else."""
    if before is None or postpones_annotations(before) > postpones_annotations(model):
        return load_parts(model, lambda _: True)
    # A class whose text and condition are the same holds nothing new.
    classes = [
        {_key(each) for each in block.nested.values() if isinstance(each, Class)} for block in (before, model)
    ]
    known = {
        (each.text, each.statement.condition)
        for each in load_parts(before, lambda owner: _key(owner) not in classes[1])
    }
    # The same words now mean something else.
    rebound = [
        name
        for name, origin in model.source.aliases.items()
        if before.source.aliases.get(name, origin) != origin
    ]
    rebound += [name for name in before.source.aliases if name not in model.history]
    parts = load_parts(
        model,
        lambda owner: _key(owner) not in classes[0] or any(name in owner.statement.text for name in rebound),
    )
    return (
        each
        for each in parts
        if (each.text, each.statement.condition) not in known or any(name in each.text for name in rebound)
    )


def _key(owner: Class) -> object:
    return owner.statement.text, owner.condition


def evaluated_in(part: LoadPart, *, annotations: bool = True) -> Iterator[Evaluated]:
    """Every expression that is evaluated when the part runs, the outer ones first."""
    root, source = part.parse(), part.statement.source
    annotations = annotations and not postpones_annotations(part.blocks[0])
    pending: list[tuple[ast.AST, Condition, bool]] = [(root, part.statement.condition, False)]
    while pending:
        node, condition, is_type = pending.pop()
        if isinstance(node, ast.expr):
            yield Evaluated(node, condition, is_type)
            if isinstance(node, (ast.Name, ast.Constant)):
                continue
        if isinstance(node, (ast.IfExp, ast.BoolOp)):
            pending += [(each, where, is_type) for each, where in _branches(node, condition, part)][::-1]
            continue
        owner = last_part(source.qualified(node.value)) if isinstance(node, ast.Subscript) else ""
        holds_types = is_type and not isinstance(node, ast.Call) and owner not in ("Literal", "Annotated")
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        for child in reversed(_children(node)):
            if child is not annotation:
                pending.append((child, condition, holds_types))
            elif annotations:
                eager = before(_LAZY_ANNOTATIONS)
                pending.append((child, condition.narrowed(eager, ~eager), True))


@once_each
def attributes_written(model: Block, name: str) -> list[tuple[str, ...]]:
    """What may follow an imported name after dots. It holds too many, such as those in functions and strings."""
    if not all(isinstance(each, Import) for each in model.bindings_of(name)):
        return []
    text, found, start = model.source.text, [], -1
    while (start := text.find(name, start + 1)) >= 0:
        if following := _ATTRIBUTES.match(text, start + len(name)):
            found.append(following[0])
    return [tuple(_ATTRIBUTE.findall(each)) for each in dict.fromkeys(found)]


@once_each
def attribute_uses(model: Block, chain: tuple[str, ...]) -> list[tuple[int, Environments]]:
    """The lines at which loading is sure to evaluate a dotted name, with nothing to catch its absence."""
    reads = (each for part in parts_with(model, chain[-1]) for each in attributes_read(part))
    return [(each.line, each.condition.sure) for each in reads if each.chain == chain]


def parts_with(model: Block, text: str) -> Iterator[LoadPart]:
    return (
        each for each in load_parts(model, lambda owner: text in owner.statement.text) if text in each.text
    )


def attributes_read(part: LoadPart) -> Iterator[AttributeRead]:
    """The dotted names that start with a global, where nothing catches their absence."""
    for node, condition, _ in evaluated_in(part):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (name := dotted(node)):
            chain = tuple(name.split("."))
            is_local = part.is_local(chain[0])
            if not (is_local or condition.catches("AttributeError")):
                yield AttributeRead(chain, node.lineno, condition)


def _children(node: ast.AST) -> list[ast.AST]:
    """Not those that run later, or may not run at all."""
    if isinstance(node, ast.Attribute):
        return [node.value]
    if isinstance(node, ast.Lambda):
        return [node.args]
    if isinstance(node, _COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, ast.Assert):
        return [node.test]
    if type(node).__name__ in ("TypeAlias", "TypeVar", "ParamSpec", "TypeVarTuple"):
        return []
    left_out = ast.stmt if isinstance(node, DefinitionNode) else ast.expr_context
    return [each for each in ast.iter_child_nodes(node) if not isinstance(each, left_out)]


def _branches(
    node: ast.IfExp | ast.BoolOp, condition: Condition, part: LoadPart
) -> Iterator[tuple[ast.expr, Condition]]:
    guards = part.statement.source.guards
    if isinstance(node, ast.IfExp):
        yield from zip(
            (node.test, node.body, node.orelse),
            (condition, *guards.branches(node.test, condition)),
            strict=True,
        )
        return
    for operand in node.values:
        yield operand, condition
        condition = guards.branches(operand, condition)[isinstance(node.op, ast.Or)]
