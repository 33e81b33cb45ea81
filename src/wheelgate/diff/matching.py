"""Finds the lines that two texts share, in time that grows with their length.

difflib is not used, since it takes quadratic time or worse on repetitive text. Lines that occur once on each
side anchor the match (patience diff), and Myers' search matches the lines between them, within a budget.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_STEPS_PER_LINE = 12
_SPARE_STEPS = 50_000
# Myers' search goes this many edits deep, then commits to its best path and starts again from there.
_DEPTH = 48
# Anchors that are rarer than this are ignored: in repetitive text the unique line may be the one that moved.
_MAX_LINES_PER_ANCHOR = 200


class Edit(NamedTuple):
    """`old[old_start:old_end]` becomes `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def edits_between(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """Always turns `old` into `new`. Once the budget is spent, what is left is replaced whole."""
    edits: list[Edit] = []
    for edit in _Matcher(old, new).edits():
        if edits and edits[-1].old_end == edit.old_start:
            edits[-1] = edits[-1]._replace(old_end=edit.old_end, new_end=edit.new_end)
        else:
            edits.append(edit)
    return list(_aligned(edits, old, new))


def shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    """How many items the two start with in common."""
    shorter = min(len(old), len(new))
    return (
        shorter
        if old == new
        else next((index for index in range(shorter) if old[index] != new[index]), shorter)
    )


def longest_increasing(positions: Sequence[int]) -> list[int]:
    """The indexes of a longest increasing subsequence."""
    tails: list[int] = []
    tail_indexes: list[int] = []
    previous = []
    for index, position in enumerate(positions):
        pile = bisect_left(tails, position)
        previous.append(tail_indexes[pile - 1] if pile else -1)
        tails[pile : pile + 1] = [position]
        tail_indexes[pile : pile + 1] = [index]
    chain = tail_indexes[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]


class _Matcher:
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._old = old
        self._new = new
        self._steps = _SPARE_STEPS + _STEPS_PER_LINE * (len(old) + len(new))

    def edits(self) -> Iterator[Edit]:
        pending = [Edit(0, len(self._old), 0, len(self._new))]
        while pending:
            region = self._trimmed(pending.pop())
            old = self._old[region.old_start : region.old_end]
            new = self._new[region.new_start : region.new_end]
            self._steps -= len(old) + len(new)
            if self._steps < 0 or set(old).isdisjoint(new):
                yield from [region] if old or new else []
            elif gaps := _between_anchors(old, new, region):
                pending += reversed(gaps)
            else:
                yield from self._searched(region)

    def _trimmed(self, region: Edit) -> Edit:
        old, new = self._old, self._new
        old_start, old_end, new_start, new_end = region
        while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
            old_start, new_start = old_start + 1, new_start + 1
        while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end, new_end = old_end - 1, new_end - 1
        return Edit(old_start, old_end, new_start, new_end)

    def _searched(self, region: Edit) -> Iterator[Edit]:
        x, old_end, y, new_end = region
        while x < old_end and y < new_end and self._steps > 0:
            path = self._best_path(Edit(x, old_end, y, new_end))
            x, y = path.x, path.y
            yield from path.edits()
        if x < old_end or y < new_end:
            yield Edit(x, old_end, y, new_end)

    def _best_path(self, region: Edit) -> "_Path":
        """The path that gets furthest with `_DEPTH` edits, or reaches the region's end with fewer."""
        old, new = self._old, self._new
        paths = [_Path(region.old_start, region.new_start, None, None)]
        for _ in range(_DEPTH):
            starts: dict[int, tuple[int, int, _Path]] = {}
            for path in paths:
                for x, y in ((path.x + 1, path.y), (path.x, path.y + 1)):
                    if x <= region.old_end and y <= region.new_end and x > starts.get(x - y, (-1,))[0]:
                        starts[x - y] = x, y, path
            paths = []
            for x, y, before in starts.values():
                edit = (before.x, x, before.y, y)
                while x < region.old_end and y < region.new_end and old[x] == new[y]:
                    x, y = x + 1, y + 1
                paths.append(_Path(x, y, edit, before))
                self._steps -= 3 + x - edit[1]
                if self._steps < 0 or (x == region.old_end and y == region.new_end):
                    return paths[-1]
        return max(paths, key=lambda path: path.x + path.y)


class _Path(NamedTuple):
    """Reaches `old[x]` and `new[y]` by the path `before`, one more edit, and then equal lines."""

    x: int
    y: int
    edit: tuple[int, int, int, int] | None
    before: "_Path | None"

    def edits(self) -> list[Edit]:
        return [*self.before.edits(), Edit(*self.edit)] if self.before and self.edit else []


def _between_anchors(old: Sequence[str], new: Sequence[str], region: Edit) -> list[Edit]:
    """The parts of a region that its unique lines leave unmatched. None if it has too few of those."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: y for y, line in enumerate(new, region.new_start) if new_counts[line] == 1}
    unique = [
        (x, places[line])
        for x, line in enumerate(old, region.old_start)
        if line in places and old_counts[line] == 1
    ]
    anchors = [unique[index] for index in longest_increasing([y for _, y in unique])]
    if len(anchors) * _MAX_LINES_PER_ANCHOR < (old_counts & new_counts).total():
        return []
    bounds = [(region.old_start - 1, region.new_start - 1), *anchors, (region.old_end, region.new_end)]
    return [
        Edit(x + 1, next_x, y + 1, next_y)
        for (x, y), (next_x, next_y) in pairwise(bounds)
        if next_x > x + 1 or next_y > y + 1
    ]


def _aligned(edits: list[Edit], old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """Where an added or removed block could sit in several places, start it where a paragraph starts."""
    floor = 0
    for edit in edits:
        shift = 0
        if edit.old_start == edit.old_end:
            shift = _best_shift(new, edit.new_start, edit.new_end, edit.old_start - floor)
        elif edit.new_start == edit.new_end:
            shift = _best_shift(old, edit.old_start, edit.old_end, edit.old_start - floor)
        floor = edit.old_end - shift + 1
        yield Edit(*(bound - shift for bound in edit))


def _best_shift(lines: Sequence[str], start: int, end: int, room: int) -> int:
    for shift in range(min(room, 20) + 1):
        if shift and lines[start - shift] != lines[end - shift]:
            break
        if start == shift or (not lines[start - shift - 1].strip() and lines[start - shift].strip()):
            return shift
    return 0
