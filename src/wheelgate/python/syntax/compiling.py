"""What Python's compiler says of code, without running it."""

import symtable
from contextlib import suppress

from wheelgate.python.parsing import FILENAME, without_warnings

_LIMITS = (RecursionError, MemoryError, ValueError, OverflowError)
_POSTPONING = "from __future__ import annotations\n"


def compile_error(text: str) -> tuple[str, int | None] | None:
    """The message and line, for text that parses."""
    try:
        with without_warnings(), suppress(*_LIMITS):
            compile(text, FILENAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return error.msg, error.lineno
    return None


def globals_used(text: str, postponed: bool = False) -> frozenset[str]:
    """The names that it looks up in its module or among the built-ins. It may be indented.

    If its annotations are `postponed`, the names in them may be left out.
    """
    code = f"if 1:\n{text}" if text[:1] in (" ", "\t") else text
    try:
        with without_warnings():
            tables = [symtable.symtable(_POSTPONING * postponed + code, FILENAME, "exec")]
    except (SyntaxError, *_LIMITS):
        return globals_used(text) if postponed else frozenset()
    used: set[str] = set()
    for table in tables:  # It grows on the way.
        # Making a symbol of each local is slow.
        names = table.get_globals() if isinstance(table, symtable.Function) else table.get_identifiers()
        symbols = (table.lookup(name) for name in names if name not in used)
        # Older Pythons take a function that is called `top` for the module, and its locals for globals.
        outer = (each for each in symbols if table is tables[0] or not each.is_local())
        used |= {each.get_name() for each in outer if each.is_referenced() and each.is_global()}
        tables += table.get_children()
    return frozenset(used)
