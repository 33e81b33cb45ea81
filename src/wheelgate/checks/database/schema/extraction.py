"""Finds the table definitions in a file."""

import ast
from collections.abc import Iterator
from functools import partial

from wheelgate.checks.database.schema.classes import Evaluate, add_class, add_table
from wheelgate.checks.database.schema.ddl import add_ddl
from wheelgate.checks.database.schema.definitions import Definitions
from wheelgate.checks.database.schema.statements import holds_ddl, table_statements
from wheelgate.checks.database.sql.text import decoded
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.values import Term, options_of
from wheelgate.python.nodes import Aliases, FunctionNode
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Class


def python_definitions(
    interpreter: Interpreter, source: Source, path: str, classes: frozenset[str]
) -> Definitions:
    """`classes` are read too, since a column may move to a mixin or be a class's last."""
    found, summary = Definitions(), source.summary
    evaluate = partial(interpreter.evaluate, scope=interpreter.load(source, path))
    named = (it.statement for it in summary.nested.values() if isinstance(it, Class) and it.name in classes)
    for statement in sorted({*table_statements(summary), *named}, key=lambda each: (each.line, each.column)):
        for node in _walk([source.parse(statement)]):
            _add(found, node, evaluate, summary.aliases)
    return found


def sql_definitions(content: bytes) -> Definitions:
    add_ddl(found := Definitions(), decoded(content), 1)
    return found


def _add(found: Definitions, node: ast.AST, evaluate: Evaluate, aliases: Aliases) -> None:
    match node:
        case ast.ClassDef():
            add_class(found, node, evaluate)
        case ast.Call(called) if (getattr(called, "attr", None) or aliases.original(called)) == "Table":
            if isinstance(term := evaluate(node), Term):
                add_table(found, term, node.lineno)
        case ast.expr() if _is_ddl(node):
            for script in options_of(evaluate(node)):
                if isinstance(script, str):
                    add_ddl(found, script, node.lineno)


def _walk(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    """Every node but docstrings and the parts of a DDL string."""
    pending: list[ast.AST] = [*reversed(statements)]
    while pending:
        node = pending.pop()
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node
            inner = () if _is_ddl(node) else ast.iter_child_nodes(node)
            # A class's methods are parts of their own.
            is_outer_class = isinstance(node, ast.ClassDef) and node in statements
            pending += (child for child in inner if not (is_outer_class and isinstance(child, FunctionNode)))


def _is_ddl(node: ast.AST) -> bool:
    """A string, or a formatted one, whose first piece holds DDL."""
    while True:
        match node:
            case ast.Constant(str(text)):
                return holds_ddl(text)
            case ast.JoinedStr([first, *_]) | ast.BinOp(first) | ast.Call(ast.Attribute(first, "format")):
                node = first
            case _:
                return False
