"""What a file's syntax needs: of the whole file, or of the parts that a change touched."""

import re

from wheelgate.analysis.blocks import blocks_of, squeezed
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.source import Source, UnreadableError, parse
from wheelgate.analysis.syntax.forms import Form, newest_form
from wheelgate.analysis.tags import Python

_NOTHING_NEW = Form((2, 7), "")
_TELLTALES = {
    (3, 0): rb"->|nonlocal |\*, |metaclass=|yield from|async |print\(",
    (3, 6): rb"""\bf["']|\n *\w+: \w""",
    (3, 7): rb"import annotations",
    (3, 8): rb":=|,\s*/\s*[,)]|=\}",
    (3, 9): rb"with \(\r?\n",
    (3, 10): rb" case .{1,200}:",
    (3, 11): rb"except ?\*|\[\*",
    (3, 12): rb"\ntype \w|(?:def|class) \w+\[",
}


def whole_need(contents: Contents, path: str) -> Form | None:
    """None if the running interpreter cannot parse the file."""
    return contents.fact(path, _of_whole)


def changed_need(old: Contents, new: Contents, path: str) -> Form | None:
    """The same, for the statements and functions that the baseline's copy lacks. Its line means nothing."""
    known = old.fact(path, _piece_hashes) if path in old else None
    return new.fact(path, _of_changes, known) if known else whole_need(new, path)


def likely_too_new(contents: Contents, python: Python) -> list[str]:
    """The files whose bytes hint at one of the common forms that `python` lacks. Rarer ones are missed."""
    hints = [hint for since, hint in _TELLTALES.items() if since > python]
    return contents.containing(re.compile(b"|".join(hints)), contents.python_paths) if hints else []


def _of_whole(source: Source) -> Form:
    return newest_form(source.parse(), source.text) or _NOTHING_NEW


def _of_changes(source: Source, known: frozenset[int]) -> Form:
    fresh = (piece for piece in _pieces(source) if hash(piece) not in known)
    text = "".join(f"if 1:\n{piece}\n" if piece[:1] in " \t" else f"{piece}\n" for piece in fresh)
    try:
        return newest_form(parse(text), text) or _NOTHING_NEW
    except UnreadableError:
        return _of_whole(source)


def _piece_hashes(source: Source) -> frozenset[int]:
    return frozenset(map(hash, _pieces(source)))


def _pieces(source: Source) -> list[str]:
    """The outline's statements, without the blank lines that stand for bodies, and then the bodies."""
    statements = map(squeezed, blocks_of(source))
    return [piece for piece in (*statements, *(function.text for function in source.split[1])) if piece]
