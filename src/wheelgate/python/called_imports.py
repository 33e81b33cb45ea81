"""The imports that a module causes on load by calling something."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.python.conditions import Condition
from wheelgate.python.imports import IMPORTERS
from wheelgate.python.model import Function
from wheelgate.python.nodes import dotted, last_part, string_of
from wheelgate.python.resolver import Resolver
from wheelgate.python.source import Statement
from wheelgate.python.targets import Definition

_MAX_DEPTH = 4


class CalledImport(NamedTuple):
    """`target` is None if the name is computed."""

    target: str | None
    condition: Condition


class CalledImports:
    """Follows `import_module` and the wheel's own plain functions, each of them once."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._seen: set[Function] = set()

    def of(self, module: str, statement: Statement, depth: int = 0) -> Iterator[CalledImport]:
        condition = statement.condition
        if statement.kind == "block" or not condition.possible or "(" not in statement.text:
            return
        for call in (each for each in ast.walk(statement.parse()) if isinstance(each, ast.Call)):
            if last_part(statement.source.qualified(call.func)) in IMPORTERS:
                written = string_of(call.args[0]) if call.args else None
                yield CalledImport(written and self._resolver.modules[module].absolute(written), condition)
            elif depth < _MAX_DEPTH:
                for owner, function in self._callees(module, dotted(call.func) or "", call.lineno):
                    for target, inner in self._in_body(owner, function, depth + 1):
                        yield CalledImport(target, condition.narrowed(inner.sure, ~inner.possible))

    def _callees(self, module: str, name: str, line: int) -> list[tuple[str, Function]]:
        """The module may define the name again after the call."""
        history = self._resolver.namespace(module).block.bindings_of(name)
        if earlier := [each for each in history if each.line < line and isinstance(each, Function)]:
            return [(module, earlier[-1])]
        if not (name and isinstance(found := self._resolver.evaluate(module, name), Definition)):
            return []
        return [(found.module, each) for each in found.bindings if isinstance(each, Function)]

    def _in_body(self, module: str, function: Function, depth: int) -> Iterator[CalledImport]:
        if function in self._seen:
            return
        self._seen.add(function)
        for statement in function.block.statements:
            for each in function.block.imports_by_statement.get(statement, ()):
                source = self._resolver.modules[module].absolute(each.module)
                yield CalledImport(f"{source}.{each.member}" if each.member else source, statement.condition)
            yield from self.of(module, statement, depth)
