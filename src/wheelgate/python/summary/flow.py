"""Flattens a body's compound statements into steps, each with the condition under which it runs."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wheelgate.python.nodes import dotted, last_part, string_of
from wheelgate.python.summary.conditions import CATCH_ALL, Condition, Guards
from wheelgate.python.summary.model import Import, Statement
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.versions.stdlib import standard_environments, standard_name

# No path is longer, and the work for a name grows with the square of its length.
_LONGEST_NAME = 1000
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_COMPOUND = {ast.If, ast.Try, ast.TryStar, ast.With, ast.AsyncWith, ast.Match, *_LOOPS}
_IMPORT_ERRORS = CATCH_ALL | {"ImportError", "ModuleNotFoundError"}
_SYNTAX_ERRORS = CATCH_ALL | {"SyntaxError"}
_EXITS = frozenset({"sys.exit", "exit", "quit", "os._exit"})
FORGIVING_CONTEXT = r"(?i)suppress|import|optional|lazy|ignore|raises|extra|depend"


class FlowStep(NamedTuple):
    """A simple statement, a definition, or the head of a compound statement with the `targets` that it binds."""

    node: ast.stmt | ast.expr
    condition: Condition
    outer: Statement | None
    targets: Sequence[ast.AST] = ()


def imports_in(node: ast.Import | ast.ImportFrom, statement: Statement) -> list[Import]:
    is_from = isinstance(node, ast.ImportFrom)
    base = "." * node.level + (node.module or "")[:_LONGEST_NAME] if isinstance(node, ast.ImportFrom) else ""
    is_lazy = bool(getattr(node, "is_lazy", False))
    return [
        Import(
            alias.asname or alias.name.partition(".")[0],
            statement,
            base if is_from else alias.name[:_LONGEST_NAME],
            alias.name if is_from else "",
            alias.asname is not None,
            alias.asname == alias.name,
            is_lazy,
        )
        for alias in node.names
    ]


def steps_in_function(body: list[ast.stmt], condition: Condition, guards: Guards) -> list[FlowStep]:
    """`condition` is that of the definition. Whoever calls the function decides what becomes of a failure."""
    steps: list[FlowStep] = []
    inside = condition._replace(placement="top", failure="raised", caught=frozenset())
    Flow(guards, steps.append).run(body, inside)
    return steps


class Flow:
    """Calls `visit` with each step as it comes, so that a later test can use a flag that the step sets."""

    def __init__(self, guards: Guards, visit: Callable[[FlowStep], None]) -> None:
        self._guards = guards
        self._visit = visit
        self._outer: Statement | None = None
        self._imports: list[Import] = []
        # The compound statements and `except` clauses, which are no steps themselves.
        self.compounds: list[ast.AST] = []

    def run(self, body: list[ast.stmt], condition: Condition) -> Condition:
        """Returns the condition of whatever follows."""
        for node in body:
            if type(node) in _COMPOUND:
                outer, end = self._outer, (node.end_lineno or 0, node.end_col_offset or 0)
                self._outer = outer or Statement(condition, "block", node.lineno, 0, *end)
                self.compounds.append(node)
                condition = self._compound(node, condition)._replace(placement=condition.placement)
                self._outer = outer
            elif type(node) is not ast.Expr or string_of(node.value) is None:
                condition = self._simple(node, condition)
        return condition

    def _step(self, node: ast.stmt | ast.expr, condition: Condition, *targets: ast.AST | None) -> None:
        self._visit(FlowStep(node, condition, self._outer, [*filter(None, targets)] if targets else ()))

    def _simple(self, node: ast.stmt, condition: Condition) -> Condition:
        self._step(node, condition)
        if isinstance(node, ast.Assert):
            return condition.narrowed(~(false := self._guards.outcome(node.test).false), false)
        if self._outer and isinstance(node, (ast.Import, ast.ImportFrom)):
            self._imports += imports_in(node, Statement(condition, "simple", node.lineno))
        return condition.narrowed(0, EVERYWHERE) if self._stops(node) else condition

    def _compound(self, node: ast.stmt, condition: Condition) -> Condition:
        inside = condition.placed("branch")
        match node:
            case ast.If():
                return self._if(node, condition)
            case ast.Try() | ast.TryStar():
                return self._try(node, inside)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self._step(item.context_expr, inside, item.optional_vars)
                contexts = " ".join(self._context_words(item.context_expr) for item in items)
                if re.search(FORGIVING_CONTEXT, contexts) and "warnings" not in contexts:
                    is_gated = inside.gated or "SyntaxError" in contexts
                    inside = inside._replace(caught=CATCH_ALL, failure="handled", gated=is_gated)
                self.run(body, inside if "warnings" in contexts else inside.narrowed(0))
            case ast.For(iter=head) | ast.AsyncFor(iter=head) | ast.While(head):
                self._step(head, inside, getattr(node, "target", None))
                for part in (node.body, node.orelse):
                    self.run(part, inside.narrowed(0).placed("loop"))
            case ast.Match(subject, cases):
                self._step(subject, inside, *(case.pattern for case in cases))
                is_gated = inside.gated or self._guards.asks_about_version(subject)
                inside = inside.narrowed(0)._replace(gated=is_gated)
                for case in cases:
                    if case.guard:
                        self._step(case.guard, inside)
                    self.run(case.body, inside)
        return condition

    def _context_words(self, context: ast.expr) -> str:
        called = context.func if isinstance(context, ast.Call) else context
        return f"{self._guards.qualified(called)} {ast.unparse(context)}"

    def _if(self, node: ast.If, condition: Condition) -> Condition:
        self._step(node.test, condition.placed("branch"))
        if_true, if_false = self._guards.branches(node.test, condition)
        going_on = self.run(node.body, if_true).possible | self.run(node.orelse, if_false).possible
        after = condition.narrowed(going_on, ~going_on)
        stops = any(self._stops(branch[-1]) for branch in (node.body, node.orelse) if branch)
        return after._replace(gated=if_true.gated) if stops else after

    def _try(self, node: ast.Try | ast.TryStar, condition: Condition) -> Condition:
        self.compounds += node.handlers
        inside = condition._replace(caught=condition.caught.union(*map(caught_by, node.handlers)))
        handler = next((clause for clause in node.handlers if caught_by(clause) & _IMPORT_ERRORS), None)
        if handler and condition.failure != "handled":
            inside = inside._replace(failure="explained" if self._stops(handler.body[-1]) else "handled")
        if any(caught_by(it) & _SYNTAX_ERRORS and not self._stops(it.body[-1]) for it in node.handlers):
            inside = inside._replace(gated=True)

        first = len(self._imports)
        self.run(node.body, inside)
        tried = self._imports[first:]
        # The standard library is the one thing known to be there, or not to be.
        failing = 0
        for binding in tried:
            if name := standard_name(binding.target("")):
                failing |= binding.condition.sure & ~standard_environments(name)

        self.run(node.orelse, condition.narrowed(0, failing))
        for clause in node.handlers:
            if clause.type:
                self._step(clause.type, condition.narrowed(0))
            self.run(clause.body, condition.narrowed(failing if clause is handler else 0))
        self.run(node.finalbody, condition)
        # A module that explains a missing package is knowingly optional from there on.
        is_explained = tried and inside.failure == "explained"
        return condition._replace(failure="explained") if is_explained else condition

    def _stops(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return self._guards.qualified(node.value.func) in _EXITS
        return isinstance(node, (ast.Raise, ast.Return))


def caught_by(handler: ast.ExceptHandler) -> set[str]:
    """A name that is spelled like no exception class, such as `_import_errors`, may stand for any."""
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = [last_part(dotted(kind)) if kind else "" for kind in kinds]
    return {
        name if re.fullmatch("[A-Z]+[a-z]\\w*|error|timeout", name) else "BaseException" for name in names
    }
