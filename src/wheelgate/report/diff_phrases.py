"""Wording that the text and HTML forms of a diff share. It holds untrusted text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from wheelgate.diff.long_lines import MAX_LINE
from wheelgate.diff.model import KINDS, Change, FileDiff, Hunk, Kind, Line, Noise, Side, WheelDiff
from wheelgate.diff.reading import MAX_LINES
from wheelgate.plaintext import byte_size, count, printable
from wheelgate.wheel.contents import MAX_SOURCE_BYTES

KIND_TITLES: dict[Kind, str] = {**{kind: kind for kind in KINDS}, "metadata": "requirements and metadata"}
NO_NEWLINE = "\\ No newline at end of file"

_NOISE_NOUNS: dict[Noise, tuple[str, str]] = {
    "bundles": ("hash-renamed bundle", "hash-renamed bundles"),
    "build-folders": ("file in a renamed build-id folder", "files in renamed build-id folders"),
    "pages": ("page that differs only by build ids", "pages that differ only by build ids"),
}
_UNDECODED = re.compile("[\udc80-\udcff]")


class KindSummary(NamedTuple):
    """The files of one kind that are not folded."""

    kind: Kind
    files: list[FileDiff]

    @property
    def title(self) -> str:
        return KIND_TITLES[self.kind]

    @property
    def counts(self) -> dict[Change, str]:
        counts = Counter(file.change for file in self.files)
        return {change: f"{counts[change]:,} {change}" for change in get_args(Change) if counts[change]}

    @property
    def changes(self) -> str:
        return ", ".join(self.counts.values())


def title(old: Side, new: Side) -> str:
    return (
        f"{old.name} {old.version} → {new.version if new.name == old.name else f'{new.name} {new.version}'}"
    )


def totals(diff: WheelDiff) -> str:
    differ = count(len(diff.files), "file differs", "files differ") if diff.files else "No file differs"
    if diff.globs:
        return f"{differ} under {', '.join(diff.globs)}"
    return f"{differ}, {diff.unchanged:,} unchanged; wheel {size_change(diff.old.size, diff.new.size)}"


def by_kind(diff: WheelDiff) -> list[KindSummary]:
    shown = [file for file in diff.files if not file.noise]
    summaries = [KindSummary(kind, [file for file in shown if file.kind == kind]) for kind in KINDS]
    return [summary for summary in summaries if summary.files]


def line_counts(files: Sequence[FileDiff]) -> tuple[int, int]:
    return sum(file.lines_added for file in files), sum(file.lines_removed for file in files)


def folds(diff: WheelDiff) -> Iterator[tuple[Noise, str]]:
    """Each kind of noise, with a line that counts it."""
    for file in diff.files:
        if file.noise == "record":
            yield "record", f"RECORD: {count(file.lines_added, 'line')} added, {file.lines_removed:,} removed"
    if moved := sum(file.reordered_lines for file in diff.files):
        yield "reordered", f"{count(moved, 'reordered requirement line')} in METADATA"
    for noise, nouns in _NOISE_NOUNS.items():
        if files := [file for file in diff.files if file.noise == noise]:
            rebuilt = sum(file.rebuilt for file in files)
            yield (
                noise,
                count(len(files), *nouns) + (f", {rebuilt:,} with changed contents" if rebuilt else ""),
            )
    if long := [file.long_lines for file in diff.files if file.long_lines and not file.noise]:
        lines = count(sum(long), "minified or generated line")
        yield "long-lines", f"{lines} of over {MAX_LINE} characters in {count(len(long), 'file')}, cut short"


def label(file: FileDiff) -> str:
    """The name in the archive. A versioned folder pairs as `{old.dist-info → new.dist-info}/METADATA`."""
    names = list(dict.fromkeys(entry.name for entry in (file.old, file.new) if entry))
    (old_top, _, old_rest), (new_top, _, new_rest) = names[0].partition("/"), names[-1].partition("/")
    if file.change == "changed" and old_top != new_top and old_rest == new_rest:
        return f"{{{old_top} → {new_top}}}/{new_rest}"
    return " → ".join(names)


def remarks(file: FileDiff) -> list[str]:
    """What there is to say about a file beside its hunks."""
    sizes = [entry.size for entry in (file.old, file.new) if entry]
    size = size_change(*sizes) if len(sizes) == 2 else byte_size(sizes[0])
    said = []
    if file.noise:
        said.append("folded, contents changed" if file.rebuilt else "folded")
    if file.omitted == "binary":
        said.append(f"binary, {size}")
    elif file.omitted == "secret":
        said.append(f"may hold a secret, so only --raw shows it, {size}")
    elif file.omitted == "too-large":
        said.append(f"not compared: over {byte_size(MAX_SOURCE_BYTES)} or {MAX_LINES:,} lines, {size}")
    elif file.omitted:
        said.append(f"not compared: the diff is full, so ask for it with --path, {size}")
    elif file.reordered_lines:
        said.append(f"{count(file.reordered_lines, 'reordered line')} folded")
    elif file.long_lines:
        said.append(size if file.noise else f"{count(file.long_lines, 'long line')} cut short, {size}")
    elif not file.hunks:
        said.append("same contents" if len(sizes) == 2 else "empty")
    if file.old and file.new and file.old.executable != file.new.executable:
        said.append("now executable" if file.new.executable else "no longer executable")
    return said


def size_change(old: int, new: int) -> str:
    if old == new:
        return f"{byte_size(new)}, same size"
    return f"{byte_size(old)} → {byte_size(new)} ({growth(old, new)})"


def growth(old: int, new: int) -> str:
    return f"{'+' if new > old else ''}{byte_size(new - old)}"


def visible(text: str) -> str:
    """With escapes in place of control characters, and of bytes that are not UTF-8."""
    return printable(_UNDECODED.sub(lambda byte: f"\\x{ord(byte[0]) - 0xDC00:02x}", text))


def visible_lines(hunk: Hunk) -> Iterator[Line]:
    """A carriage return at the end of a line is shown only where some lines have one and others do not."""
    lines = list(hunk.lines())
    uniform = all(line.text.endswith("\r") or index in hunk.unterminated for index, line in enumerate(lines))
    for sign, old_number, new_number, text in lines:
        if not text.isprintable():
            text = visible(text.removesuffix("\r") if uniform else text)
        yield Line(sign, old_number, new_number, text)
