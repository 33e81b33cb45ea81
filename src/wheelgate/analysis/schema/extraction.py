"""Finds the table definitions in a file, parsing only the functions that are asked for."""

import ast
from collections.abc import Iterator
from functools import partial

from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError
from wheelgate.analysis.migrations.python.interpreter import Interpreter
from wheelgate.analysis.migrations.python.values import Term, options_of
from wheelgate.analysis.migrations.sql.text import decoded
from wheelgate.analysis.schema.classes import Evaluate, add_class, add_table
from wheelgate.analysis.schema.ddl import add_ddl
from wheelgate.analysis.schema.definitions import Definitions
from wheelgate.analysis.schema.relevance import mentions_ddl
from wheelgate.analysis.source import Source, UnreadableError, parse_function


def python_definitions(source: Source, lines: frozenset[int]) -> Definitions:
    """What the parts at `lines` define, and every class, since a column may move to a mixin."""
    found = Definitions()
    statements = [
        node
        for node in source.outline.body
        if isinstance(node, ast.ClassDef)
        or not lines.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1))
    ]
    statements += [parse_function(each) for line, each in source.functions.items() if line in lines]
    try:
        if statements:
            interpreter = Interpreter()
            evaluate = partial(interpreter.evaluate, scope=interpreter.load(source))
            for node in _walk(statements):
                _add(found, node, evaluate)
    except TooMuchWorkError as error:
        raise UnreadableError("its table definitions take too many steps to follow") from error
    return found


def sql_definitions(source: Source) -> Definitions:
    add_ddl(found := Definitions(), decoded(source.content), 1)
    return found


def _add(found: Definitions, node: ast.AST, evaluate: Evaluate) -> None:
    match node:
        case ast.ClassDef():
            add_class(found, node, evaluate)
        case ast.Call(ast.Name("Table") | ast.Attribute(attr="Table")):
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
            pending += [] if _is_ddl(node) else ast.iter_child_nodes(node)


def _is_ddl(node: ast.AST) -> bool:
    """A string, or a formatted one, whose first piece holds DDL."""
    while True:
        match node:
            case ast.Constant(str(text)):
                return mentions_ddl(text.lower())
            case ast.JoinedStr([first, *_]) | ast.BinOp(first) | ast.Call(ast.Attribute(first, "format")):
                node = first
            case _:
                return False
