"""Arranges diffs for the HTML page: which hunks fit in it, their rows, and where a finding points."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from wheelgate.diff.long_lines import replacements
from wheelgate.diff.matching import shared_length
from wheelgate.diff.model import FileDiff, Hunk, Line, WheelDiff
from wheelgate.model import Finding
from wheelgate.report.diff_phrases import visible_lines

# What a browser opens quickly. Files that do not fit are listed without their hunks, or only counted.
MAX_ROWS = 30_000
MAX_FILE_ROWS = 5_000
MAX_FILES = 3_000

# Past this many rows, the browser lays a file out only as it nears the screen.
_EAGER_ROWS = 1_000
# Each takes a search through the file's lines. Further findings link to the file.
_MAX_LINE_LINKS = 100
_CHARACTERS_PER_ROW = 100
_ROW_CLASSES = {" ": "same", "-": "del", "+": "add"}
_WORD = re.compile(r"\w+|\W")


class Row(NamedTuple):
    """A line, split around the part of it that changed."""

    kind: str
    old_number: int
    new_number: int
    before: str
    changed: str
    after: str
    unterminated: bool
    anchor: str


@dataclass
class FileView:
    """A file on the page. Its hunks are `shown` there, or under the anchor `same_as`, or left out."""

    file: FileDiff
    anchor: str
    shown: bool = False
    deferred: bool = False
    same_as: "FileView | None" = None
    # The anchor of each finding about it, with the finding.
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    _targets: set[tuple[int, int]] = field(default_factory=set)

    @property
    def lacks_room(self) -> bool:
        return bool(self.file.hunks) and not (self.shown or self.same_as)

    @property
    def tags(self) -> list[str]:
        """What the page's filter finds it by, as `is:TAG`."""
        file = self.file
        tags = ["folded", file.noise] if file.noise else [file.kind]
        optional = {
            "no-room": self.lacks_room,
            "reordered": file.reordered_lines,
            "long-lines": file.long_lines and not file.noise,
        }
        return [file.change, *tags, *(tag for tag, holds in optional.items() if holds)]

    def link(self, finding: Finding) -> str:
        """The anchor of the line that the finding is about, or failing that of the file."""
        if self.same_as:
            return self.same_as.link(finding)
        searched = self.shown and len(self.findings) <= _MAX_LINE_LINKS
        if not searched or not (target := _line_for(finding, self.file)):
            return self.anchor
        self._targets.add(target)
        return self._row_anchor(target)

    def runs(self, hunk: Hunk) -> Iterator[list[Row]]:
        """The hunk's rows, in runs of unchanged and of changed lines, which sit side by side as a whole."""
        lines = list(visible_lines(hunk))
        parts = [(line.text, "", "") for line in lines]
        for old, new in replacements(hunk.signs):
            parts[old], parts[new] = _split_at_change(lines[old].text, lines[new].text)
        rows = (
            Row(
                _ROW_CLASSES[sign],
                old,
                new,
                *parts[index],
                index in hunk.unterminated,
                self._row_anchor((old, new)) if (old, new) in self._targets else "",
            )
            for index, (sign, old, new, _) in enumerate(lines)
        )
        return (list(run) for _, run in groupby(rows, key=lambda row: row.kind == "same"))

    def _row_anchor(self, numbers: tuple[int, int]) -> str:
        return f"{self.anchor}-{numbers[0]}-{numbers[1]}"


@dataclass
class DiffView:
    """One diff on the page, with the files that are listed by path."""

    diff: WheelDiff
    anchor: str
    files: dict[str, FileView] = field(default_factory=dict)

    @property
    def is_full(self) -> bool:
        return any(view.lacks_room for view in self.files.values())

    def tagged(self, *tags: str) -> list[FileView]:
        return [view for view in self.files.values() if set(tags).issubset(view.tags)]

    def file_at(self, path: str) -> FileView | None:
        """The file with that path on either side, or else the first one in the folder with that path."""
        return self.files.get(path) or self._by_place.get(path.rstrip("/"))

    @cached_property
    def _by_place(self) -> dict[str, FileView]:
        places: dict[str, FileView] = {}
        for view in self.files.values():
            for entry in filter(None, (view.file.old, view.file.new)):
                place = entry.path
                while place and place not in places:
                    places[place] = view
                    place = place.rpartition("/")[0]
        return places


