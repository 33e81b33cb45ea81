"""Cuts an outline into its top-level statements, so that only those in question need parsing.

A statement that runs on at the left margin may be cut in two. Its pieces then fail to parse.
"""

import re

from wheelgate.analysis.outline import LINE
from wheelgate.analysis.source import Source

_BLOCK = rf"(?s)(?:\n++|{LINE})+?(?![ \t\n#)\]}}]|(?:else|elif|except|finally)\b)|.+"


def blocks_of(source: Source) -> list[str]:
    """They add up to the whole outline. A definition's block holds its decorators."""
    if source.layout.blocks is None:
        source.layout.blocks = _cut(source.split[0])
    return source.layout.blocks


def _cut(outline: str) -> list[str]:
    blocks: list[str] = []
    pieces: list[str] = []
    for piece in re.findall(_BLOCK, outline):
        pieces.append(piece)
        if not piece.startswith("@"):
            blocks.append("".join(pieces))
            pieces.clear()
    return [*blocks, *pieces]


def squeezed(block: str) -> str:
    """Without the blank lines that stand for function bodies, whose number says nothing."""
    return "\n".join(filter(None, block.split("\n")))


def is_definition(block: str) -> bool:
    return block.startswith(("def ", "async def ", "class ", "@"))
