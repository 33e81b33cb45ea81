"""Empties the functions and classes in a piece of source, so that each is parsed only when it is needed.

This cannot change a result. A definition cannot start inside brackets, and strings are skipped whole, so a
cut starts in the right place. One that ends too early leaves a stray bracket or indent behind: the outline
then fails to parse, and the reader parses the full text. At a string that it cannot follow, it stops cutting.
"""

import re


def _string(quote: str) -> str:
    """Since Python 3.12 a field of an f-string may reuse the quote. Such a string does not match."""
    char = quote[0]
    banned, lone_quote = (rf"{char}\n", "") if quote == char else (char, f"|{char}(?!{char * 2})")
    plain = rf"(?:[^{banned}\\]++|\\.{lone_quote})*+"
    in_field = rf"(?:[^{banned}{{}}]++{lone_quote})"
    field = rf"\{{(?:{in_field}|\{{{in_field}*+\}})*+\}}"
    formatted = rf"(?:[^{banned}\\{{]++|\\[^{{]?|\{{\{{|{field}{lone_quote})*+"
    opening = f"{char}(?!{char * 2})" if quote == char else quote
    return rf"{opening}(?:(?<![fFtT]{quote})(?<![fFtT][rR]{quote}){plain}|{formatted}){quote}"


_STRING = "|".join(map(_string, ['"""', '"', "'''", "'"]))
_COMMENT = r"#[^\n]*+"
_LINE = rf"""(?:[^"'#\\\n]++|{_STRING}|{_COMMENT}|\\\n)*+\n"""
_KEYWORD = r"(?:def|class|async[ \t]++def)[ \t]"
_UP_TO_DEFINITION = re.compile(
    rf"(?:(?![ \t]*+{_KEYWORD}){_LINE})*+(?P<opening>(?P<indent>[ \t]*+){_KEYWORD}[ \t]*+\w++)[ \t]*+(?=[(\[:])"
    # Its first line, and each later one that is indented further or closes a bracket.
    rf"(?:(?:(?<!\n)|(?:[ \t]*+(?:{_COMMENT})?\n)*+(?=(?P=indent)[ \t]|[ \t]*+[)\]}}])){_LINE})++",
    re.DOTALL,
)
_HEADER_TOKEN = re.compile(rf"""(?:[^"'#()\[\]{{}}:]++|{_STRING}|{_COMMENT})*+([()\[\]{{}}:])""", re.DOTALL)


def outline_of(text: str, start: int = 0) -> str:
    """Each outermost definition after `start` keeps its name, its decorators and its lines."""
    if "\f" in text:  # A form feed resets the indentation.
        return text
    pieces, position = [text[:start]], start
    while found := _UP_TO_DEFINITION.match(text, position):
        name_end, end = found.end("opening"), found.end()
        pieces += [text[position:name_end], "(", "\n" * (text.count("\n", name_end, end) - 1), "):...\n"]
        position = end
    return "".join([*pieces, text[position:]])


def end_of_header(text: str, start: int) -> int | None:
    """The offset after the colon of the definition whose line begins at `start`."""
    depth = 0
    while token := _HEADER_TOKEN.match(text, start):
        start = token.end()
        if token[1] != ":":
            depth += 1 if token[1] in "([{" else -1
        elif depth == 0:
            return start
    return None
