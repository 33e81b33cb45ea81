"""One sentence for files that went for the same reason."""

from collections import Counter
from itertools import takewhile

from wheelgate.roles.file_kinds import is_clutter, is_note
from wheelgate.rules.comparison import Comparison


def removal_causes(comparison: Comparison, fates: dict[str, str | None]) -> dict[str, str]:
    """`fates` has each removed path with its new one, if it moved. A file that went alone gets no cause."""
    kept = (path for path in comparison.new.paths if not is_clutter(path) and not is_note(path))
    in_use = {folder for path in kept for folder in _folders(path)} if len(fates) > 1 else set()
    causes = {path: _moved(path, home) if home else _gone(path, in_use) for path, home in fates.items()}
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


def _gone(path: str, in_use: set[str]) -> str:
    folders = _folders(path)
    if emptied := next((folder for folder in folders if folder not in in_use), None):
        return f"The files of `{emptied}` are all gone."
    return f"Files are gone from `{folders[-1]}`." if folders else "Files are gone from the top of the wheel."


def _moved(path: str, home: str) -> str:
    pairs = zip(reversed(path.split("/")), reversed(home.split("/")), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    before, after = ("/".join(each.split("/")[:-shared]) for each in (path, home))
    return f"Files moved from `{before}/` to `{after}/`."
