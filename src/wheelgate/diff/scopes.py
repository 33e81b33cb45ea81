"""Names the function or class around a line, for hunk headers."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from wheelgate.plaintext import shorten
from wheelgate.python.model import Block
from wheelgate.python.reader import read_module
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
        if self._is_python and not self._may_define(0, index):
            return ""
        if self._model:
            *outer, inner = list(self._headers(self._model, index)) or [""]
            return shorten(
                ": ".join([*(text.partition("(")[0].rstrip(":") for text in outer), inner]), _MAX_LENGTH
            )
        for line in self._lines[self._read : index + 1]:
            if line[:1].isalpha() or line.startswith(("_", "$")):
                self._in_margin = line[:_MAX_LENGTH].rstrip()
        self._read = max(self._read, index + 1)
        return self._in_margin if self._lines[index][:1].isspace() else ""

    def _headers(self, block: Block, index: int) -> Iterator[str]:
        """The first line of each definition around the line, the outermost first."""
        if definition := block.enclosing(index + 1):
            yield self._lines[definition.line - 1].strip()
            if self._may_define(definition.line, index):
                yield from self._headers(definition.block, index)

    def _may_define(self, start: int, end: int) -> bool:
        """False only if no definition starts in `lines[start:end]`, which saves a parse."""
        return bisect_left(self._with_keyword, start) < bisect_left(self._with_keyword, end)

    @cached_property
    def _with_keyword(self) -> list[int]:
        return [index for index, line in enumerate(self._lines) if "def" in line or "class" in line]

    @cached_property
    def _model(self) -> Block | None:
        if not self._is_python:
            return None
        # A stray carriage return would count as a line break in the model alone.
        text = "".join(self._lines).replace("\r\n", "\n").replace("\r", " ")
        try:
            return read_module(text.encode(errors="replace"))
        except (UnreadableError, RecursionError):
            return None
