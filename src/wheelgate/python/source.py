"""One file's text, and the statements in it, each parsed when it is asked for."""

import ast
from array import array
from functools import cached_property
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from wheelgate.python.conditions import ALWAYS, Condition, Guards
from wheelgate.python.nodes import dotted
from wheelgate.python.parsing import parse_at
from wheelgate.wheel.contents import UnreadableError


class Source:
    def __init__(self, text: str, is_stub: bool = False) -> None:
        self.text = text
        self.is_stub = is_stub
        # Text that is made up to stand for a statement starts at that statement's line.
        self.line_offset = 0
        self.has_walrus = ":=" in text
        # What each imported name is called where it comes from.
        self.aliases: dict[str, str] = {}
        self.guards = Guards(self.qualified)
        # The first part that was asked for and did not parse.
        self.error: UnreadableError | None = None

    def qualified(self, node: ast.AST | None) -> str | None:
        """`functools.cache`, whether the file says `cache`, `ft.cache` or something else."""
        if (name := dotted(node)) is None:
            return None
        first, dot, rest = name.partition(".")
        return self.aliases.get(first, first) + dot + rest

    @cached_property
    def line_starts(self) -> "array[int]":
        """The offset of each line, by its number."""
        return array("I", accumulate([0, 0, *[len(line) + 1 for line in self.text.split("\n")]]))

    def parse(self, text: str, line: int) -> list[ast.stmt]:
        """Nothing if it does not parse, which `error` then tells."""
        try:
            return parse_at(text, line)
        except UnreadableError as error:
            self.error = self.error or UnreadableError(error.reason, error.line)
            return []


class Statement(Struct, eq=False):
    """A place in the source. It keeps no tree, since a tree is a hundred times the size of its text.

    A `block` is a definition or a compound statement. An `expression` is what a compound statement
    evaluates before its body, such as the test of an `if`. `outer` is the outermost block around it.
    """

    source: Source
    condition: Condition
    kind: Literal["simple", "expression", "block"]
    line: int
    column: int
    end_line: int
    end_column: int
    outer: "Statement | None" = None

    @classmethod
    def of(
        cls,
        node: ast.stmt | ast.expr,
        source: Source,
        condition: Condition = ALWAYS,
        outer: "Statement | None" = None,
    ) -> "Statement":
        kind: Literal["expression", "simple"] = "expression" if isinstance(node, ast.expr) else "simple"
        end_line, end_column = node.end_lineno or node.lineno, node.end_col_offset or 0
        return cls(source, condition, kind, node.lineno, node.col_offset, end_line, end_column, outer)

    @property
    def text(self) -> str:
        starts = self.source.line_starts
        last_line = starts[self.end_line]
        text = self.source.text[starts[self.line] : starts[self.end_line + 1]]
        if self.kind == "block":
            return text
        if text.isascii():
            text = text[self.column : last_line - starts[self.line] + self.end_column]
        else:  # Columns count bytes.
            before = len(text[: last_line - starts[self.line]].encode(errors="surrogatepass"))
            encoded = text.encode(errors="surrogatepass")[self.column : before + self.end_column]
            text = encoded.decode(errors="surrogatepass")
        return f"({text})" if self.kind == "expression" else text

    def parse(self) -> ast.stmt:
        """Its columns may differ from those in the file, but its lines do not."""
        return next(iter(self.source.parse(self.text, self.line)), None) or ast.Pass(lineno=self.line)
