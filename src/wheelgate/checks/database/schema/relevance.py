"""Chooses the code that may define a table, by the words in it."""

import re
from collections.abc import Iterator

from wheelgate.memo import once
from wheelgate.python.changed_values import attributes_text
from wheelgate.python.model import Block, Class, Function, Import
from wheelgate.python.source import Statement

_DDL_OPENINGS = {"table": ("create ", "alter ", "create virtual "), "index": ("create ", "create unique ")}
_ORM_WORDS = ("Column", "mapped_column", "Mapped", "SQLModel", "table=")
_DJANGO_WORDS = ("Field", "ForeignKey")


def mentions_ddl(lowered: str) -> bool:
    """Two passes over the text, where whole phrases would take five."""
    for word, openings in _DDL_OPENINGS.items():
        position = 0
        while (position := lowered.find(word, position + 1)) > 0:
            if lowered.endswith(openings, 0, position):
                return True
    return False


def may_define_tables(content: bytes) -> bool:
    # ASCII changes case many times faster, and the words are all ASCII.
    text = content.decode("ascii", "ignore")
    words = _ORM_WORDS + _DJANGO_WORDS * ("django" in text)
    return any(word in text for word in words) or mentions_ddl(text.lower())


@once
def relevant_parts(model: Block) -> dict[Statement, str]:
    """Each statement that may define a table, with the text that matters. A class's methods count apart."""
    words = _ORM_WORDS + _DJANGO_WORDS * ("django" in model.source.text)
    renamed = [local for local, name in model.source.aliases.items() if name.endswith(words)]
    used = "|".join(map(re.escape, (*words, *renamed)))
    return dict(_parts(model, re.compile(rf"(?:{used})(?:[\s\\)]|#.*)*+[(\[]|table\s*=\s*True")))


def _parts(block: Block, orm: re.Pattern[str]) -> Iterator[tuple[Statement, str]]:
    imports = {each.statement for each in block.bindings if isinstance(each, Import)}
    for statement in block.statements:
        text, nested = statement.text, block.nested.get(statement)
        if statement in imports or not (orm.search(text) or mentions_ddl(text.lower())):
            continue
        if isinstance(nested, Class):
            if orm.search(own := f"{nested.head}\n{attributes_text(nested.block)}"):
                yield statement, own
            inner = _parts(nested.block, orm)
            yield from (each for each in inner if each[0] in nested.block.nested or not orm.search(own))
        elif not isinstance(nested, Function) or "olumn" in text or mentions_ddl(text.lower()):
            yield statement, text
