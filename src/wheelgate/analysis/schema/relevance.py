"""Tells from the text alone, without a parse, which code may define a table."""

import re
from collections.abc import Iterator

from wheelgate.analysis.blocks import squeezed
from wheelgate.analysis.source import Source

_DDL_OPENINGS = {"table": ("create ", "alter ", "create virtual "), "index": ("create ", "create unique ")}
_ORM_WORDS = ("column(", "mapped[", "table=true")
_DJANGO_WORDS = ("field(", "foreignkey(")
# A top-level statement runs until a line starts with code, outside any string.
_STATEMENT = r"""(?sx) (?: [^"'\#\n]++ | \#[^\n]*+ | "{3}(?:[^\\]|\\.)*?"{3} | '{3}(?:[^\\]|\\.)*?'{3}
    | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | ["'] | \n(?=[\s)\]}\#]) )++ """


def mentions_ddl(lowered: str) -> bool:
    """Two passes over the text, where whole phrases would take five."""
    for word, openings in _DDL_OPENINGS.items():
        position = 0
        while (position := lowered.find(word, position + 1)) > 0:
            if lowered.endswith(openings, 0, position):
                return True
    return False


def _mentions_tables(text: str, with_django: bool) -> bool:
    lowered = text.lower()
    return mentions_ddl(lowered) or any(word in lowered for word in _ORM_WORDS + _DJANGO_WORDS * with_django)


def may_define_tables(source: Source) -> bool:
    # ASCII changes case many times faster, and the words are all ASCII.
    return _mentions_tables(source.content.decode("ascii", "ignore"), b"django" in source.content)


def relevant_parts(source: Source) -> dict[str, int]:
    """The text and line of each function or top-level statement that may define a table.

    The text includes the constants that the part names, since it changes with them.
    """
    outline, functions = source.split
    with_django = "django" in outline
    parts = {each.text.strip(): each.line for each in functions if _mentions_tables(each.text, False)}
    constants = {}
    for text, line in _statements(outline):
        if assigned := re.match(r"(\w+) *[:=]", text):
            constants[assigned[1]] = text
        if _mentions_tables(text, with_django):
            parts[text] = line

    def with_constants(text: str) -> str:
        return "\n".join(
            [text, *(constants[name] for name in sorted(constants.keys() & re.findall(r"\w+", text)))]
        )

    return {with_constants(text): line for text, line in parts.items()}


def _statements(outline: str) -> Iterator[tuple[str, int]]:
    line, position = 1, 0
    for statement in re.finditer(_STATEMENT, outline):
        start = statement.end() - len(statement[0].lstrip())
        line += outline.count("\n", position, start)
        position = start
        yield squeezed(statement[0]), line
