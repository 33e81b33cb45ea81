"""Turns a file's bytes into text, and text into a syntax tree, within limits."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import decode_source
from itertools import islice
from typing import cast

from wheelgate.wheel.contents import UnreadableError

# A syntax tree can take a kilobyte for each token. Generated clients have 100,000 in each megabyte.
MAX_TOKENS = 1_500_000
MAX_LINES = 400_000

# Python 3.11 raises SystemError if another thread starts a tree while one is being built.
_ONE_TREE_AT_A_TIME = threading.Lock()
FILENAME = "<wheel>"
_OUR_WARNINGS = ("ignore", None, Warning, re.compile(FILENAME), 0)
_LONG_STRING = r"Q{3}(?:[^Q\\]++|\\[\s\S]?|Q(?!QQ))*+(?:Q{3}|\Z)"
_SHORT_STRING = r"Q(?:[^Q\\\n]++|\\.)*+Q"
_STRING = "|".join(form.replace("Q", quote) for form in (_LONG_STRING, _SHORT_STRING) for quote in "'\"")
_ROUGH_TOKEN = rf"{_STRING}|#.*|\w++|\S"
# Its memory is quadratic in the parser.
_ENDLESS_NAME = re.compile(r"\.[\s\\]*+(?:\w++[\s\\]*+\.[\s\\]*+){1000}")


def decode(content: bytes) -> str:
    """As Python would, with `\\n` ending every line."""
    if len(content) > MAX_LINES and max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise UnreadableError(f"longer than the limit of {MAX_LINES:,} lines")
    try:
        text = decode_source(content)
    except (SyntaxError, ValueError, LookupError) as error:
        # Before 3.15, Python imports a file whose stray bytes are all in comments, such as a name in Latin-1.
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        _check_size(text)
        try:
            _parse(content)
        except UnreadableError:
            raise UnreadableError(f"cannot be decoded: {error}") from error
    return text if text.endswith("\n") else text + "\n"


def parse(text: str) -> ast.Module:
    _check_size(text)
    return _parse(text)


def parse_at(text: str, line: int) -> ast.stmt:
    """One statement of a file that parses. It starts at `line`, and may be indented."""
    is_indented = text.lstrip("\f")[0] in " \t"
    text, offset = ("if 1:\n" + text, line - 2) if is_indented else (text, line - 1)
    # Blank lines are the cheaper way to shift a tree, unless there are very many.
    padding = offset if 0 < offset < 20 * len(text) else 0
    (node, *_) = _parse("\n" * padding + text).body
    if offset != padding:
        ast.increment_lineno(node, offset)
    return cast("ast.If", node).body[0] if is_indented else node


@lru_cache(1 << 14)
def parse_expression(text: str) -> ast.expr | None:
    """None for no text, or for one that is no expression. Do not change the tree."""
    with suppress(UnreadableError):
        match parse(f"({text}\n)").body if text else ():
            case [ast.Expr(node)]:
                return node
    return None


def compile_error(content: bytes) -> tuple[str, int | None] | None:
    """What Python's compiler says of a file that parses: the message and the line."""
    _check_size(text := decode(content))
    try:
        with without_warnings(), suppress(RecursionError, MemoryError, ValueError, OverflowError):
            compile(text, FILENAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return error.msg, error.lineno
    return None


@contextmanager
def without_warnings() -> Iterator[None]:
    """Silences what Python says of a wheel's code. `catch_warnings` would undo other threads' filters."""
    filters = cast("list[object]", warnings.filters)
    filters.insert(0, _OUR_WARNINGS)
    try:
        yield
    finally:
        with suppress(ValueError):
            filters.remove(_OUR_WARNINGS)


def _check_size(text: str) -> None:
    if len(text) > MAX_TOKENS and any(islice(re.finditer(_ROUGH_TOKEN, text), MAX_TOKENS, None)):
        raise UnreadableError(f"longer than the limit of {MAX_TOKENS:,} tokens")
    if text.count(".") > 1000 and _ENDLESS_NAME.search(text):
        raise UnreadableError("too deeply nested to parse")


def _parse(code: str | bytes) -> ast.Module:
    try:
        with _ONE_TREE_AT_A_TIME, without_warnings():
            return ast.parse(code, FILENAME)
    except SyntaxError as error:
        raise UnreadableError(error.msg, error.lineno) from error
    except ValueError as error:
        raise UnreadableError(str(error)) from error
    except (RecursionError, MemoryError) as error:
        raise UnreadableError("too large or too deeply nested to parse") from error


def definitions_around(text: str) -> Iterator[tuple[int, ...]]:
    """For each line, the indexes of the `def` and `class` lines around it. A diff has no time for a parse."""
    around: list[tuple[int, int]] = []
    code = re.sub(f"{_STRING}|#.*", lambda found: found[0][0] + "\n#" * found[0].count("\n"), text)
    for index, line in enumerate(code.split("\n")):
        start = line.lstrip()
        if start and start[0] not in "#)]}":
            around = [entry for entry in around if entry[1] < len(line) - len(start)]
        yield tuple([first for first, _ in around])
        if start.startswith(("def ", "class ", "async def ")):
            around.append((index, len(line) - len(start)))
