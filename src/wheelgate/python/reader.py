"""Builds the model of a file from its syntax. Function and class bodies wait until they are asked for."""

import ast
import re

from wheelgate.memo import once
from wheelgate.python.conditions import ALWAYS, Condition
from wheelgate.python.environments import EVERYWHERE
from wheelgate.python.model import Assignment, Binding, Block, Class, Function, Import, Nested
from wheelgate.python.nodes import (
    DefinitionNode,
    assignments_in,
    captured_names,
    dotted,
    last_part,
    walrus_targets,
)
from wheelgate.python.outline import outline_of
from wheelgate.python.parsing import decode, parse, parse_at
from wheelgate.python.source import Source, Statement
from wheelgate.python.stdlib import standard_environments, standard_name
from wheelgate.wheel.contents import Contents, UnreadableError

# No path is longer, and the work for a name grows with the square of its length.
_LONGEST_NAME = 1000
_LITERALS = (ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_COMPOUND = (
    ast.If,
    ast.Try,
    ast.TryStar,
    ast.With,
    ast.AsyncWith,
    ast.For,
    ast.AsyncFor,
    ast.While,
    ast.Match,
)
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_IMPORT_ERRORS = _CATCH_ALL | {"ImportError", "ModuleNotFoundError"}
_SYNTAX_ERRORS = _CATCH_ALL | {"SyntaxError"}
_EXITS = frozenset({"sys.exit", "exit", "quit", "os._exit"})
# It binds its keywords in the module that calls it.
_AT_PUBLIC = "public.public"
_FORGIVING_CONTEXT = r"(?i)suppress|import|optional|lazy|ignore|raises|extra|depend"


def model_of(contents: Contents, path: str, *, needed: bool = True) -> Block | None:
    """None if the file cannot be read. If it is `needed`, that becomes a finding."""
    model = contents.fact(path, read_module, path.endswith(".pyi"), needed=needed)
    if model and needed:
        needed_models(contents)[path] = model
    return model


def read_ahead(contents: Contents, path: str) -> None:
    """Lets another core build a model that will be wanted."""
    contents.start_fact(path, read_module, path.endswith(".pyi"))


@once
def needed_models(_: Contents) -> dict[str, Block]:
    """A part of one of these may turn out not to parse."""
    return {}


def read_module(content: bytes, is_stub: bool = False) -> Block:
    source = Source(decode(content), is_stub)
    try:
        tree = parse(outline_of(source.text))
    except UnreadableError:
        tree = parse(source.text)
    return _Reader(source, is_module=True).read(tree.body, ALWAYS)


def _read_body(nested: Nested) -> Block:
    statement, source = nested.statement, nested.statement.source
    text, condition = statement.text, statement.condition._replace(placement="top")
    try:
        nodes = parse_at(nested.outline, statement.line)
    except UnreadableError:
        nodes = source.parse(text, statement.line)
    if isinstance(nested, Function):  # Whoever calls it decides what becomes of a failure.
        condition = condition._replace(failure="raised", caught=frozenset())
    body = nodes[0].body if nodes and isinstance(nodes[0], DefinitionNode) else []
    return _Reader(source, is_module=False).read(body, condition)


def imports_in(node: ast.Import | ast.ImportFrom, statement: Statement) -> list[Import]:
    is_from = isinstance(node, ast.ImportFrom)
    base = "." * node.level + (node.module or "")[:_LONGEST_NAME] if isinstance(node, ast.ImportFrom) else ""
    is_lazy = bool(getattr(node, "is_lazy", False))
    return [
        Import(
            each.asname or each.name.partition(".")[0],
            statement,
            base if is_from else each.name[:_LONGEST_NAME],
            each.name if is_from else "",
            each.asname is not None,
            each.asname == each.name,
            is_lazy,
        )
        for each in node.names
    ]


class _Reader:
    def __init__(self, source: Source, *, is_module: bool) -> None:
        self._source = source
        self._guards = source.guards
        self._is_module = is_module
        self._statements: list[Statement] = []
        self._bindings: list[Binding] = []
        self._exception_names: set[str] = set()
        self._outer: Statement | None = None

    def read(self, body: list[ast.stmt], condition: Condition) -> Block:
        after = self._run(body, condition)
        block = Block(self._source, self._statements, self._bindings, EVERYWHERE & ~after.possible)
        block.exception_names = self._exception_names
        if body and type(body[0]) is ast.Expr and type(body[0].value) is ast.Constant:
            block.opening_string = Statement.of(body[0], self._source)
        return block

    def _run(self, body: list[ast.stmt], condition: Condition) -> Condition:
        """Returns the condition of whatever follows."""
        for node in body:
            if isinstance(node, DefinitionNode):
                self._definition(node, condition)
            elif isinstance(node, _COMPOUND):
                outer = self._outer
                self._outer = outer or self._whole_lines(node.lineno, node, condition)
                condition = self._compound(node, condition)._replace(placement=condition.placement)
                self._outer = outer
            else:
                condition = self._simple(node, condition)
        return condition

    def _whole_lines(self, line: int, node: ast.stmt, condition: Condition) -> Statement:
        return Statement(self._source, condition, "block", line, 0, node.end_lineno or line, 0, self._outer)

    def _add(self, node: ast.stmt | ast.expr, condition: Condition) -> Statement:
        statement = Statement.of(node, self._source, condition, self._outer)
        self._statements.append(statement)
        if self._source.has_walrus and ":=" in statement.text:
            own = node.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.NamedExpr) else None
            self._by_products(list(walrus_targets(own.value if own else node)), statement)
        return statement

    def _definition(self, node: DefinitionNode, condition: Condition) -> None:
        source, line = self._source, node.lineno
        decorators: tuple[str, ...] = ()
        if node.decorator_list:
            called = (each.func if isinstance(each, ast.Call) else each for each in node.decorator_list)
            decorators = tuple(source.qualified(each) or "?" for each in called)
            line, starts = node.decorator_list[0].lineno, source.line_starts
            while line > 1 and not source.text[starts[line] : starts[line + 1]].lstrip().startswith("@"):
                line -= 1
        statement = self._whole_lines(line, node, condition)
        self._statements.append(statement)
        kind = Class if isinstance(node, ast.ClassDef) else Function
        nested = kind(node.name, statement, node.lineno, decorators, _read_body)
        if source.has_walrus and ":=" in statement.text and ":=" in nested.head and nested.node:
            self._by_products(list(walrus_targets(nested.node)), statement)
        self._bindings.append(nested)

    def _simple(self, node: ast.stmt, condition: Condition) -> Condition:
        if type(node) is ast.Expr and type(node.value) is ast.Constant:
            return condition
        statement = self._add(node, condition)
        match node:
            case ast.ImportFrom() | ast.Import():
                self._import(node, statement)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, statement)
            case ast.AnnAssign(ast.Name(name), value=None):
                self._bindings.append(Assignment(name, statement, "declaration"))
            case ast.AnnAssign(target, value=ast.expr() as value) | ast.Expr(ast.NamedExpr(target, value)):
                self._assign(target, value, statement)
            case ast.Expr(ast.Call(called, [], keywords)) if self._source.qualified(called) == _AT_PUBLIC:
                self._bindings += [Assignment(each.arg, statement, "value") for each in keywords if each.arg]
            case ast.AugAssign(changed) | ast.Expr(ast.Call(ast.Attribute(changed))):
                self._amend(changed, statement)
            case ast.Delete(targets):
                self._delete(targets, statement)
            case ast.Assert(test):
                return condition.narrowed(~(false := self._guards.outcome(test).false), false)
            case _ if type(node).__name__ == "TypeAlias":  # New in Python 3.12.
                self._bindings.append(Assignment(vars(node)["name"].id, statement, "value"))
        return condition.narrowed(0, EVERYWHERE) if self._stops(node) else condition

    def _import(self, node: ast.Import | ast.ImportFrom, statement: Statement) -> None:
        for each in imports_in(node, statement):
            self._bindings.append(each)
            if self._is_module:
                dot = "." if each.member and not each.module.endswith(".") else ""
                self._source.aliases.setdefault(each.name, each.origin + dot + each.member)

    def _assign(self, whole: ast.expr, assigned: ast.expr, statement: Statement) -> None:
        for target, value in assignments_in(whole, assigned):
            if not isinstance(target, ast.Name):
                self._amend(target, statement)
                continue
            binding = Assignment(target.id, statement, "value", dotted(value))
            if isinstance(value, ast.Call):
                binding.callee = self._source.qualified(value.func) or "?"
            elif isinstance(value, ast.Lambda):
                binding.kind = "lambda"
            # None and `...` hold the place of something that is set later.
            elif isinstance(value, _LITERALS) or (
                type(value) is ast.Constant and value.value not in (None, ...)
            ):
                binding.kind = "literal"
            self._bindings.append(binding)
            if self._is_module:
                is_sure = statement.condition.sure == EVERYWHERE
                self._guards.assign(target.id, value if is_sure else None)
                if binding.alias and is_sure and binding.alias.partition(".")[0] in self._source.aliases:
                    self._source.aliases.setdefault(target.id, self._source.qualified(value) or "")

    def _amend(self, changed: ast.expr, statement: Statement) -> None:
        while isinstance(changed, ast.Subscript):
            changed = changed.value
        if isinstance(changed, ast.Name):
            self._bindings.append(Assignment(changed.id, statement, "amendment"))

    def _delete(self, targets: list[ast.expr], statement: Statement) -> None:
        for target, _ in (pair for each in targets for pair in assignments_in(each, None)):
            if isinstance(target, ast.Name):
                self._bindings.append(Assignment(target.id, statement, "deletion"))
            else:
                self._amend(target, statement)

    def _by_products(self, names: list[str], statement: Statement) -> None:
        self._bindings += [Assignment(name, statement, "by-product") for name in names]

    def _bind_targets(self, target: ast.expr | None, statement: Statement) -> None:
        parts = (each for each, _ in assignments_in(target, None)) if target else ()
        self._by_products([each.id for each in parts if isinstance(each, ast.Name)], statement)

    def _compound(self, node: ast.stmt, condition: Condition) -> Condition:
        inside = condition.placed("branch")
        match node:
            case ast.If():
                return self._if(node, condition)
            case ast.Try() | ast.TryStar():
                return self._try(node, inside)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self._bind_targets(item.optional_vars, self._add(item.context_expr, inside))
                contexts = " ".join(self._context_words(item.context_expr) for item in items)
                if re.search(_FORGIVING_CONTEXT, contexts) and "warnings" not in contexts:
                    inside = inside._replace(
                        caught=_CATCH_ALL, failure="handled", gated=inside.gated or "SyntaxError" in contexts
                    )
                self._run(body, inside if "warnings" in contexts else inside.narrowed(0))
            case ast.For(target, head, body, orelse) | ast.AsyncFor(target, head, body, orelse):
                self._bind_targets(target, self._add(head, inside))
                self._loop(body, orelse, inside)
            case ast.While(head, body, orelse):
                self._add(head, inside)
                self._loop(body, orelse, inside)
            case ast.Match(subject, cases):
                statement = self._add(subject, inside)
                is_gated = inside.gated or self._guards.asks_about_version(subject)
                inside = inside.narrowed(0)._replace(gated=is_gated)
                for case in cases:
                    self._by_products(list(captured_names(case.pattern)), statement)
                    if case.guard:
                        self._add(case.guard, inside)
                    self._run(case.body, inside)
        return condition

    def _loop(self, body: list[ast.stmt], orelse: list[ast.stmt], condition: Condition) -> None:
        for part in (body, orelse):
            self._run(part, condition.narrowed(0).placed("loop"))

    def _context_words(self, context: ast.expr) -> str:
        called = context.func if isinstance(context, ast.Call) else context
        return f"{self._source.qualified(called)} {ast.unparse(context)}"

    def _if(self, node: ast.If, condition: Condition) -> Condition:
        self._add(node.test, condition.placed("branch"))
        if_true, if_false = self._guards.branches(node.test, condition)
        going_on = self._run(node.body, if_true).possible | self._run(node.orelse, if_false).possible
        after = condition.narrowed(going_on, ~going_on)
        stops = any(self._stops(branch[-1]) for branch in (node.body, node.orelse) if branch)
        return after._replace(gated=if_true.gated) if stops else after

    def _try(self, node: ast.Try | ast.TryStar, condition: Condition) -> Condition:
        caught = (name for each in node.handlers for name in _caught_by(each))
        inside = condition._replace(caught=condition.caught.union(caught))
        handler = next((each for each in node.handlers if _catches(each, _IMPORT_ERRORS)), None)
        if handler and condition.failure != "handled":
            inside = inside._replace(failure="explained" if self._stops(handler.body[-1]) else "handled")
        if any(_catches(each, _SYNTAX_ERRORS) and not self._stops(each.body[-1]) for each in node.handlers):
            inside = inside._replace(gated=True)
        first = len(self._bindings)
        self._run(node.body, inside)
        tried = [each for each in self._bindings[first:] if isinstance(each, Import)]
        # The standard library is the one thing known to be there, or not to be.
        failing = 0
        for each in tried:
            if name := standard_name(each.target("")):
                failing |= each.condition.sure & ~standard_environments(name)
        self._run(node.orelse, condition.narrowed(0, failing))
        for clause in node.handlers:
            if clause.type:
                self._add(clause.type, condition.narrowed(0))
            if clause.name:
                self._exception_names.add(clause.name)
            self._run(clause.body, condition.narrowed(failing if clause is handler else 0))
        self._run(node.finalbody, condition)
        # A module that explains a missing package is knowingly optional from there on.
        return (
            condition._replace(failure="explained") if tried and inside.failure == "explained" else condition
        )

    def _stops(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return self._source.qualified(node.value.func) in _EXITS
        return isinstance(node, ast.Raise | ast.Return)


def _catches(handler: ast.ExceptHandler, errors: frozenset[str]) -> bool:
    return not errors.isdisjoint(_caught_by(handler))


def _caught_by(handler: ast.ExceptHandler) -> list[str]:
    """A name that is spelled like no exception class, such as `_import_errors`, may stand for any."""
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = [last_part(dotted(kind)) if kind else "" for kind in kinds]
    return [name if re.fullmatch("[A-Z]+[a-z]\\w*", name) else "BaseException" for name in names]
