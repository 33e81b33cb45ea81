"""Names the function or class around a line, for hunk headers."""

from collections.abc import Sequence
from functools import cached_property

from wheelgate.plaintext import shorten
from wheelgate.python.parsing import definitions_around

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
        if self._is_python:
            headers = [self._lines[first].strip() for first in self._definitions[index]]
            *outer, inner = headers or [""]
            names = [header.partition("(")[0].rstrip(":") for header in outer]
            return shorten(": ".join([*names, inner]), _MAX_LENGTH)
        for line in self._lines[self._read : index + 1]:
            if line[:1].isalpha() or line.startswith(("_", "$")):
                self._in_margin = line[:_MAX_LENGTH].rstrip()
        self._read = max(self._read, index + 1)
        return self._in_margin if self._lines[index][:1].isspace() else ""

    @cached_property
    def _definitions(self) -> list[tuple[int, ...]]:
        return list(definitions_around("".join(self._lines).removeprefix("\ufeff")))
