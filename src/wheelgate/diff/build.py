"""Builds the readable diff of a comparison, while its wheels are open."""

from collections.abc import Sequence

from msgspec.structs import replace

from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.compare import Comparison
from wheelgate.diff.build_ids import BuildIds, ids_in, without_ids
from wheelgate.diff.folders import folder_sizes
from wheelgate.diff.hunks import hunks_between, lines_of
from wheelgate.diff.kinds import kind_of
from wheelgate.diff.long_lines import fold_long_lines, is_minified
from wheelgate.diff.model import KINDS, FileDiff, Noise, WheelDiff
from wheelgate.diff.pairing import Pair, are_identical, pairs_of
from wheelgate.diff.reading import entry_of, is_binary, side_of, text_of
from wheelgate.diff.reordering import in_new_order
from wheelgate.wheel.archive import METADATA, RECORD
from wheelgate.wheel.record import record_of

# Once the hunks hold this many characters, further files are listed without theirs.
MAX_DIFF_CHARACTERS = 100_000_000


def diff_of(comparison: Comparison, globs: Sequence[str] = (), *, fold: bool = True) -> WheelDiff:
    """With `globs`, only the files that match one of them. Without `fold`, nothing counts as noise."""
    reader = _Reader(comparison, fold)
    # The budget goes to the kinds that come first.
    pairs = sorted(pairs_of(comparison, globs), key=lambda pair: KINDS.index(reader.unread(pair).kind))
    files = [reader.read(pair) for pair in pairs]
    touched = sum(file.change == "changed" and file.path in comparison.unchanged for file in files)
    return WheelDiff(
        old=side_of(comparison.old),
        new=side_of(comparison.new),
        files=tuple(
            sorted(files, key=lambda file: (KINDS.index(file.kind), file.path != METADATA, file.path))
        ),
        unchanged=len(comparison.unchanged) - touched,
        folders=folder_sizes(comparison),
        globs=tuple(globs),
    )


class _Reader:
    def __init__(self, comparison: Comparison, fold: bool) -> None:
        self._fold = fold
        self._comparison = comparison
        self._old, self._new = comparison.old, comparison.new
        self._migrations = {*migration_paths(self._old), *migration_paths(self._new)}
        self._ids = BuildIds(comparison.removed, comparison.added)
        self._budget = MAX_DIFF_CHARACTERS

    def unread(self, pair: Pair) -> FileDiff:
        """What the file's path alone tells."""
        return FileDiff(
            old=entry_of(self._old, pair.old) if pair.old else None,
            new=entry_of(self._new, pair.new) if pair.new else None,
            kind=kind_of(pair.path, [], self._migrations),
        )

    def read(self, pair: Pair) -> FileDiff:
        file = self.unread(pair)
        if (pair.new and is_binary(self._new, pair.new)) or (pair.old and is_binary(self._old, pair.old)):
            noise = _renaming_noise(pair) if self._fold and are_identical(self._comparison, pair) else None
            return replace(file, kind="generated" if noise else "binaries", omitted="binary", noise=noise)
        if self._budget <= 0:
            return replace(file, omitted="over-budget")
        new = text_of(self._new, pair.new)
        old = None if new is None else text_of(self._old, pair.old)
        if old is None or new is None:
            return replace(file, omitted="too-large")
        file = self._compared(file, lines_of(old), lines_of(new))
        self._budget -= sum(len(hunk.text) for hunk in file.hunks)
        return self._folded(file, pair, old, new) if self._fold else file

    def _compared(self, file: FileDiff, old: list[str], new: list[str]) -> FileDiff:
        reordered = 0
        if self._fold and file.path == METADATA:
            old, reordered = in_new_order(old, new)
        hunks = hunks_between(file.path, old, new)
        folds = [fold_long_lines(hunk, self._ids) if self._fold else (hunk, 0) for hunk in hunks]
        return replace(
            file,
            kind=kind_of(file.path, new or old, self._migrations),
            hunks=tuple(hunk for hunk, _ in folds),
            lines_added=sum(hunk.signs.count("+") for hunk, _ in folds),
            lines_removed=sum(hunk.signs.count("-") for hunk, _ in folds),
            long_lines=sum(long_lines for _, long_lines in folds),
            reordered_lines=reordered,
        )

    def _folded(self, file: FileDiff, pair: Pair, old: str, new: str) -> FileDiff:
        if file.path == RECORD:
            return replace(file, noise="record") if self._record_follows_the_files() else file
        if not (pair.old and pair.new) or file.kind in ("metadata", "migrations"):
            return file
        only_ids = self._ids.first_difference(old, new) is None
        if noise := _renaming_noise(pair):
            if only_ids or (is_minified(lines_of(old)) and is_minified(lines_of(new))):
                return replace(file, noise=noise, rebuilt=not only_ids)
        elif only_ids and file.hunks and file.change == "changed" and not file.path.endswith(".py"):
            return replace(file, kind="generated", noise="pages")
        return file

    def _record_follows_the_files(self) -> bool:
        """False if a row changed though its file did not, which the rest of the diff would not show."""
        old, new = record_of(self._old.wheel), record_of(self._new.wheel)
        if old is None or new is None:
            return False
        explained = {*self._comparison.added, *self._comparison.removed, *self._comparison.changed}
        return all(old.get(path) == new.get(path) for path in (old.keys() | new.keys()) - explained)


def _renaming_noise(pair: Pair) -> Noise | None:
    """The kind of noise, if the two paths differ by ids alone."""
    if not (pair.old and pair.new and pair.old != pair.new and ids_in(pair.new)):
        return None
    if without_ids(pair.old) != without_ids(pair.new):
        return None
    return "bundles" if pair.old.rpartition("/")[0] == pair.new.rpartition("/")[0] else "build-folders"
