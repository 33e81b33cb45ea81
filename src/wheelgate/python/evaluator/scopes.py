"""The names of a module or class, each worked out from its bindings when it is first used."""

import ast
from collections import deque
from collections.abc import Callable

from wheelgate.memo import once
from wheelgate.python.evaluator.values import UNKNOWN, Scope, Value
from wheelgate.python.parsing import parse_expression
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Assignment, Binding, Block, Import, Nested, Statement

# What is run at once: an outermost statement, or one name of an import, since each may load another module.
Unit = Statement | Import
_Run = Callable[["BlockScope", Unit, Scope], None]
_END = (1 << 62, 0)


class BlockScope(Scope):
    """`run` walks one unit of the block in a frame."""

    def __init__(self, source: Source, block: Block, path: str, parent: Scope | None, run: _Run) -> None:
        super().__init__(source, path, parent)
        self.block = block
        self._run = run
        self._pending: dict[str, deque[Unit]] = {}
        self._done: set[Unit] = set()
        # A statement sees only what those before it have bound.
        self._position = _END

    def own_names(self) -> list[str]:
        return list(self.block.bound)

    def has(self, name: str) -> bool:
        self._settle(name)
        return name in self.names or (self._position == _END and name in self.block.bound)

    def get(self, name: str, default: Value = None) -> Value:
        return self.names.get(name, UNKNOWN) if self.has(name) else default

    def run(self, unit: Unit, *, for_effect: bool = False) -> None:
        """Once, after the earlier units that bind the same names."""
        if unit in self._done:
            return
        self._done.add(unit)
        outer, self._position = self._position, _position_of(unit)
        names = _names_by_unit(self.block).get(unit, {})
        frame = self.child()
        frame.is_lazy = not for_effect
        try:
            for name in names:
                self._settle(name)
            frame.names = {name: self.names[name] for name in names if name in self.names}
            self._run(self, unit, frame)
        finally:
            self._position = outer
            self.names |= frame.names
            frame.names = {}  # The functions that it defined look further up from now on.

    def run_all(self, on_import: Callable[[Import], None]) -> None:
        """Runs what may have an effect: calls, decorators and compound statements. The rest still waits."""
        bindings: dict[Statement, list[Binding]] = {}
        for each in self.block.bindings:
            bindings.setdefault(each.statement, []).append(each)
        for statement in self.block.statements:
            own = bindings.get(statement, [])
            if not statement.condition.possible:
                continue
            for each in own:
                if isinstance(each, Import):
                    on_import(each)
            if not own or any(map(_may_have_effect, own)):
                self.run(statement.outer or statement, for_effect=True)

    def annotated(self) -> dict[str, ast.expr]:
        return _annotations(self.block)

    def _settle(self, name: str) -> None:
        if name not in self._pending:
            self._pending[name] = deque(map(_unit_of, self.block.history.get(name, ())))
        pending = self._pending[name]
        while pending and _position_of(pending[0]) < self._position:
            self.run(pending.popleft())


def _may_have_effect(binding: Binding) -> bool:
    if isinstance(binding, Assignment):
        return binding.callee is not None or binding.kind in ("amendment", "by-product")
    return isinstance(binding, Nested) and bool(binding.decorator_names)


def _unit_of(binding: Binding) -> Unit:
    return binding.statement.outer or (binding if isinstance(binding, Import) else binding.statement)


def _position_of(unit: Unit) -> tuple[int, int]:
    statement = unit.statement if isinstance(unit, Import) else unit
    return statement.line, statement.column


@once
def _annotations(block: Block) -> dict[str, ast.expr]:
    written = ((each.name, each.annotation) for each in block.bindings if isinstance(each, Assignment))
    return {name: node for name, text in written if (node := parse_expression(text))}


@once
def _names_by_unit(block: Block) -> dict[Unit, dict[str, None]]:
    names: dict[Unit, dict[str, None]] = {}
    for each in block.bindings:
        if each.name != "*":
            names.setdefault(_unit_of(each), {})[each.name] = None
    return names
