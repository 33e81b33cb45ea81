"""One Python file, parsed only as far as it is asked."""

import ast
import io
import re
import tokenize
import warnings
from functools import cached_property
from itertools import islice

from wheelgate.analysis.outline import TOKEN, Cut, FunctionText, find_cuts, split_functions

# A syntax tree can take a kilobyte for each token.
MAX_TOKENS = 1_000_000
MAX_LINES = 400_000
_ENDLESS_NAME = re.compile(r"\.[\s\\]*+(?:\w++[\s\\]*+\.[\s\\]*+){1000}")


class UnreadableError(Exception):
    """A file's content cannot be analysed. The other files still can."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


def parse(text: str) -> ast.Module:
    if len(text) > MAX_TOKENS and any(islice(re.finditer(TOKEN, text, re.DOTALL), MAX_TOKENS, None)):
        raise UnreadableError(f"longer than the limit of {MAX_TOKENS:,} tokens")
    if _ENDLESS_NAME.search(text):  # Its memory is quadratic in the parser.
        raise UnreadableError("too deeply nested to parse")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except SyntaxError as error:
        raise UnreadableError(error.msg, error.lineno) from error
    except ValueError as error:
        raise UnreadableError(str(error)) from error
    except (RecursionError, MemoryError) as error:
        raise UnreadableError("too large or too deeply nested to parse") from error


def parse_function(function: FunctionText) -> ast.stmt:
    """A function with its body, at its own line numbers and without its decorators."""
    indented = function.text[0] in " \t"
    opening = "if 1:" if indented else ""
    node = parse(opening + "\n" * (function.line - 1) + function.text).body[0]
    return node.body[0] if isinstance(node, ast.If) else node


def _decode(content: bytes) -> str:
    lines = io.BytesIO(content)
    encoding, _ = tokenize.detect_encoding(lambda: lines.readline().decode(errors="replace").encode())
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        # Python imports a file whose stray bytes are all in comments, such as an author's name in Latin-1.
        text = content.decode(encoding, "replace")
        if any("\ufffd" in token[0] and token[0][0] != "#" for token in re.finditer(TOKEN, text, re.DOTALL)):
            raise
        return text


class Layout:
    """Small to keep and slow to find, so it outlives its Source and is given to the next of the same content."""

    cuts: list[Cut] | None = None
    blocks: list[str] | None = None


class Source:
    """Everything here but `content` raises UnreadableError if the file cannot be decoded or parsed."""

    def __init__(self, content: bytes, layout: Layout | None = None) -> None:
        self.content = content
        self.layout = layout or Layout()

    @cached_property
    def text(self) -> str:
        """Decoded as Python would, with `\\n` ending every line."""
        content = self.content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if len(content) > MAX_LINES and content.count(b"\n") > MAX_LINES:
            raise UnreadableError(f"longer than the limit of {MAX_LINES:,} lines")
        try:
            text = _decode(content)
        except (SyntaxError, ValueError, LookupError) as error:
            raise UnreadableError(f"cannot be decoded: {error}") from error
        return text if text.endswith("\n") else text + "\n"

    def parse(self) -> ast.Module:
        """The whole tree. It is large and slow to build, so it is not kept: prefer `outline`."""
        return parse(self.text)

    @property
    def outline(self) -> ast.Module:
        """The tree with `...` for the body of each of `functions`. Shared, so never modify it."""
        return self._outlined[0]

    @property
    def functions(self) -> dict[int, FunctionText]:
        """The functions whose bodies `outline` lacks, by the line of their `def`."""
        return self._outlined[1]

    def body_of(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
        """The real body of a function in `outline`."""
        if (cut := self.functions.get(function.lineno)) is None:
            return function.body
        whole = parse_function(cut)
        return whole.body if isinstance(whole, ast.FunctionDef | ast.AsyncFunctionDef) else function.body

    @cached_property
    def split(self) -> tuple[str, list[FunctionText]]:
        """The outline's text and the functions cut from it, before a parse has confirmed the cut."""
        if self.layout.cuts is None:
            self.layout.cuts = find_cuts(self.text)
        return split_functions(self.text, self.layout.cuts)

    @cached_property
    def _outlined(self) -> tuple[ast.Module, dict[int, FunctionText]]:
        outline, functions = self.split
        try:
            return parse(outline), {function.line: function for function in functions}
        except UnreadableError:
            return self.parse(), {}
