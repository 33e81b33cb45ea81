"""Decides which old file each new file is to be compared with, following renames."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from wheelgate.diff.build_ids import build_ids_of
from wheelgate.diff.reading import entry_of, is_binary, lines_in, prefetch_texts
from wheelgate.globs import matches
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents

# A compiled file's name may carry a hash, an interpreter's tag and a version, which change with the build.
_LIBRARY = re.compile(r"(?:-[0-9a-f]{8,32})*(?:\.[\w-]+)*\.(?:so|pyd|dll|dylib)(?:\.\d+)*\Z")
_MIN_SIMILARITY = 0.5
_SAMPLED_LINES = 200
# A line that more files than this have in common, such as a licence's, tells nothing about a rename.
_MAX_FILES_PER_LINE = 8


class PathPair(NamedTuple):
    """Installed paths. An added file has no `old`, and a removed one no `new`."""

    old: str | None
    new: str | None

    @property
    def path(self) -> str:
        return self.new or self.old or ""


def pairs_of(comparison: Comparison, globs: Sequence[str] = (), *, moved: bool = False) -> list[PathPair]:
    """Every difference, by path. With `moved`, also the files of which only the name in the archive changed."""
    old, new = comparison.old, comparison.new
    prefetch_texts(old, comparison.removed)
    pairs = [PathPair(path, path) for path in comparison.changed]
    for path in comparison.unchanged:
        before, after = entry_of(old, path), entry_of(new, path)
        if before.executable != after.executable or (moved and before.name != after.name):
            pairs.append(PathPair(path, path))
    removed, added = comparison.removed, comparison.added
    for find in (_identical, _renamed_by_build, _similar):
        renames = list(find(comparison, removed, added)) if removed and added else []
        taken = {path for rename in renames for path in rename}
        removed, added = ([path for path in side if path not in taken] for side in (removed, added))
        pairs += renames
    pairs += [PathPair(path, None) for path in removed] + [PathPair(None, path) for path in added]
    chosen = [pair for pair in pairs if not globs or _is_chosen(comparison, pair, globs)]
    prefetch_texts(
        old, (pair.path for pair in chosen if pair.old == pair.new and not is_binary(new, pair.path))
    )
    return sorted(chosen, key=lambda pair: pair.path)


def are_identical(comparison: Comparison, pair: PathPair) -> bool:
    """The baseline's file is read only if the sizes and checksums are equal."""
    old, new = comparison.old, comparison.new
    if not (pair.old and pair.new) or _checksum(old, pair.old) != _checksum(new, pair.new):
        return False
    return old.digest(pair.old) == new.digest(pair.new)


def _checksum(contents: Contents, path: str) -> Hashable:
    return contents.size(path), contents.wheel.members[path].CRC


def _is_chosen(comparison: Comparison, pair: PathPair, globs: Sequence[str]) -> bool:
    """A glob may give either path of either side, a folder above it, or with no slash the file's name."""
    sides = ((comparison.old, pair.old), (comparison.new, pair.new))
    names = {name for side, path in sides if path for name in (path, entry_of(side, path).name)}
    names |= {name.rpartition("/")[2] for name in names}
    return any(
        matches(name, glob) or name.startswith(glob.rstrip("/") + "/")
        for glob in (each.removeprefix("./") for each in globs)
        for name in names
    )


def _group_by(
    comparison: Comparison,
    removed: Iterable[str],
    added: Iterable[str],
    key: Callable[[Contents, str], Hashable],
) -> list[tuple[list[str], list[str]]]:
    """The removed and the added paths for each key that both sides have. A key of None matches nothing."""
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for path in removed:
        groups[key(comparison.old, path)][0].append(path)
    for path in added:
        groups[key(comparison.new, path)][1].append(path)
    return [group for shared, group in groups.items() if shared is not None and all(group)]


def _identical(comparison: Comparison, removed: list[str], added: list[str]) -> Iterator[PathPair]:
    # All empty files are alike, so none is the rename of another.
    for likely in _group_by(comparison, removed, filter(comparison.new.size, added), _checksum):
        for copies in _group_by(comparison, *likely, Contents.digest):
            # Sorted from the end, so that copies keep their own names when their folder moves.
            yield from map(
                PathPair, *(sorted(side, key=lambda path: path.split("/")[::-1]) for side in copies)
            )


def _renamed_by_build(comparison: Comparison, removed: list[str], added: list[str]) -> Iterator[PathPair]:
    def stable_name(_contents: Contents, path: str) -> str | None:
        if name := build_ids_of(comparison).stable_name(path):
            return name
        folder, _, name = path.rpartition("/")
        library = _LIBRARY.search(name[-200:])
        return f"{folder}/{name.removesuffix(library[0])}" if library else None

    for before, after in _group_by(comparison, removed, added, stable_name):
        yield from map(
            PathPair, sorted(before, key=comparison.old.size), sorted(after, key=comparison.new.size)
        )


def _similar(comparison: Comparison, removed: list[str], added: list[str]) -> Iterator[PathPair]:
    """Files that share half of their distinct lines. An index by line avoids comparing each with each."""
    files_by_line: dict[int, list[str]] = defaultdict(list)
    samples = {path: _sample(comparison.old, path) for path in removed}
    for path, sample in samples.items():
        for line in sample:
            files_by_line[line].append(path)
    scored = []
    for path in added:
        sample = _sample(comparison.new, path)
        distinctive = (
            each for line in sample if len(each := files_by_line.get(line, [])) <= _MAX_FILES_PER_LINE
        )
        for source, _ in Counter(file for each in distinctive for file in each).most_common(3):
            score = len(set(sample).intersection(samples[source])) / max(len(sample), len(samples[source]))
            if score >= _MIN_SIMILARITY:
                scored.append((-score, source.rpartition("/")[2] != path.rpartition("/")[2], source, path))
    taken: set[str] = set()
    for *_, source, path in sorted(scored):
        if taken.isdisjoint((source, path)):
            taken.update((source, path))
            yield PathPair(source, path)


def _sample(contents: Contents, path: str) -> list[int]:
    """The lowest checksums of its lines: the same lines are picked from every file that has them."""
    lines = None if is_binary(contents, path) else lines_in(contents, path)
    distinct = set(map(str.strip, lines or ())) - {""}
    return sorted(zlib.crc32(line.encode("utf-8", "surrogateescape")) for line in distinct)[:_SAMPLED_LINES]
