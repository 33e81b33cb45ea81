"""The syntax trees of a file's statements, for the few questions that its summary cannot answer."""

import ast
from functools import cached_property

from wheelgate.python.nodes import DefinitionNode, FunctionNode
from wheelgate.python.parsing import decode, parse_at
from wheelgate.python.source_text import SourceText
from wheelgate.python.summary.model import Function, Nested, Statement, Summary


class Source:
    """A tree is a hundred times the size of its text, so each statement is parsed when it is asked for."""

    def __init__(self, content: bytes, summary: Summary) -> None:
        self._content = content
        self.summary = summary
        self._trees: dict[Statement | Nested, ast.stmt] = {}

    @cached_property
    def text(self) -> SourceText:
        return SourceText(decode(self._content))

    def parse(self, statement: Statement) -> ast.stmt:
        """Its columns may differ from those in the file, but its lines do not. Do not change the tree."""
        if statement not in self._trees:
            start, end = (statement.line, statement.column), (statement.end_line, statement.end_column)
            text = ("({})" if statement.kind == "expression" else "{}").format(self.text.between(start, end))
            self._trees[statement] = parse_at(text, statement.line)
        return self._trees[statement]

    def header(self, definition: Nested) -> DefinitionNode:
        """The definition with an empty body."""
        if definition not in self._trees:
            text = self.text.between((definition.statement.line, 0), definition.body_start)
            self._trees[definition] = parse_at(f"{text}...", definition.statement.line)
        node = self._trees[definition]
        assert isinstance(node, DefinitionNode)
        return node

    def body(self, function: Function) -> list[ast.stmt]:
        node = self.parse(function.statement)
        return node.body if isinstance(node, FunctionNode) else []

    def docstring(self, definition: Nested) -> str:
        node = self.parse(definition.statement)
        return (ast.get_docstring(node) or "") if isinstance(node, DefinitionNode) else ""
