"""Cuts function bodies out of Python source before it is parsed.

Most of a module's bytes lie in function bodies, and most questions concern what lies outside them.
The scan knows only strings, comments, brackets in headers, and indentation. Where that is not enough,
the remainder of a body is left behind, the outline fails to parse, and the caller parses the whole file.
"""

import re
from typing import NamedTuple

_STRING = (
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|'''
    r"""'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\.)*+'"""
)
_COMMENT = r"#[^\n]*+"
LINE = rf"""(?:[^"'#\\\n]++|{_STRING}|{_COMMENT}|\\\n)*+\n"""
_DEF = r"(?:async[ \t]++)?def[ \t]++"

_UP_TO_DEF = re.compile(rf"(?:(?![ \t]*+{_DEF}){LINE})*+(?P<indent>[ \t]*+){_DEF}(?P<name>\w+)", re.DOTALL)
_HEADER_TOKEN = re.compile(rf"""(?:[^"'#()\[\]{{}}:]++|{_STRING}|{_COMMENT})*+([()\[\]{{}}:])""", re.DOTALL)
# The header's own line break, then every line that is blank, a comment, or indented further.
_BODY = rf"[ \t]*+(?:{_COMMENT})?\n(?:(?:[ \t\f]*+(?:{_COMMENT})?\n)*+(?=%s[ \t]){LINE})++"
_BODY_BY_INDENT: dict[str, re.Pattern[str]] = {}
_ANY_LINE = re.compile(LINE, re.DOTALL)
TOKEN = rf"{_STRING}|{_COMMENT}|\w++|\S"


class FunctionText(NamedTuple):
    """A function that no other function encloses, from `def` on. Its decorators stay in the outline."""

    name: str
    line: int
    text: str


def split_functions(text: str) -> tuple[str, list[FunctionText]]:
    """The text with `...` for each function body and line numbers kept, and the functions that were cut."""
    pieces: list[str] = []
    functions: list[FunctionText] = []
    copied = scanned = 0
    line = 1
    while header := _UP_TO_DEF.match(text, scanned):
        colon = _end_of_header(text, header.end())
        if colon is None:
            break
        body = _body_pattern(header["indent"]).match(text, colon)
        if body is None:  # The body shares the header's line, so there is little to cut.
            if (rest := _ANY_LINE.match(text, colon)) is None:
                break
            scanned = rest.end()
            continue
        start = header.start("indent")
        line += text.count("\n", copied, start)
        functions.append(FunctionText(header["name"], line, text[start : body.end()]))
        pieces += [text[copied:colon], " ...", "\n" * text.count("\n", colon, body.end())]
        line += text.count("\n", start, body.end())
        copied = scanned = body.end()
    return "".join([*pieces, text[copied:]]), functions


def _end_of_header(text: str, position: int) -> int | None:
    depth = 0
    while token := _HEADER_TOKEN.match(text, position):
        position = token.end()
        if token[1] != ":":
            depth += 1 if token[1] in "([{" else -1
        elif depth == 0:
            return position
    return None


def _body_pattern(indent: str) -> re.Pattern[str]:
    if indent not in _BODY_BY_INDENT:
        _BODY_BY_INDENT[indent] = re.compile(_BODY % indent, re.DOTALL)
    return _BODY_BY_INDENT[indent]
