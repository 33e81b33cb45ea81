"""Folds minified and generated lines down to the place where they changed."""

import re

from msgspec.structs import replace

from wheelgate.diff.build_ids import BuildIds
from wheelgate.diff.model import Hunk

MAX_LINE = 500

_LEAD = 30
_EXCERPT = 100


def is_minified(lines: list[str]) -> bool:
    """Whether long lines make up most of the text."""
    lengths = list(map(len, lines))
    return 2 * sum(length for length in lengths if length > MAX_LINE) > sum(lengths)


def fold_long_lines(hunk: Hunk, ids: BuildIds) -> tuple[Hunk, int]:
    """The hunk with an excerpt for each long line, and the number of those."""
    lines = hunk.text.split("\n")
    long = [index for index, line in enumerate(lines) if len(line) > MAX_LINE]
    if not long:
        return hunk, 0
    focus = {}
    for old, new in replacements(hunk.signs):
        if max(len(lines[old]), len(lines[new])) > MAX_LINE:
            focus[old], focus[new] = ids.first_difference(lines[old], lines[new]) or (0, 0)
    for index in long:
        lines[index] = _excerpt(lines[index], focus.get(index, 0))
    return replace(hunk, text="\n".join(lines)), len(long)


def replacements(signs: str) -> list[tuple[int, int]]:
    """The index of each removed line, with that of the added line that stands in its place."""
    return [
        pair
        for run in re.finditer(r"(-+)(\+*)", signs)
        for pair in zip(range(*run.span(1)), range(*run.span(2)), strict=False)
    ]


def _excerpt(line: str, focus: int) -> str:
    start = max(0, focus - _LEAD)
    end = start + _EXCERPT
    return f"{'…' * (start > 0)}{line[start:end]}{'…' * (end < len(line))} [{len(line):,} characters]"
