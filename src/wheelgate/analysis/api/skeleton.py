"""Cuts the top-level functions and classes out of an outline, so that only those in question are parsed.

If the scan goes wrong, a closing bracket is left behind and the skeleton fails to parse.
"""

import re

from wheelgate.analysis.api.facts import Deferred
from wheelgate.analysis.outline import LINE

_KEYWORD = r"(?:def|class|async +def) "
_CONTINUATION = rf"(?:\n++|(?=[ \t#)\]}}]){LINE})*+"
_NEXT_DEFINITION = (
    rf"(?s)(?:\n++|(?!@|{_KEYWORD}){LINE})*+"
    rf"(?P<text>(?:@{LINE}{_CONTINUATION})*+{_KEYWORD} *+(?P<name>\w++){LINE}{_CONTINUATION})"
)


def skeleton_of(outline: str) -> tuple[str, dict[int, Deferred]]:
    """The text with an empty class in each definition's place, and the definitions by line."""
    pattern = re.compile(_NEXT_DEFINITION)
    pieces: list[str] = []
    deferred: dict[int, Deferred] = {}
    position, line = 0, 1
    while found := pattern.match(outline, position):
        between, text = outline[position : found.start("text")], found["text"]
        line += between.count("\n")
        height = text.count("\n")
        if found["name"] != "__getattr__":  # It declares other names.
            deferred[line] = Deferred(text, line)
            text = f"class {found['name']}: ..." + "\n" * height
        pieces += [between, text]
        position, line = found.end(), line + height
    return "".join([*pieces, outline[position:]]), deferred
