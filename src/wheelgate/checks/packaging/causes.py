"""Where removed files went, and one sentence for those that went for the same reason."""

from collections import Counter
from itertools import takewhile
from posixpath import basename

from wheelgate.memo import once
from wheelgate.roles.file_kinds import is_clutter, is_note
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents

# A file that this many folders hold says little of where its own went.
_MAX_HOLDERS = 20


def copies_of(comparison: Comparison, lost: list[str]) -> dict[str, str]:
    """The new paths of the files that arrive elsewhere with the same name and content."""
    added = {_likeness(comparison.new, path, basename(path)): path for path in comparison.added}
    found = {path: added.get(_likeness(comparison.old, path, basename(path))) for path in lost}
    return {path: copy for path, copy in found.items() if copy and comparison.old.size(path)}


def in_renamed_folders(comparison: Comparison, lost: list[str]) -> dict[str, str]:
    """A folder that is gone was renamed if another has copies of half its files. Edited ones then moved too."""
    emptied: dict[str, list[str]] = {}
    for path in lost:
        if folder := _emptied_folder(comparison.new, path):
            emptied.setdefault(folder, []).append(path.removeprefix(folder))
    added = set(comparison.added if emptied else ())
    holders: dict[tuple[str, int, int], list[str]] = {}
    for path in sorted(added):
        for folder in _folders(path):
            holders.setdefault(_likeness(comparison.new, path, path.removeprefix(folder)), []).append(folder)
    homes: dict[str, str] = {}
    for folder, names in emptied.items():
        filled = [
            _likeness(comparison.old, folder + it, it) for it in names if comparison.old.size(folder + it)
        ]
        votes = Counter(home for each in filled for home in holders.get(each, [])[:_MAX_HOLDERS])
        for home, copies in votes.most_common(1):
            if 2 * copies >= len(filled):
                homes |= {folder + name: home + name for name in names if home + name in added}
    return homes


def _likeness(contents: Contents, path: str, name: str) -> tuple[str, int, int]:
    return name, contents.size(path), contents.wheel.members[path].CRC


def _emptied_folder(contents: Contents, path: str) -> str | None:
    return next((folder for folder in _folders(path) if folder not in _folders_in_use(contents)), None)


@once
def _folders_in_use(contents: Contents) -> set[str]:
    kept = (path for path in contents.paths if not is_clutter(path) and not is_note(path))
    return {folder for path in kept for folder in _folders(path)}


def removal_causes(comparison: Comparison, fates: dict[str, str | None]) -> dict[str, str]:
    """`fates` has each removed path with its new one, if it moved. A file that went alone gets no cause."""
    causes = {
        path: _moved(comparison.new, path, home) if home else _gone(comparison.new, path)
        for path, home in fates.items()
    }
    # What is then left alone goes with the other strays of its package.
    sizes = Counter(causes.values())
    for path in causes:
        if sizes[causes[path]] == 1 and not fates[path] and (folders := _folders(path)):
            causes[path] = f"Files are gone from `{folders[:2][-1]}`."
    sizes = Counter(causes.values())
    return {path: cause for path, cause in causes.items() if sizes[cause] > 1}


def _folders(path: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c`."""
    return [path[: index + 1] for index, character in enumerate(path) if character == "/"]


def _gone(contents: Contents, path: str) -> str:
    folders = _folders(path)
    if emptied := _emptied_folder(contents, path):
        return f"The files of `{emptied}` are all gone."
    return f"Files are gone from `{folders[-1]}`." if folders else "Files are gone from the top of the wheel."


def _moved(contents: Contents, path: str, home: str) -> str:
    pairs = zip(reversed(path.split("/")), reversed(home.split("/")), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    if emptied := _emptied_folder(contents, path):
        shared = min(shared, path.removeprefix(emptied).count("/") + 1)
    before, after = ("/".join(each.split("/")[:-shared]) for each in (path, home))
    return f"Files moved from `{before}/` to `{after}/`."
