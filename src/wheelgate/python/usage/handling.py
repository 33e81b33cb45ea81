"""Follows the ways through a block, where a statement may fail for what the upstream lacks."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, get_args

from wheelgate.python.summary.conditions import CATCH_ALL, Condition, Guards, catches
from wheelgate.python.summary.flow import FORGIVING_CONTEXT, Flow, FlowStep, caught_by
from wheelgate.python.usage.references import Error, Fault, Reference
from wheelgate.python.versions.environments import EVERYWHERE


class FailedUse(NamedTuple):
    """`holders` name the functions and classes around it, the innermost first."""

    reference: Reference
    fault: Fault
    path: str
    line: int
    condition: Condition
    on_load: bool
    holders: tuple[str, ...]
    # Why the code may not get there, as a sentence.
    doubt: str = ""


class HandlingFlow(Flow):
    """`visit` counts what is `asked` of the upstream and adds the `failures`. Those that are handled go again."""

    def __init__(self, guards: Guards, visit: Callable[[FlowStep], None]) -> None:
        super().__init__(guards, visit)
        self.asked = 0
        self.failures: list[FailedUse] = []
        # The lines of each `try` that follow its handled failure.
        self.skipped: list[range] = []
        # For each statement that has left its block, whether it raised or exited.
        self._exits: list[bool] = []

    def _simple(self, node: ast.stmt, condition: Condition) -> Condition:
        after = super()._simple(node, condition)
        is_jump = isinstance(node, ast.Return | ast.Break | ast.Continue)
        if condition.possible and (is_jump or self._stops(node)):
            self._exits.append(not is_jump)
        return _never(after) if is_jump else after

    def _if(self, node: ast.If, condition: Condition) -> Condition:
        self._step(node.test, condition.placed("branch"))
        starts, first = self._guards.branches(node.test, condition), len(self._exits)
        ends = [self.run(node.body, starts[0]), self.run(node.orelse, starts[1])]
        # Code that refuses some versions is still meant for those that it gets past.
        has_jump = not all(self._exits[first:])
        is_gated = has_jump and not all(each.possible for each in ends) and _are_gated(ends)
        going_on = ends[0].possible | ends[1].possible
        return condition.narrowed(going_on, ~going_on)._replace(gated=condition.gated or is_gated)

    def _compound(self, node: ast.stmt, condition: Condition) -> Condition:
        if not isinstance(node, ast.With | ast.AsyncWith):
            return super()._compound(node, condition)
        errors: list[ast.expr] = []
        for item in node.items:
            self._step(context := item.context_expr, condition)
            name = self._guards.qualified(getattr(context, "func", context)) or ""
            if name == "contextlib.suppress":
                errors += getattr(context, "args", [])
            elif re.search(FORGIVING_CONTEXT, name) and not re.search("warn|extract", name):
                errors.append(ast.Constant(...))  # What is no name may stand for any exception.
        if not errors:
            return self.run(node.body, condition.placed("branch"))
        handler = ast.ExceptHandler(ast.Tuple(errors, ast.Load()), None, [ast.Pass()])
        return self._try(ast.Try(node.body, [handler], [], []), condition.placed("branch"))

    def _try(self, node: ast.Try | ast.TryStar, condition: Condition) -> Condition:
        first, asked = len(self.failures), self.asked
        mending = [each for each in node.handlers if not self._gives_up(each)]
        inside = condition._replace(caught=condition.caught.union(*map(caught_by, mending)))
        completed = self.run(node.body, inside)._replace(caught=condition.caught)
        has_asked = self.asked > asked
        has_imports = any(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)
        thrown, taker = next(self._caught(node, first), (None, None))
        ends = [self._handle(node, taker, thrown, condition)] if thrown and taker else []
        ends.append(
            self.run(node.orelse, _never(completed) if thrown and not thrown.fault.doubt else completed)
        )
        for clause in node.handlers:
            caught, start = caught_by(clause), condition.narrowed(0)
            if clause.type:
                self._step(clause.type, start)
            # Such a handler is a fallback for another release, of the upstream or of something else.
            if caught.intersection(get_args(Error)) or (has_imports and caught & CATCH_ALL):
                start = _never(start) if has_asked else start._replace(gated=True)
            elif has_asked and caught & CATCH_ALL and clause in mending:
                start = start._replace(gated=True)
            ends += [] if clause is taker else [self.run(clause.body, start)]
        self.run(node.finalbody, condition)
        goes_on = any(each.possible for each in ends)
        return condition._replace(gated=_are_gated(ends)) if goes_on else _never(condition)

    def _caught(
        self, node: ast.Try | ast.TryStar, first: int
    ) -> Iterator[tuple[FailedUse, ast.ExceptHandler]]:
        for each in self.failures[first:]:
            yield from ((each, it) for it in node.handlers if catches(caught_by(it), each.fault.error))

    def _handle(
        self, node: ast.Try | ast.TryStar, clause: ast.ExceptHandler, thrown: FailedUse, condition: Condition
    ) -> Condition:
        """The failure stands if the handler gives up, or fails too."""
        position, first = self.failures.index(thrown), len(self._exits)
        rest, self.failures[position:] = self.failures[position:], []
        end = self.run(clause.body, condition._replace(gated=condition.gated or bool(thrown.fault.doubt)))
        exits = self._exits[first:]
        if (all(exits) and not end.possible) or any(
            not each.fault.doubt for each in self.failures[position:]
        ):
            self.failures[position:position] = rest
            return condition
        if any(exits):
            self.failures.insert(position, thrown._replace(doubt="An `except` may cover it."))
        self.skipped.append(range(thrown.line + 1, (node.body[-1].end_lineno or 0) + 1))
        return end

    def _gives_up(self, clause: ast.ExceptHandler) -> bool:
        return self._stops(clause.body[-1]) and not isinstance(clause.body[-1], ast.Return)


def _are_gated(ends: list[Condition]) -> bool:
    return all(each.gated for each in ends if each.possible)


def _never(condition: Condition) -> Condition:
    return condition.narrowed(0, EVERYWHERE)
