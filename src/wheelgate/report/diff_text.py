"""A diff as text to read, on a terminal or in a log."""

from collections.abc import Iterable, Iterator, Sequence

from wheelgate.diff.model import FileDiff, Hunk, WheelDiff
from wheelgate.plaintext import log_line
from wheelgate.report import diff_phrases as phrases
from wheelgate.report.colour import painted


def render_diff_text(diff: WheelDiff, *, stat: bool = False, colour: bool = False) -> Iterator[str]:
    """The summary, then each file's hunks or, with `stat`, one line for it. In pieces, to keep memory low."""
    page = _TextDiff(colour)
    yield _joined(page.summary(diff, stat))
    if stat:
        yield _joined(page.stat(diff))
    else:
        yield from (_joined(page.file(file)) for file in diff.files if not file.noise)


def patch_on_screen(patch: Iterable[bytes], *, colour: bool) -> Iterator[str]:
    """A patch with its control characters spelled out, for a terminal."""
    for piece in patch:
        lines = map(phrases.visible, piece.decode("utf-8", "surrogateescape").split("\n"))
        yield "\n".join(painted(line, line[:1]) if colour else line for line in lines)


def _joined(lines: Iterator[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


class _TextDiff:
    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def summary(self, diff: WheelDiff, stat: bool) -> Iterator[str]:
        yield self._text(phrases.title(diff.old, diff.new), "bold")
        yield self._text(phrases.totals(diff), "dim")
        if kinds := phrases.by_kind(diff):
            yield ""
        titles = max((len(kind.title) for kind in kinds), default=0)
        changes = max((len(kind.changes) for kind in kinds), default=0)
        for kind in kinds:
            yield f"  {kind.title:{titles}}  {kind.changes:{changes}}  {self._counts(kind.files)}".rstrip()
        if folds := list(phrases.folds(diff)):
            yield ""
            yield "Folded" + self._text(
                f" ({'' if stat else '--stat lists the files; '}--raw folds nothing)", "dim"
            )
            yield from (f"  {fold}" for _, fold in folds)

    def stat(self, diff: WheelDiff) -> Iterator[str]:
        kind = None
        for file in diff.files:
            if file.kind != kind:
                kind = file.kind
                yield ""
                yield self._text(phrases.KIND_TITLES[kind], "bold")
            name = self._text(phrases.label(file), "dim" if file.noise else "")
            yield "  ".join(
                filter(None, [f"  {file.change:7}", name, self._counts([file]), self._remarks(file)])
            )

    def file(self, file: FileDiff) -> Iterator[str]:
        yield ""
        yield f"{self._text(f'{file.change} {phrases.label(file)}', 'bold')}  {self._remarks(file)}".rstrip()
        if file.hunks:
            yield self._text(f"--- a/{file.old.name}" if file.old else "--- /dev/null", "dim")
            yield self._text(f"+++ b/{file.new.name}" if file.new else "+++ /dev/null", "dim")
        for hunk in file.hunks:
            yield from self._hunk(hunk)

    def _hunk(self, hunk: Hunk) -> Iterator[str]:
        yield self._text(hunk.header, "@") + (self._text(f" {hunk.scope}") if hunk.scope else "")
        for index, line in enumerate(phrases.visible_lines(hunk)):
            text = log_line(line.sign + line.text)
            yield painted(text, line.sign) if self._colour else text
            if index in hunk.unterminated:
                yield self._text(phrases.NO_NEWLINE, "dim")

    def _counts(self, files: Sequence[FileDiff]) -> str:
        counts = zip("+-", phrases.line_counts(files), strict=True)
        return " ".join(self._text(f"{sign}{lines:,}", sign) for sign, lines in counts if lines)

    def _remarks(self, file: FileDiff) -> str:
        remarks = phrases.remarks(file)
        return self._text(f"[{'; '.join(remarks)}]", "dim") if remarks else ""

    def _text(self, text: str, style: str = "") -> str:
        line = log_line(phrases.visible(text))
        return painted(line, style) if self._colour else line
