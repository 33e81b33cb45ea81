"""The imports that a module causes on load by calling something."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import DefinitionNode, dotted, string_of
from wheelgate.python.summary.conditions import Condition, Guards
from wheelgate.python.summary.file import IMPORTERS
from wheelgate.python.summary.flow import imports_in, steps_in_function
from wheelgate.python.summary.model import Function, Statement
from wheelgate.wheel.modules import package_of

_MAX_DEPTH = 4


class CalledImport(NamedTuple):
    """`target` is None if the name is computed."""

    target: str | None
    condition: Condition


class CalledImports:
    """Follows `import_module` and the wheel's own plain functions, each of them once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._seen: set[Function] = set()

    def of(self, module: str, statement: Statement) -> Iterator[CalledImport]:
        if statement.kind != "block" and statement.uses.calls:
            node = self._index.files.source(self._index.namespace(module).path).parse(statement)
            yield from self._in_calls(module, node, statement.condition, 0)

    def _in_calls(
        self, module: str, root: ast.AST, condition: Condition, depth: int
    ) -> Iterator[CalledImport]:
        space = self._index.namespace(module)
        for call in (node for node in ast.walk(root) if isinstance(node, ast.Call) and condition.possible):
            if space.summary.aliases.original(call.func) in IMPORTERS:
                written = string_of(call.args[0]) if call.args else None
                yield CalledImport(written and space.module.absolute(written), condition)
            elif depth < _MAX_DEPTH:
                for owner, function in self._callees(module, dotted(call.func) or "", call.lineno):
                    for target, inner in self._in_body(owner, function, depth + 1):
                        yield CalledImport(target, condition.narrowed(inner.sure, ~inner.possible))

    def _callees(self, module: str, name: str, line: int) -> list[tuple[str, Function]]:
        """The module may define the name again after the call."""
        history = self._index.namespace(module).summary.history.get(name, ())
        if earlier := [each for each in history if each.line < line and isinstance(each, Function)]:
            return [(module, earlier[-1])]
        found = self._index.resolve(module, name) if name else None
        if not isinstance(found, Definition) or found.path != self._index.modules[found.module].source:
            return []
        return [(found.module, binding) for binding in found.bindings if isinstance(binding, Function)]

    def _in_body(self, module: str, function: Function, depth: int) -> Iterator[CalledImport]:
        if function in self._seen:
            return
        self._seen.add(function)
        space = self._index.namespace(module)
        body = self._index.files.source(space.path).body(function)
        guards = Guards(space.summary.aliases.qualified)
        for node, condition, *_ in steps_in_function(body, function.condition, guards):
            if isinstance(node, ast.Import | ast.ImportFrom):
                bindings = imports_in(node, function.statement)
                yield from (CalledImport(each.target(package_of(space.path)), condition) for each in bindings)
            elif not isinstance(node, DefinitionNode):
                yield from self._in_calls(module, node, condition, depth)
