"""Folds minified and generated lines down to the place where they changed."""

import re

from wheelgate.diff.build_ids import BuildIds
from wheelgate.diff.matching import shared_length

MAX_LINE = 500

_LEAD = 30
_EXCERPT = 100


def is_minified(lines: list[str]) -> bool:
    """Whether long lines make up most of the text."""
    lengths = list(map(len, lines))
    return 2 * sum(length for length in lengths if length > MAX_LINE) > sum(lengths)


def excerpts(signs: str, lines: list[str], ids: BuildIds) -> dict[int, str]:
    """For each long line of a hunk, by index, a short stand-in that starts near its first real change."""
    long = {index for index, line in enumerate(lines) if _length(line) > MAX_LINE}
    focus = {}
    for old, new in replacements(signs) if long else ():
        if old in long or new in long:
            focus[old], focus[new] = _focus(lines[old], lines[new], ids)
    return {index: _excerpt(lines[index], focus.get(index, 0)) for index in long}


def replacements(signs: str) -> list[tuple[int, int]]:
    """The index of each removed line, with that of the added line that stands in its place."""
    return [
        pair
        for run in re.finditer(r"(-+)(\+*)", signs)
        for pair in zip(range(*run.span(1)), range(*run.span(2)), strict=False)
    ]


def _focus(old: str, new: str, ids: BuildIds) -> tuple[int, int]:
    """Lines that differ only by ids are shown at the first of those."""
    return ids.first_difference(old, new) or (shared_length(old, new),) * 2


def _length(line: str) -> int:
    return len(line) - line.endswith("\n")


def _excerpt(line: str, focus: int) -> str:
    start, length = max(0, focus - _LEAD), _length(line)
    end = min(start + _EXCERPT, length)
    return f"{'…' * (start > 0)}{line[start:end]}{'…' * (end < length)} [{length:,} characters]"
