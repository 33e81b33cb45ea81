"""Untrusted text as Markdown that can add no markup, mention, link or reference."""

import re
from itertools import groupby

from wheelgate.plaintext import log_line
from wheelgate.report.phrases import spans

_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]|^\s*[-+=]|^\s*\d+[.)](?= |$)")
# GitHub links these after it has rendered the Markdown, so no escape stops it. A code span does.
_LINKED = re.compile(r"@|#\d|gh-\d|://|www\.|mailto:|:[\w+-]+:|\b[0-9a-f]{7,40}\b", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def code(text: str) -> str:
    text = log_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def inline(text: str) -> str:
    """One line of Markdown. `backticks` in the text stay code spans, and all else is literal."""
    pieces = []
    for piece, is_code in spans(text.strip()):
        words = [piece] if is_code else re.split(r"([ (]+|[).,;]*(?: |$))", piece)
        pieces += [(word, is_code or bool(_LINKED.search(word))) for word in words if word]
    # Neighbouring spans are joined, since their backticks would run together.
    runs = groupby(pieces, key=lambda piece: piece[1])
    return "".join((code if is_code else _literal)("".join(word for word, _ in run)) for is_code, run in runs)


def _literal(text: str) -> str:
    escaped = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", log_line(text))
    return escaped.translate(_ENTITIES)
