"""Where removed files went, and one sentence for those that went for the same reason."""

from collections import Counter
from itertools import takewhile

from wheelgate.memo import once
from wheelgate.roles.file_kinds import is_clutter, is_note
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents


def fates_of(comparison: Comparison, lost: list[str]) -> dict[str, str | None]:
    """Each path's new one, if it moved with its folder or has the same name and content elsewhere."""
    copies = {_likeness(comparison.new, path): path for path in comparison.added}
    renamed = _in_renamed_folders(comparison, lost)
    return {
        path: renamed.get(path)
        or (copies.get(_likeness(comparison.old, path)) if comparison.old.size(path) else None)
        for path in lost
    }


def _likeness(contents: Contents, path: str) -> tuple[str, int, int]:
    return path.rpartition("/")[2], contents.size(path), contents.wheel.members[path].CRC


def _in_renamed_folders(comparison: Comparison, lost: list[str]) -> dict[str, str]:
    """A folder was renamed if it is gone, and most of its files are new under another, edited or not."""
    emptied: dict[str, list[str]] = {}
    for path in lost:
        if folder := _emptied_folder(comparison.new, path):
            emptied.setdefault(folder, []).append(path.removeprefix(folder))
    holders: dict[str, list[str]] = {}
    for path in comparison.added if emptied else ():
        for folder in _folders(path):
            holders.setdefault(path.removeprefix(folder), []).append(folder)
    homes: dict[str, str] = {}
    for folder, names in emptied.items():
        for home, held in Counter(each for name in names for each in holders.get(name, ())).most_common(1):
            if held > max(1, len(names) / 2):
                homes |= {folder + name: home + name for name in names if home in holders.get(name, ())}
    return homes


def _emptied_folder(contents: Contents, path: str) -> str | None:
    return next((folder for folder in _folders(path) if folder not in _folders_in_use(contents)), None)


@once
def _folders_in_use(contents: Contents) -> set[str]:
    kept = (path for path in contents.paths if not is_clutter(path) and not is_note(path))
    return {folder for path in kept for folder in _folders(path)}


def removal_causes(comparison: Comparison, fates: dict[str, str | None]) -> dict[str, str]:
    """A file that went alone gets no cause."""
    causes = {
        path: _moved(path, home) if home else _gone(comparison.new, path) for path, home in fates.items()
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


def _moved(path: str, home: str) -> str:
    pairs = zip(reversed(path.split("/")), reversed(home.split("/")), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    before, after = ("/".join(each.split("/")[:-shared]) for each in (path, home))
    return f"Files moved from `{before}/` to `{after}/`."
