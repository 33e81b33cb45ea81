"""What a file's syntax needs: of the whole file, or of the parts that a change touched."""

import hashlib
import re

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.outline import FunctionText
from wheelgate.analysis.source import Source, UnreadableError, parse_function
from wheelgate.analysis.syntax.forms import Form, newest_form
from wheelgate.analysis.tags import Python

_NOTHING_NEW = Form((2, 7), "")
# Beyond this many, one parse of the file costs less than one for each function.
_MOST_FUNCTIONS = 50
_TELLTALES = {
    (3, 0): rb"->|nonlocal |\*, |metaclass=|yield from|async |print\(",
    (3, 6): rb"""\bf["']|\n *\w+: \w""",
    (3, 7): rb"import annotations",
    (3, 8): rb":=|,\s*/\s*[,)]|=\}",
    (3, 9): rb"with \(\r?\n",
    (3, 10): rb" case .*:",
    (3, 11): rb"except ?\*|\[\*",
    (3, 12): rb"\ntype \w|(?:def|class) \w+\[",
}


def whole_need(contents: Contents, path: str) -> Form | None:
    """None if the running interpreter cannot parse the file."""
    return contents.fact(path, _of_whole)


def changed_need(old: Contents, new: Contents, path: str) -> Form | None:
    """The same, leaving out the functions that the baseline's copy has letter for letter."""
    known = old.fact(path, _function_digests) if path in old else None
    return new.fact(path, _of_changes, known) if known else whole_need(new, path)


def likely_too_new(contents: Contents, python: Python) -> list[str]:
    """The files whose bytes hint at one of the common forms that `python` lacks. Rarer ones are missed."""
    hints = [hint for since, hint in _TELLTALES.items() if since > python]
    return contents.containing(re.compile(b"|".join(hints)), contents.python_paths) if hints else []


def _of_whole(source: Source) -> Form:
    return newest_form([source.parse()], source.text) or _NOTHING_NEW


def _of_changes(source: Source, known: frozenset[bytes]) -> Form:
    fresh = [function for function in source.functions.values() if _digest(function) not in known]
    if len(fresh) > _MOST_FUNCTIONS:
        return _of_whole(source)
    try:
        return newest_form([source.outline, *map(parse_function, fresh)], source.text) or _NOTHING_NEW
    except UnreadableError:
        return _of_whole(source)


def _function_digests(source: Source) -> frozenset[bytes]:
    return frozenset(map(_digest, source.split[1]))


def _digest(function: FunctionText) -> bytes:
    return hashlib.sha256(function.text.encode(errors="replace")).digest()
