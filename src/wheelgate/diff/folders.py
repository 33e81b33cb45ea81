"""Where a wheel's bytes are, by folder."""

from collections import Counter

from wheelgate.diff.model import FolderSize
from wheelgate.rules.comparison import Comparison

# A folder that holds more of the wheel than this is listed by its subfolders.
_MAX_SHARE = 0.5
_MAX_DEPTH = 6


def folder_sizes(comparison: Comparison) -> tuple[FolderSize, ...]:
    """The largest first. The wheel's root is the empty name."""
    sides = comparison.old, comparison.new
    totals: Counter[str] = Counter()
    for side in sides:
        for path in side.paths:
            for folder in _folders_above(path):
                totals[folder] += side.size(path)
    old, new = sizes = Counter[str](), Counter[str]()
    for side, size in zip(sides, sizes, strict=True):
        for path in side.paths:
            folders = _folders_above(path)
            small = (folder for folder in folders if totals[folder] <= _MAX_SHARE * totals[""])
            size[next(small, folders[-1])] += side.size(path)
    listed = [FolderSize(folder, old[folder], new[folder]) for folder in old | new]
    return tuple(sorted(listed, key=lambda each: (-max(each.old, each.new), each.folder)))


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")[:-1][:_MAX_DEPTH]
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
