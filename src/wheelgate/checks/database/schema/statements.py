"""The statements that may define a table: those that call an ORM's column or field, or hold DDL."""

import re
from collections.abc import Iterator

from wheelgate.memo import once
from wheelgate.python.summary.model import Block, Class, Function, Statement, Summary

_GAP = r"(?:\s|/\*[^*]*+\*/|--[^\n]*+)++"
_DDL = re.compile(rf"create{_GAP}(?:\w++{_GAP})?(?:table|index)|alter{_GAP}table")
_COLUMNS = ("Column", "mapped_column", "Mapped")
_DJANGO_FIELDS = ("Field", "ForeignKey")


def holds_ddl(text: str) -> bool:
    lowered = text.lower()
    return ("table" in lowered or "index" in lowered) and _DDL.search(lowered) is not None


@once
def table_statements(summary: Summary) -> list[Statement]:
    """A class stands for its attributes, and its methods count apart."""
    is_django = any("django" in each.module for each in summary.all_imports)
    suffixes = _COLUMNS + _DJANGO_FIELDS * is_django
    makers = {name for name in summary.uses.calls if name.endswith(suffixes)}
    makers |= {"Mapped"} if "Mapped" in summary.uses.names else set()
    makers |= {local for local, origin in summary.aliases.items() if origin.endswith(suffixes)}
    has_ddl = holds_ddl(summary.uses.strings)
    return (
        [*_statements(summary, makers, has_ddl)] if makers or has_ddl or "table" in summary.uses.names else []
    )


def _statements(block: Block, makers: set[str], has_ddl: bool, in_model: bool = False) -> Iterator[Statement]:
    for statement in block.statements:
        nested, uses = block.nested.get(statement), statement.uses
        is_ddl = has_ddl and holds_ddl(uses.strings)
        if isinstance(nested, Class):
            if is_model := _is_model(nested, makers):
                yield statement
            yield from _statements(nested.block, makers, has_ddl, is_model)
        elif isinstance(nested, Function):
            if is_ddl or any("olumn" in name for name in makers.intersection(uses.calls)):
                yield statement
        elif not in_model and (is_ddl or not makers.isdisjoint(uses.calls)):
            yield statement


def _is_model(owner: Class, makers: set[str]) -> bool:
    inner = (nested for nested in owner.block.nested.values() if isinstance(nested, Class))
    names = (name for it in owner.block.statements if it not in owner.block.nested for name in it.uses.names)
    is_mapped = owner.flags.get("table", False) or not makers.isdisjoint(names)
    return is_mapped or any(_is_model(nested, makers) for nested in inner)
