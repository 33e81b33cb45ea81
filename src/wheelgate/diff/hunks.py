"""Turns two texts into the hunks of a unified diff."""

from collections.abc import Iterator, Sequence

from wheelgate.diff.build_ids import BuildIds
from wheelgate.diff.long_lines import excerpts
from wheelgate.diff.matching import Edit, edits_between
from wheelgate.diff.model import Hunk
from wheelgate.diff.scopes import Scopes

_CONTEXT = 3


def hunks_between(
    path: str, old: Sequence[str], new: Sequence[str], ids: BuildIds | None = None
) -> list[Hunk]:
    """With `ids`, long lines are cut down to where they differ by more than those."""
    scopes = Scopes(path, old), Scopes(path, new)
    return [
        _hunk(edits, old, new, _scope(edits, old, new, *scopes) if old and new else "", ids)
        for edits in _clusters(edits_between(old, new))
    ]


def _clusters(edits: list[Edit]) -> Iterator[list[Edit]]:
    start = 0
    for index, edit in enumerate(edits, 1):
        if index == len(edits) or edits[index].old_start - edit.old_end > 2 * _CONTEXT:
            yield edits[start:index]
            start = index


def _scope(edits: list[Edit], old: Sequence[str], new: Sequence[str], was: Scopes, now: Scopes) -> str:
    """The function or class around the first changed line that is inside one."""
    for edit in edits:
        for lines, scopes, start, end in ((new, now, *edit[2:]), (old, was, *edit[:2])):
            index = next((index for index in range(start, end) if lines[index].strip()), None)
            if index is not None and (scope := scopes.around(index)):
                return scope
    return ""


def _hunk(
    edits: list[Edit], old: Sequence[str], new: Sequence[str], scope: str, ids: BuildIds | None
) -> Hunk:
    lead = min(_CONTEXT, edits[0].old_start)
    position = edits[0].old_start - lead
    runs = []
    for edit in edits:
        runs.append((" ", old[position : edit.old_start]))
        runs.append(("-", old[edit.old_start : edit.old_end]))
        runs.append(("+", new[edit.new_start : edit.new_end]))
        position = edit.old_end
    runs.append((" ", old[position : position + _CONTEXT]))
    lines = [line for _, run in runs for line in run]
    signs = "".join(sign * len(run) for sign, run in runs)
    short = excerpts(signs, lines, ids) if ids else {}
    return Hunk(
        old_start=edits[0].old_start - lead + 1,
        new_start=edits[0].new_start - lead + 1,
        scope=scope,
        signs=signs,
        text="\n".join(short.get(index) or line.removesuffix("\n") for index, line in enumerate(lines)),
        unterminated=tuple(index for index, line in enumerate(lines) if line[-1] != "\n"),
        long_lines=len(short),
    )
