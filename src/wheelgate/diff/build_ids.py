"""The hashes and build ids that bundlers put in paths, and texts that differ only by them."""

import re
from collections.abc import Sequence

from wheelgate.diff.matching import shared_length
from wheelgate.memo import once
from wheelgate.rules.comparison import Comparison

_ASSET = re.compile(
    r"\.(?:[cm]?js|css|map|wasm|html|json|svg|png|jpe?g|gif|ico|webp|avif|woff2?|[ot]tf|eot|LICENSE\.txt)"
    r"(?:\.gz|\.br)?\Z"
)
_HEX_IN_NAME = re.compile(r"(?<![^-._~])(?:[0-9a-f]{7,64}|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{6})(?=[-._])")
# Vite, Rollup and esbuild end the stem with eight characters of base64 or base32.
_SHORT_IN_NAME = re.compile(r"(?<=[-.])[\w-]{8}(?=(?:\.[a-z][a-z0-9]{1,4}){1,3}\Z)", re.ASCII)
_FOLDER = re.compile(r"[\w-]{12,64}", re.ASCII)
_HEX = re.compile(r"[0-9a-f-]*\d[0-9a-f-]*")
_DATE = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d[\d-]*")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{3,}+|v?\d++|[-_])+")
_WINDOW = 256


def ids_in(path: str) -> list[str]:
    """The parts of a web asset's path that look like generated hashes or ids."""
    *folders, name = path.split("/")
    if not _ASSET.search(name):
        return []
    in_name = _HEX_IN_NAME.findall(name) or filter(_looks_random, _SHORT_IN_NAME.findall(name))
    in_folders = [
        folder
        for folder in folders
        if _FOLDER.fullmatch(folder) and (_HEX.fullmatch(folder) or _looks_random(folder))
    ]
    if name in ("_buildManifest.js", "_ssgManifest.js"):
        in_folders = folders[-1:]  # Next.js lets a project choose its build id freely.
    return [each for each in (*in_folders, *in_name) if not _DATE.fullmatch(each)]


def _looks_random(text: str) -> bool:
    return not _WORDS.fullmatch(text) and any(each.isupper() or each.isdigit() for each in text)


def _masked(path: str, ids: list[str]) -> str:
    for each in ids:
        path = path.replace(each, "*")
    return path


class BuildIds:
    """The ids that left the wheel's paths, and those that arrived. No other hash is taken for an id."""

    def __init__(self, removed: Sequence[str], added: Sequence[str]) -> None:
        self._ids = {path: ids for path in (*removed, *added) if (ids := ids_in(path))}
        # A short hash can look like a word. It counts as one if the other side has a hash in its place.
        names = {self.stable_name(path) for path in self._ids}
        for path in (*removed, *added):
            if path not in self._ids and _masked(path, ids := _SHORT_IN_NAME.findall(path)) in names:
                self._ids[path] = ids
        self._old = {each for path in removed for each in self._ids.get(path, ())}
        self._new = {each for path in added for each in self._ids.get(path, ())}
        self._lengths = sorted({len(each) for each in self._old | self._new}, reverse=True)

    def stable_name(self, path: str) -> str | None:
        """The path with `*` for its ids, or None if it has none."""
        return _masked(path, self._ids[path]) if path in self._ids else None

    def first_difference(self, old: str, new: str) -> tuple[int, int] | None:
        """Where the texts first differ other than by a new id in place of an old one, if they do."""
        x = y = 0
        while x < len(old) or y < len(new):
            same = shared_length(old[x : x + _WINDOW], new[y : y + _WINDOW])
            x, y = x + same, y + same
            if not same:
                if not (beyond := self._past_ids(old, x, new, y)):
                    return x, y
                x, y = beyond
        return None

    def _past_ids(self, old: str, x: int, new: str, y: int) -> tuple[int, int] | None:
        # Two ids may start alike, so the difference can lie inside them.
        for back in range(min(x, y, max(self._lengths, default=0)) + 1):
            old_end = self._end_of_id(old, x - back, self._old)
            new_end = self._end_of_id(new, y - back, self._new)
            if old_end > x and new_end > y and old[x - back : x] == new[y - back : y]:
                return old_end, new_end
        return None

    def _end_of_id(self, text: str, start: int, ids: set[str]) -> int:
        ends = (start + length for length in self._lengths if start + length <= len(text))
        return next((end for end in ends if text[start:end] in ids), 0)


@once
def build_ids_of(comparison: Comparison) -> BuildIds:
    return BuildIds(comparison.removed, comparison.added)
