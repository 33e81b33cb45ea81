"""Names the function or class around a line, for hunk headers."""

import ast
from collections.abc import Sequence
from functools import cached_property

from wheelgate.plaintext import shorten
from wheelgate.python.nodes import definitions_around
from wheelgate.python.parsing import parse
from wheelgate.wheel.contents import UnreadableError

_MAX_LENGTH = 100


class Scopes:
    """In Python, the definitions around a line. Elsewhere, the last line in the margin above an indented one.

    Ask about lines in rising order, and the file is read once.
    """

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._is_python = path.endswith((".py", ".pyi"))
        self._lines = lines
        self._read = 0
        self._in_margin = ""

    def around(self, index: int) -> str:
        if self._tree:
            headers = [self._lines[line - 1].strip() for line in definitions_around(self._tree, index + 1)]
            *outer, inner = headers or [""]
            return shorten(
                ": ".join([*(text.partition("(")[0].rstrip(":") for text in outer), inner]), _MAX_LENGTH
            )
        for line in self._lines[self._read : index + 1]:
            if line[:1].isalpha() or line.startswith(("_", "$")):
                self._in_margin = line[:_MAX_LENGTH].rstrip()
        self._read = max(self._read, index + 1)
        return self._in_margin if self._lines[index][:1].isspace() else ""

    @cached_property
    def _tree(self) -> ast.Module | None:
        if not self._is_python:
            return None
        # A stray carriage return would count as a line break in the tree alone.
        text = "".join(self._lines).replace("\r\n", "\n").replace("\r", " ")
        try:
            return parse(text.removeprefix("\ufeff"))
        except UnreadableError:
            return None