def views_of(diffs: Sequence[WheelDiff], wanted: Collection[str] = ()) -> list[DiffView]:
    """Space on the page goes first to the `wanted` paths, then by kind, and last to what is folded."""
    views = [DiffView(diff, f"diff-{number}") for number, diff in enumerate(diffs, 1)]
    every = [
        (view, FileView(file, f"{view.anchor}-file-{number}"))
        for view in views
        for number, file in enumerate(view.diff.files, 1)
    ]
    listed = sorted(every, key=lambda each: (each[1].file.path not in wanted, bool(each[1].file.noise)))
    room = MAX_ROWS
    first_shown: dict[tuple[str, tuple[Hunk, ...]], FileView] = {}
    for _, view in listed[:MAX_FILES]:
        file = view.file
        rows = sum(len(hunk.signs) + len(hunk.text) // _CHARACTERS_PER_ROW for hunk in file.hunks)
        if original := first_shown.get((file.path, file.hunks)):
            view.same_as = original
        elif file.hunks and rows <= min(room, MAX_FILE_ROWS):
            room -= rows
            view.shown, view.deferred = True, MAX_ROWS - room > _EAGER_ROWS
            first_shown[file.path, file.hunks] = view
    left_out = {view.anchor for _, view in listed[MAX_FILES:]}
    for diff_view, view in every:
        if view.anchor not in left_out:
            diff_view.files[view.file.path] = view
    return views


def _line_for(finding: Finding, file: FileDiff) -> tuple[int, int] | None:
    """The old and new number of the line that a finding is about, or of the nearest that changed."""
    lines = [line for hunk in file.hunks for line in hunk.lines()]
    changed = [line for line in lines if line.sign != " "]
    if deleted := [
        line for line in lines if finding.baseline_line and line.old_number == finding.baseline_line
    ]:
        best = deleted
    elif number := finding.line:
        exact = [line for line in lines if number == (line.new_number if file.new else line.old_number)]
        best = exact or sorted(changed, key=lambda line: abs((line.new_number or line.old_number) - number))
    elif finding.subject != finding.path and file.old and file.new:
        best = _lines_naming(finding.subject, changed)
    else:
        return None
    return (best[0].old_number, best[0].new_number) if best else None


def _lines_naming(subject: str, lines: list[Line]) -> list[Line]:
    """The lines that define the subject or, if none does, those that mention it."""
    # A requirement's subject is its normalised name.
    name = "[-_.]".join(map(re.escape, re.split("[-_]", subject.rpartition(".")[2])))
    definition = re.compile(rf"\s*(?:(?:async )?def |class |[\w-]+: )?{name}(?![\w.-])", re.IGNORECASE)
    mention = re.compile(rf"(?<![\w-]){name}(?![\w-])", re.IGNORECASE)
    defining = [line for line in lines if definition.match(line.text)]
    return defining or [line for line in lines if mention.search(line.text)]


def _split_at_change(old: str, new: str) -> tuple[tuple[str, str, str], tuple[str, str, str]]:
    """Each line as what comes before the words that differ, those words, and what follows them."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    head = shared_length(old_words, new_words)
    tail = shared_length(old_words[head:][::-1], new_words[head:][::-1])
    before, after = "".join(old_words[:head]), "".join(old_words[len(old_words) - tail :])
    if 3 * len((before + after).strip()) < max(len(old.strip()), len(new.strip())):
        return (old, "", ""), (new, "", "")  # Too little in common for a highlight to help.
    return (
        (before, old[len(before) : len(old) - len(after)], after),
        (before, new[len(before) : len(new) - len(after)], after),
    )
