"""A diff with nothing folded: a patch that `git apply` takes from one unzipped wheel to the other."""

from collections.abc import Iterator, Sequence

from wheelgate.diff.hunks import hunks_between
from wheelgate.diff.model import Entry, Hunk
from wheelgate.diff.pairing import PathPair, are_identical, pairs_of
from wheelgate.diff.reading import entry_of, is_binary, lines_in, side_of
from wheelgate.report.diff_phrases import NO_NEWLINE, size_change, title, visible
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\t"): "\\t", ord("\n"): "\\n"}


def render_patch(comparison: Comparison, globs: Sequence[str] = ()) -> Iterator[bytes]:
    """In pieces, read from the wheels as they are asked for."""
    yield _comment(title(side_of(comparison.old), side_of(comparison.new)))
    for pair in pairs_of(comparison, globs, moved=True):
        yield from _patch_of(comparison, pair)


def _patch_of(comparison: Comparison, pair: PathPair) -> Iterator[bytes]:
    old = entry_of(comparison.old, pair.old) if pair.old else None
    new = entry_of(comparison.new, pair.new) if pair.new else None
    if are_identical(comparison, pair):
        yield _header(old, new, has_hunks=False)
    elif is_binary(comparison.new if new else comparison.old, pair.path):
        # git refuses a whole patch that has its own "Binary files differ" in it, but skips a comment.
        names = [_quoted(prefix, entry) for prefix, entry in (("a/", old), ("b/", new))]
        sizes = size_change(old.size if old else 0, new.size if new else 0)
        yield _comment(f"Binary files {names[0]} and {names[1]} differ: {sizes}")
        if old and new and not is_binary(comparison.old, old.path):
            yield from _patch_of(comparison, PathPair(old.path, None))
    else:
        yield _header(old, new, has_hunks=any(entry and entry.size for entry in (old, new)))
        before, after = lines_in(comparison.old, pair.old), lines_in(comparison.new, pair.new)
        if before is None or after is None:
            yield from _replaced_whole(comparison, pair)
        else:
            yield from map(_hunk, hunks_between(pair.path, before, after))


def _comment(text: str) -> bytes:
    return f"# {visible(text)}\n".encode()


def _header(old: Entry | None, new: Entry | None, *, has_hunks: bool) -> bytes:
    lines = [f"diff --git {_quoted('a/', old or new)} {_quoted('b/', new or old)}"]
    if old and new:
        if old.executable != new.executable:
            lines += [f"old mode {_mode(old)}", f"new mode {_mode(new)}"]
        if old.name != new.name:
            lines += [f"rename from {_quoted('', old)}", f"rename to {_quoted('', new)}"]
    elif entry := old or new:
        lines.append(f"{'new' if new else 'deleted'} file mode {_mode(entry)}")
    if has_hunks:
        # As git does, end a name that has spaces with a tab.
        names = f"--- {_quoted('a/', old)}", f"+++ {_quoted('b/', new)}"
        lines += [line + "\t" * (line.count(" ") > 1) for line in names]
    return "\n".join([*lines, ""]).encode()


def _mode(entry: Entry) -> str:
    return "100755" if entry.executable else "100644"


def _quoted(prefix: str, entry: Entry | None) -> str:
    if entry is None:
        return "/dev/null"
    name = prefix + entry.name
    escaped = "".join(
        _ESCAPES.get(byte) or (chr(byte) if 0x20 <= byte < 0x7F else f"\\{byte:03o}")
        for byte in name.encode("utf-8", "surrogateescape")
    )
    return name if escaped == name and entry.name == entry.name.strip() else f'"{escaped}"'


def _hunk(hunk: Hunk) -> bytes:
    lines = [sign + text for sign, text in zip(hunk.signs, hunk.text.split("\n"), strict=True)]
    for index in hunk.unterminated:
        lines[index] += f"\n{NO_NEWLINE}"
    header = f"{hunk.header} {visible(hunk.scope)}".rstrip()
    return "\n".join([header, *lines, ""]).encode("utf-8", "surrogateescape")


def _replaced_whole(comparison: Comparison, pair: PathPair) -> Iterator[bytes]:
    """One hunk that removes every line and adds every line, streamed, for a file too large to compare."""
    sides = (comparison.old, pair.old), (comparison.new, pair.new)
    old, new = (_line_count(contents, path) if path else 0 for contents, path in sides)
    yield f"@@ -{min(old, 1)},{old} +{min(new, 1)},{new} @@\n".encode()
    for sign, (contents, path) in zip((b"-", b"+"), sides, strict=True):
        at_line_start = True
        for chunk in contents.wheel.chunks(path) if path else ():
            yield sign * at_line_start + chunk[:-1].replace(b"\n", b"\n" + sign) + chunk[-1:]
            at_line_start = chunk.endswith(b"\n")
        if not at_line_start:
            yield f"\n{NO_NEWLINE}\n".encode()


def _line_count(contents: Contents, path: str) -> int:
    lines, chunk = 0, b"\n"
    for chunk in contents.wheel.chunks(path):
        lines += chunk.count(b"\n")
    return lines + (not chunk.endswith(b"\n"))
