"""The HTML page's file tree and its chart of sizes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wheelgate.diff.model import FolderSize
from wheelgate.plaintext import count
from wheelgate.report.html_diff import FileView

_MAX_BARS = 10
_MAX_OTHER_BARS = 500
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
    """A folder's sizes, in bytes and as percentages of the largest on the chart. It may sum `parts`."""

    label: str
    old: int
    new: int
    old_width: float
    new_width: float
    parts: Sequence["Bar"]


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
    rest = [each for each in folders if each not in chosen]
    total = _sum(rest)
    scale = 100 / max(1, *(max(each.old, each.new) for each in (*chosen, total)))

    def bar(label: str, size: FolderSize, parts: Sequence[Bar] = ()) -> Bar:
        return Bar(label, size.old, size.new, round(size.old * scale, 2), round(size.new * scale, 2), parts)

    bars = [bar(_label(each.folder, folders), each) for each in folders if each in chosen]
    others = [bar(_label(each.folder, folders), each) for each in rest[:_MAX_OTHER_BARS]]
    if smallest := rest[_MAX_OTHER_BARS:]:
        others.append(bar(count(len(smallest), "smaller folder"), _sum(smallest)))
    return [*bars, bar(count(len(rest), "other folder"), total, others)] if rest else bars


def _sum(folders: Sequence[FolderSize]) -> FolderSize:
    return FolderSize("", sum(each.old for each in folders), sum(each.new for each in folders))


def _label(folder: str, folders: Sequence[FolderSize]) -> str:
    if not folder:
        return "top-level files"
    return f"{folder}/*" if any(each.folder.startswith(f"{folder}/") for each in folders) else f"{folder}/"
