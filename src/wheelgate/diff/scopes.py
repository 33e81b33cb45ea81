"""Names the function or class around a line, for hunk headers. It reads text, so any syntax will do."""

import re
from collections.abc import Sequence

from wheelgate.plaintext import shorten

_DEFINITION = re.compile(r"(?:async\s+)?(?:c?p?def|class)\s")
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_MAX_LENGTH = 100


class Scopes:
    """For files in general: the nearest line that starts in the margin, for an indented line.

    Ask about lines in rising order, and the file is read once.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._read = 0
        self._open: list[tuple[int, str]] = []

    def around(self, index: int) -> str:
        for line in self._lines[self._read : index + 1]:
            self._take(line)
        self._read = max(self._read, index + 1)
        indent = self._indent_at(index)
        *outer, inner = [text for depth, text in self._open if depth < indent] or [""]
        return shorten(
            ": ".join([*(text.partition("(")[0].rstrip(":") for text in outer), inner]), _MAX_LENGTH
        )

    def _take(self, line: str) -> None:
        if line[:1].isalpha() or line.startswith(("_", "$")):
            self._open = [(0, line[:_MAX_LENGTH].rstrip())]

    def _indent_at(self, index: int) -> int:
        line = self._lines[index]
        return len(line) - len(line.lstrip())


class PythonScopes(Scopes):
    """Follows indentation through nested definitions, past comments, long strings and closing brackets."""

    _quote = ""
    _indent = 0

    def _take(self, line: str) -> None:
        code = line.lstrip()
        if not self._quote and code.startswith("#"):
            self._indent = len(line) - len(code)
            return
        if not self._quote and code.startswith((")", "]")):
            self._indent = len(line) - len(code) + 1
        elif not self._quote and code:
            self._indent = len(line) - len(code)
            while self._open and self._open[-1][0] >= self._indent:
                self._open.pop()
            if _DEFINITION.match(code):
                self._open.append((self._indent, code[:_MAX_LENGTH].rstrip()))
        for quote in _TRIPLE_QUOTE.findall(code):
            self._quote = "" if quote == self._quote else self._quote or quote

    def _indent_at(self, index: int) -> int:
        return self._indent


def scopes_of(path: str, lines: Sequence[str]) -> Scopes:
    return PythonScopes(lines) if path.endswith((".py", ".pyi", ".pyx", ".pxd")) else Scopes(lines)
