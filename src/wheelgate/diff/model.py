"""A diff as plain data, which outlives the wheels that it was read from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

# Both in the order in which they are shown.
Kind = Literal["metadata", "migrations", "code", "data", "binaries", "generated"]
Noise = Literal["record", "reordered", "bundles", "build-folders", "pages", "long-lines"]
Change = Literal["added", "removed", "renamed", "changed"]
# Why a file's lines were not compared.
Omission = Literal["binary", "secret", "too-large", "over-budget"]

KINDS: tuple[Kind, ...] = get_args(Kind)


class Line(NamedTuple):
    """`sign` is a space, `-` or `+`. A number is 0 on the side that lacks the line."""

    sign: str
    old_number: int
    new_number: int
    text: str


class Hunk(Struct, frozen=True):
    """Line `n` has the sign `signs[n]`. `text` is all the lines, joined by newlines, to keep memory low.

    Starts count from 1. Bytes that are not UTF-8 are held as lone surrogates.
    """

    old_start: int
    new_start: int
    scope: str
    signs: str
    text: str
    # The lines, by index, that end their file without a newline.
    unterminated: tuple[int, ...] = ()
    # How many of the lines are only excerpts.
    long_lines: int = 0

    @property
    def header(self) -> str:
        old = _range(self.old_start, len(self.signs) - self.signs.count("+"))
        new = _range(self.new_start, len(self.signs) - self.signs.count("-"))
        return f"@@ -{old} +{new} @@"

    def lines(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for sign, text in zip(self.signs, self.text.split("\n"), strict=True):
            yield Line(sign, old * (sign != "+"), new * (sign != "-"), text)
            old += sign != "+"
            new += sign != "-"


def _range(start: int, length: int) -> str:
    return str(start) if length == 1 else f"{start if length else start - 1},{length}"


class Entry(Struct, frozen=True):
    """One side of a changed file. `path` is as installed, and `name` as in the archive."""

    path: str
    name: str
    size: int
    executable: bool = False


class FileDiff(Struct, frozen=True, kw_only=True):
    """A file that differs. With `noise` it is folded whole, and `rebuilt` says that more than ids changed."""

    old: Entry | None
    new: Entry | None
    kind: Kind
    hunks: tuple[Hunk, ...] = ()
    omitted: Omission | None = None
    noise: Noise | None = None
    rebuilt: bool = False
    reordered_lines: int = 0

    @property
    def lines_added(self) -> int:
        return sum(hunk.signs.count("+") for hunk in self.hunks)

    @property
    def lines_removed(self) -> int:
        return sum(hunk.signs.count("-") for hunk in self.hunks)

    @property
    def long_lines(self) -> int:
        return sum(hunk.long_lines for hunk in self.hunks)

    @property
    def path(self) -> str:
        entry = self.new or self.old
        assert entry is not None
        return entry.path

    @property
    def change(self) -> Change:
        if self.old and self.new:
            return "changed" if self.old.path == self.new.path else "renamed"
        return "added" if self.new else "removed"


class Side(Struct, frozen=True):
    """One of the two wheels."""

    name: str
    version: str
    filename: str
    size: int


class FolderSize(Struct, frozen=True):
    """Unpacked bytes. Folders do not overlap: one that is listed beside its subfolders holds the rest."""

    folder: str
    old: int
    new: int


class WheelDiff(Struct, frozen=True, kw_only=True):
    """`files` are in the order of their kinds. `globs` are those that narrowed them, if any did."""

    old: Side
    new: Side
    files: tuple[FileDiff, ...]
    unchanged: int
    folders: tuple[FolderSize, ...]
    globs: tuple[str, ...] = ()
