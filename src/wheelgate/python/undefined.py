"""Where code uses a global name."""

import ast
import builtins
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.python.conditions import Condition
from wheelgate.python.features import LATER_BUILTINS
from wheelgate.python.mentions import may_read, words_in
from wheelgate.python.model import Block, Class, Function, Nested
from wheelgate.python.on_load import LoadPart, evaluated_in, load_parts
from wheelgate.python.presence import IMPLICIT_NAMES
from wheelgate.python.source import Statement
from wheelgate.python.syntax.compiling import globals_used

# Those of any Python, those that `site`, a shell or `gettext` add, and those of a class body.
BUILT_IN = frozenset(
    {*vars(builtins), *LATER_BUILTINS, *IMPLICIT_NAMES, "WindowsError", "exit", "quit", "help", "copyright"}
    | {"credits", "license", "_", "get_ipython", "display", "__IPYTHON__", "reveal_type", "__module__"}
    | {"__qualname__", "__conditional_annotations__", "__compiled__", "__firstlineno__"}
)
# Code for both Pythons keeps these from Python 3 in too many ways to follow.
PYTHON_2_BUILT_IN = frozenset(
    {"basestring", "buffer", "cmp", "execfile", "file", "intern", "long", "raw_input", "reduce", "reload"}
    | {"StandardError", "unichr", "unicode", "xrange"}
)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class GlobalUse(NamedTuple):
    line: int
    condition: Condition
    on_load: bool


def uses_of(model: Block, name: str) -> Iterator[GlobalUse]:
    """Those that may run, and whose `NameError` nothing catches."""
    for use in _uses(model, name, (), on_load=True):
        if use.condition.possible and not use.condition.catches("NameError"):
            yield use


def _uses(block: Block, name: str, around: tuple[Block, ...], *, on_load: bool) -> Iterator[GlobalUse]:
    """The compiler knows the scopes inside each definition, and the model the conditions."""
    for part in load_parts(block, lambda owner: _may_use(owner, name), around):
        if part.nested and not _may_use(part.nested, name):
            continue
        is_local = part.is_local(name)
        if may_read(part.text, name) and not is_local:
            yield from _in_part(part, name, on_load)
        if isinstance(part.nested, Function):
            yield from _uses(part.nested.block, name, part.blocks, on_load=False)


def _may_use(definition: Nested, name: str) -> bool:
    return name in definition.statement.text and name in _globals_of(definition)


@once
def _globals_of(definition: Nested) -> frozenset[str]:
    return globals_used(definition.statement.text)


def _in_part(part: LoadPart, name: str, on_load: bool) -> Iterator[GlobalUse]:
    # A variable's annotation in a function is never evaluated.
    evaluated = list(evaluated_in(part, annotations=on_load or part.nested is not None))
    for node, condition, _ in evaluated:
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load):
            yield GlobalUse(node.lineno, condition, on_load)
        elif isinstance(node, _SCOPES) and _uses_global(node, name):
            yield GlobalUse(node.lineno, condition, False)


def _uses_global(scope: ast.expr, name: str) -> bool:
    """Since Python 3.12 the compiler counts a comprehension's variables to the scope around it."""
    stored = (
        each.id for each in ast.walk(scope) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    )
    return name not in stored and name in globals_used(ast.unparse(scope))


@once
def named_early(model: Block) -> dict[str, list[Statement]]:
    """Chooses what to parse: the statements that name something before any has bound it."""
    unbound = {name.encode() for name in model.history}
    first: dict[Statement, list[bytes]] = {}
    for name, history in model.history.items():
        first.setdefault(history[0].statement, []).append(name.encode())
    found: dict[str, list[Statement]] = {}
    for statement in model.statements:
        nested = model.nested.get(statement)
        # A definition binds its name last, and the body of a function runs later.
        unbound.difference_update(() if nested else first.get(statement, ()))
        text = nested.head if isinstance(nested, Function) else statement.text
        for word in words_in(text) & unbound:
            # Every definition names itself once.
            if not (nested and nested.name == word.decode() and text.count(nested.name) == 1):
                found.setdefault(word.decode(), []).append(statement)
        unbound.difference_update(first.get(statement, ()))
    return found


def early_uses(model: Block, name: str) -> Iterator[GlobalUse]:
    """Where loading evaluates it before any statement has bound it."""

    def enters(owner: Class) -> bool:
        return name in owner.statement.text and not _is_generic(owner)

    for statement in named_early(model).get(name, ()):
        nested, first = model.nested.get(statement), model.history[name][0]
        if not nested and statement.line >= first.statement.line:
            continue
        inner = (
            load_parts(nested.block, enters, (model,)) if isinstance(nested, Class) and enters(nested) else ()
        )
        for part in (LoadPart(statement, nested, (model,)), *inner):
            is_local = part.is_local(name)
            if may_read(part.text, name) and not is_local and not (part.nested and _is_generic(part.nested)):
                uses = _in_part(part, name, on_load=True)
                yield from (each for each in uses if each.on_load and not each.condition.catches("NameError"))


def _is_generic(definition: Nested) -> bool:
    """Its type parameters hide globals."""
    return bool(getattr(definition.node, "type_params", None))
