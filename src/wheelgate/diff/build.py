"""Builds the readable diff of a comparison, while its wheels are open."""

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from wheelgate.diff.build_ids import build_ids_of
from wheelgate.diff.folders import folder_sizes
from wheelgate.diff.hunks import hunks_between
from wheelgate.diff.kinds import kind_of
from wheelgate.diff.long_lines import is_minified
from wheelgate.diff.model import KINDS, FileDiff, Hunk, Noise, WheelDiff
from wheelgate.diff.pairing import PathPair, are_identical, pairs_of
from wheelgate.diff.reading import entry_of, is_binary, lines_in, side_of
from wheelgate.diff.reordering import in_new_order
from wheelgate.diff.secrets import is_secret, without_credentials
from wheelgate.redaction import masker
from wheelgate.roles.migrations import migration_paths
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.archive import METADATA, RECORD
from wheelgate.wheel.record import record_of

# Once the hunks hold this much, further files are listed without theirs. A line counts as at least _MIN_LINE_COST.
MAX_DIFF_CHARACTERS = 60_000_000
_MIN_LINE_COST = 30


def diff_of(comparison: Comparison, globs: Sequence[str] = (), *, fold: bool = True) -> WheelDiff:
    """With `globs`, only the files that match one of them. Without `fold`, nothing counts as noise."""
    differ = _FileDiffer(comparison, fold)
    # The budget goes to the kinds that come first.
    pairs = sorted(
        pairs_of(comparison, globs), key=lambda pair: KINDS.index(differ.without_contents(pair).kind)
    )
    files = [differ.read(pair) for pair in pairs]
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


class _FileDiffer:
    def __init__(self, comparison: Comparison, fold: bool) -> None:
        self._fold = fold
        self._comparison = comparison
        self._old, self._new = comparison.old, comparison.new
        self._migrations = {*migration_paths(self._old), *migration_paths(self._new)}
        self._ids = build_ids_of(comparison)
        self._mask = masker()
        self._budget = MAX_DIFF_CHARACTERS

    def without_contents(self, pair: PathPair) -> FileDiff:
        """The file's entry, from its path alone."""
        return FileDiff(
            old=entry_of(self._old, pair.old) if pair.old else None,
            new=entry_of(self._new, pair.new) if pair.new else None,
            kind=kind_of(pair.path, [], self._migrations),
        )

    def read(self, pair: PathPair) -> FileDiff:
        file = self.without_contents(pair)
        if (pair.new and is_binary(self._new, pair.new)) or (pair.old and is_binary(self._old, pair.old)):
            noise = self._renaming_noise(pair) if are_identical(self._comparison, pair) else None
            return replace(file, kind="generated" if noise else "binaries", omitted="binary", noise=noise)
        if self._budget <= 0:
            return replace(file, omitted="over-budget")
        if (new := lines_in(self._new, pair.new)) is None or (old := lines_in(self._old, pair.old)) is None:
            return replace(file, omitted="too-large")
        if self._fold and is_secret(pair, old + new):
            return replace(file, omitted="secret")
        reordered = 0
        if self._fold:
            old, new = without_credentials(pair.path, old, new, self._mask)
        if self._fold and pair.path == METADATA:
            old, reordered = in_new_order(old, new)
        hunks = self._hunks(pair, old, new)
        self._budget -= sum(max(len(hunk.text), _MIN_LINE_COST * len(hunk.signs)) for hunk in hunks)
        kind = kind_of(pair.path, new or old, self._migrations)
        file = replace(file, kind=kind, hunks=hunks, reordered_lines=reordered)
        return self._folded(file, pair, old, new) if self._fold and pair.old and pair.new else file

    def _hunks(self, pair: PathPair, old: list[str], new: list[str]) -> tuple[Hunk, ...]:
        """Cached, since platform wheels often make the same change."""
        # Every word of a migration matters, however long its lines.
        cut = self._fold and pair.path not in self._migrations
        digests = (pair.old and self._old.digest(pair.old), pair.new and self._new.digest(pair.new))
        key, known = (hunks_between, pair.path, *digests, self._fold, cut), self._new.cache.facts
        if key not in known:
            known[key] = tuple(hunks_between(pair.path, old, new, self._ids if cut else None))
        return cast("tuple[Hunk, ...]", known[key])

    def _folded(self, file: FileDiff, pair: PathPair, old: list[str], new: list[str]) -> FileDiff:
        if pair.path == RECORD:
            return replace(file, noise="record") if self._record_matches_changes() else file
        if file.kind in ("metadata", "migrations") or pair.path.endswith(".py"):
            return file
        only_ids = len(old) == len(new) and not any(map(self._ids.first_difference, old, new))
        if noise := self._renaming_noise(pair):
            if only_ids or all(_is_bundled(pair.path, side) for side in (old, new)):
                return replace(file, noise=noise, rebuilt=not only_ids)
        elif only_ids and file.hunks and file.change == "changed":
            return replace(file, kind="generated", noise="pages")
        return file

    def _renaming_noise(self, pair: PathPair) -> Noise | None:
        """The kind of noise, if the two paths differ by ids alone."""
        old, new = pair.old or "", pair.new or ""
        name = self._ids.stable_name(old)
        if not self._fold or name is None or name != self._ids.stable_name(new):
            return None
        return "bundles" if old.rpartition("/")[0] == new.rpartition("/")[0] else "build-folders"

    def _record_matches_changes(self) -> bool:
        """False if a row changed though its file did not, which the rest of the diff would not show."""
        old, new = record_of(self._old.wheel), record_of(self._new.wheel)
        if old is None or new is None:
            return False
        explained = set(self._comparison.touched)
        return all(old.get(path) == new.get(path) for path in (old.keys() | new.keys()) - explained)


def _is_bundled(path: str, lines: list[str]) -> bool:
    """A small minified script or stylesheet is one short line, and perhaps one that names its source map."""
    code = [line for line in lines[:3] if "sourceMappingURL=" not in line]
    return is_minified(lines) or (len(code) <= 1 and path.endswith((".js", ".mjs", ".css")))
