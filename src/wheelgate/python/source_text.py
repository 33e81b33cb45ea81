"""The text behind a syntax tree, with what the tree forgets: parentheses, quotes and commas."""

import ast
import io
import re
import tokenize
from functools import cached_property
from itertools import pairwise
from sys import intern

Position = tuple[int, int]
Located = ast.expr | ast.stmt | ast.arg | ast.excepthandler

_LINES_AHEAD = 20
_BYTES_AHEAD = 2000
_LONGEST_EXPRESSION = 20_000


def start_of(node: Located) -> Position:
    return node.lineno, node.col_offset


def end_of(node: Located) -> Position:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


class SourceText:
    """A file's text, addressed by the positions of its nodes."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.text.encode(errors="replace").split(b"\n")  # Columns count bytes.

    def between(self, start: Position, end: Position) -> str:
        lines = self._lines[start[0] - 1 : end[0]] or [b""]
        if len(lines) == 1:
            return lines[0][start[1] : end[1]].decode(errors="replace")
        lines[0], lines[-1] = lines[0][start[1] :], lines[-1][: end[1]]
        return b"\n".join(lines).decode(errors="replace")

    def of(self, node: Located) -> str:
        if node.lineno == node.end_lineno:
            line = self._lines[node.lineno - 1]
            return line[node.col_offset : node.end_col_offset].decode(errors="replace")
        return self.between(start_of(node), end_of(node))

    def expression(self, node: ast.expr | None) -> str:
        """In a form that `parse_expression` takes. A very long one is data, and stands as an unknown name."""
        if node is None or type(node) is ast.Name:
            return node.id if node else ""
        text = self.of(node)
        return intern(text) if len(text) < _LONGEST_EXPRESSION else "_"

    def first_line(self, node: ast.stmt) -> int:
        """That of a definition's first `@`, which the tree does not tell."""
        if not (decorators := getattr(node, "decorator_list", None)):
            return node.lineno
        line: int = decorators[0].lineno
        while line > 1 and not self._lines[line - 1].lstrip().startswith(b"@"):
            line -= 1
        return line

    def after(self, node: Located) -> str:
        """The next few tokens, run together."""
        line, column = end_of(node)
        ahead = [self._lines[line - 1][column : column + _BYTES_AHEAD]]
        ahead += [text[:_BYTES_AHEAD] for text in self._lines[line : line + _LINES_AHEAD]]
        return _squeezed(b"\n".join(ahead)[:_BYTES_AHEAD].decode(errors="replace"))

    def is_bare(self, node: ast.Tuple) -> bool:
        """Whether a tuple has no parentheses of its own."""
        return bool(node.elts) and (start_of(node) == start_of(node.elts[0]) or self.of(node)[-1:] != ")")

    def has_bracketed_as(self, node: ast.With | ast.AsyncWith) -> bool:
        """Whether a parenthesis is still open at the statement's first `as`."""
        gaps, position = "", start_of(node)
        for item in node.items:
            gaps += _squeezed(self.between(position, start_of(item.context_expr)))
            position = end_of(item.context_expr)
            if item.optional_vars:
                gaps += _squeezed(self.between(position, start_of(item.optional_vars))).partition("as")[0]
                return gaps.count("(") > gaps.count(")")
        return False

    def has_self_documenting_field(self, node: ast.JoinedStr) -> bool:
        """`f"{x=}"` has the same tree as `f"x={x!r}"`."""
        for literal, field in pairwise(node.values):
            labelled = isinstance(literal, ast.Constant) and str(literal.value).rstrip().endswith("=")
            if labelled and isinstance(field, ast.FormattedValue):
                written = re.escape(_plain(ast.unparse(field.value)))
                if re.search(rf"(?<!\{{)(?:\{{\{{)*\{{{written}=[!:}}]", _plain(self.of(node))):
                    return True
        return False

    def needs_new_tokenizer(self, node: ast.JoinedStr) -> bool:
        """Whether a field holds a backslash, a comment, the string's own quote or a forbidden line break.

        Only an interpreter that has the new tokenizer can parse such a string, and so get this far.
        """
        fields = "".join(self.of(each) for each in node.values if isinstance(each, ast.FormattedValue))
        if not re.search(r"""['"\\#\n]""", fields):
            return False
        quotes: list[str] = []
        for token in tokenize.generate_tokens(io.StringIO(f"({self.of(node)})").readline):
            kind = tokenize.tok_name[token.type]
            if kind == "FSTRING_END":
                quotes.pop()
            # A string's own text and format specifications are code only to the strings around it.
            around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
            if around and (kind == "COMMENT" or any(each in token.string for each in ("\\", *around))):
                return True
            if "\n" in token.string and any(len(quote) == 1 for quote in around):
                return True
            if kind == "FSTRING_START":
                quotes.append(token.string.lstrip("fFrR"))
        return False


def _squeezed(punctuation: str) -> str:
    return re.sub(r"#.*|[\s\\]", "", punctuation)


def _plain(expression: str) -> str:
    return re.sub(r"""[\s'"()]""", "", expression)
