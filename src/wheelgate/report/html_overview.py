"""The HTML page's file tree and its chart of sizes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wheelgate.diff.model import FolderSize
from wheelgate.plaintext import count
from wheelgate.report.html_diff import FileView

_MAX_BARS = 10
# Below this, the rest of a path counts as the file's name, so that the template's recursion is bounded.
_MAX_DEPTH = 12


@dataclass
class Folder:
    name: str
    folders: dict[str, "Folder"] = field(default_factory=dict)
    files: list[tuple[str, FileView]] = field(default_factory=list)

    @property
    def is_folded(self) -> bool:
        return all(view.file.noise for _, view in self.files) and all(
            folder.is_folded for folder in self.folders.values()
        )


class Bar(NamedTuple):
    """A folder's sizes, in bytes and as percentages of the largest on the chart."""

    label: str
    old: int
    new: int
    old_width: float
    new_width: float


def tree_of(views: Iterable[FileView]) -> Folder:
    root = Folder("")
    for view in sorted(views, key=lambda view: view.file.path):
        *parents, name = view.file.path.split("/", _MAX_DEPTH)
        folder = root
        for parent in parents:
            folder = folder.folders.setdefault(parent, Folder(parent))
        folder.files.append((name, view))
    root.folders = {name: _compacted(folder) for name, folder in root.folders.items()}
    return root


def _compacted(folder: Folder) -> Folder:
    """A folder that holds only another shares its row."""
    children = {name: _compacted(child) for name, child in folder.folders.items()}
    if len(children) == 1 and not folder.files:
        (only,) = children.values()
        return Folder(f"{folder.name}/{only.name}", only.folders, only.files)
    return Folder(folder.name, children, folder.files)


def bars_of(folders: Sequence[FolderSize]) -> list[Bar]:
    """The largest folders and those whose size changed most, then one bar for all the others."""
    movers = sorted(
        (each for each in folders if each.old != each.new), key=lambda each: -abs(each.new - each.old)
    )
    chosen = set(list(dict.fromkeys([*movers[: _MAX_BARS // 2], *folders]))[:_MAX_BARS])
    rows = [(_label(each.folder, folders), each.old, each.new) for each in folders if each in chosen]
    if rest := [each for each in folders if each not in chosen]:
        rows.append((count(len(rest), "other folder"), sum(e.old for e in rest), sum(e.new for e in rest)))
    scale = 100 / max([1, *(max(old, new) for _, old, new in rows)])
    return [Bar(label, old, new, round(old * scale, 2), round(new * scale, 2)) for label, old, new in rows]


def _label(folder: str, folders: Sequence[FolderSize]) -> str:
    if not folder:
        return "top-level files"
    return f"{folder}/*" if any(each.folder.startswith(f"{folder}/") for each in folders) else f"{folder}/"
