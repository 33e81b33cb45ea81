"""Whether an evaluation would go the same way in another wheel, so that it need not be repeated there."""

from collections.abc import Iterable

from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.scopes import BlockScope, may_have_effect
from wheelgate.python.model import Binding, Block, Class, Function, Import
from wheelgate.python.reader import model_of
from wheelgate.python.source import Statement
from wheelgate.wheel.contents import Contents


def used_code_differs(interpreter: Interpreter, contents: Contents, other: Contents) -> bool:
    """For an interpreter that has worked on `contents`. The body of a function counts only if it was walked."""
    if not other.modules.keys() <= contents.modules.keys():
        return True
    for scope in interpreter.scopes:
        path = scope.path
        if path in other and other.digest(path) == contents.digest(path):
            continue
        if path not in other or (twin := model_of(other, path, needed=False)) is None:
            return True
        walked = {name for where, name in interpreter.followed if where == path}
        if _used(scope, scope.block, walked) != _used(scope, twin, walked):
            return True
    return False


def _used(scope: BlockScope, block: Block, walked: set[str]) -> list[object]:
    names = {*scope.asked, "*"}
    used = [
        each
        for each in block.bindings
        if each.name in names or (scope.has_run and (isinstance(each, Import) or may_have_effect(each)))
    ]
    binders = {each.statement for each in block.bindings}
    others = [each for each in block.statements if each not in binders] if scope.has_run else []
    return [*(_binding_code(each, block, walked) for each in used), *_code(others, block, walked)]


def _binding_code(binding: Binding, block: Block, walked: set[str]) -> object:
    if isinstance(binding, Import) and not binding.statement.outer:
        return binding.name, binding.key
    return _code([binding.statement], block, walked)


def _code(statements: Iterable[Statement], block: Block, walked: set[str]) -> list[object]:
    found: list[object] = []
    for statement in dict.fromkeys(each.outer or each for each in statements):
        nested = block.nested.get(statement)
        if isinstance(nested, Class):
            found.append((nested.head, _code(nested.block.statements, nested.block, walked)))
        elif isinstance(nested, Function) and nested.name not in walked:
            found.append(nested.head)
        else:
            found.append(statement.text)
    return found
