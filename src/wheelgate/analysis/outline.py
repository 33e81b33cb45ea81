"""Cuts function bodies out of Python source before it is parsed.

Most of a module's bytes lie in function bodies, and most questions concern what lies outside them.
The scan knows only strings, comments, brackets in headers, and indentation. Where that is not enough,
the remainder of a body is left behind, the outline fails to parse, and the caller parses the whole file.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_STRING = (
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|'''
    r"""'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\.)*+'"""
)
_COMMENT = r"#[^\n]*+"
LINE = rf"""(?:[^"'#\\\n]++|{_STRING}|{_COMMENT}|\\\n)*+\n"""
_DEF = r"(?:async[ \t]++)?def[ \t]++"

_UP_TO_DEF = re.compile(rf"(?:(?![ \t]*+{_DEF}){LINE})*+(?P<indent>[ \t]*+){_DEF}(?P<name>\w+)", re.DOTALL)
_PLAIN_HEADER = re.compile(r"""\([^"'#()]*+\)[^"'#():\n]*+:(?=\n)""")
_HEADER_TOKEN = re.compile(rf"""(?:[^"'#()\[\]{{}}:]++|{_STRING}|{_COMMENT})*+([()\[\]{{}}:])""", re.DOTALL)
# The header's own line break, then every line that is blank, a comment, or indented further.
_BODY = rf"[ \t]*+(?:{_COMMENT})?\n(?:(?:[ \t\f]*+(?:{_COMMENT})?\n)*+(?=%s[ \t]){LINE})++"
_DEDENT = r"\n(?!%s[ \t]|[ \t\f]*+[#\n])"
_TABLE = r"(?m)^(?P<target>\w++(?::[^=\n]++=| =) )[\[{]\n(?:[ #].*+\n|\n)++[\]}]$"
_HUGE_TABLE = 10_000
_MADE_NAMES = r"""__all__(?! = [\[(](?:[\s,]|"\w+"|'\w+')*+[\])]\n)"""
_ANY_LINE = re.compile(LINE, re.DOTALL)
TOKEN = rf"{_STRING}|{_COMMENT}|\w++|\S"

# A function's name, and the offsets of its first line, its body and its end.
Cut = tuple[str, int, int, int]


class FunctionText(NamedTuple):
    """A function that no other function encloses, from `def` on. Its decorators stay in the outline."""

    name: str
    line: int
    text: str


def find_cuts(text: str) -> list[Cut]:
    """Where the outermost functions lie. One whose body shares its header's line is not worth cutting."""
    cuts = []
    position = 0
    while header := _UP_TO_DEF.match(text, position):
        plain = _PLAIN_HEADER.match(text, header.end())
        if (colon := plain.end() if plain else _end_of_header(text, header.end())) is None:
            break
        if end := _end_of_body(text, colon, header["indent"]):
            cuts.append((header["name"], header.start("indent"), colon, end))
            position = end
        elif rest := _ANY_LINE.match(text, colon):
            position = rest.end()
        else:
            break
    return cuts


def split_functions(text: str, cuts: list[Cut]) -> tuple[str, list[FunctionText]]:
    """The text with `...` for each function body and line numbers kept, and the functions that were cut."""
    pieces: list[str] = []
    functions: list[FunctionText] = []
    copied, line = 0, 1
    for name, start, colon, end in cuts:
        line += text.count("\n", copied, start)
        functions.append(FunctionText(name, line, text[start:end]))
        height = text.count("\n", colon, end)
        pieces += [text[copied:colon], " ...", "\n" * height]
        line += text.count("\n", start, colon) + height
        copied = end
    return "".join([*pieces, text[copied:]]), functions


def without_tables(outline: str) -> str:
    """Empties huge top-level lists and dicts, unless the module may make names out of them."""

    def emptied(table: re.Match[str]) -> str:
        text = table[0]
        if len(text) < _HUGE_TABLE or text.count('"""') % 2 or "'''" in text or ":=" in text:
            return text
        return table["target"] + "[*_" + "\n" * text.count("\n") + "]"

    if len(outline) < _HUGE_TABLE or re.search(_MADE_NAMES, outline) or "__getattr__" in outline:
        return outline
    return re.sub(_TABLE, emptied, outline)


def _end_of_header(text: str, position: int) -> int | None:
    depth = 0
    while token := _HEADER_TOKEN.match(text, position):
        position = token.end()
        if token[1] != ":":
            depth += 1 if token[1] in "([{" else -1
        elif depth == 0:
            return position
    return None


def _end_of_body(text: str, colon: int, indent: str) -> int | None:
    """Indentation alone tells, unless a line further left may be inside a string or continue another."""
    dedent = _for_indent(_DEDENT, indent).search(text, colon)
    if dedent and text[colon] == "\n" and (body := text[colon : dedent.start()].rstrip()):
        quotes = body.count('"""')
        only_docstring = quotes == 2 and body.lstrip().startswith('"""') and '\\"""' not in body
        if (not quotes or only_docstring) and "'''" not in body and body[-1] != "\\":
            return text.index("\n", colon + len(body)) + 1
    scanned = _for_indent(_BODY, indent).match(text, colon)
    return scanned.end() if scanned else None


@lru_cache(maxsize=64)
def _for_indent(template: str, indent: str) -> re.Pattern[str]:
    return re.compile(template % indent, re.DOTALL)
