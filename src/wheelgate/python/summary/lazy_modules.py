"""`__lazy_modules__`: from Python 3.15 on, the imports that it lists wait until their name is used."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.python.nodes import string_of
from wheelgate.python.summary.model import Block, Import, LazyModules, Statement, Summary
from wheelgate.python.summary.reader import FileState
from wheelgate.python.versions.environments import before

LAZY_SINCE = (3, 15)


def lazy_modules_in(block: Block, file: FileState, first_uses: dict[str, Statement]) -> LazyModules | None:
    statements = [each.statement for each in block.history.get("__lazy_modules__", ())]
    if not statements:
        return None
    values = (getattr(part.node, "value", None) for part in file.parts if part.statement in statements)
    patterns = (_pattern(item) for value in values for item in _items(value))
    # Python ignores it for a star import, in a class and in a `try`.
    imports = (each for each in block.bindings if isinstance(each, Import))
    lines = (each.line for each in imports if each.line > statements[0].line and not each.condition.caught)
    return LazyModules(tuple(patterns), frozenset(lines), first_uses)


def _items(value: ast.expr | None) -> list[ast.expr | None]:
    match value:
        case ast.Call(ast.Name("frozenset" | "set" | "tuple" | "list"), [display]):
            return _items(display)
    return list(getattr(value, "elts", [value]))


def _pattern(item: ast.expr | None) -> str:
    """With `*` for what is computed, as in `f"{__package__}.core"`."""
    parts = item.values if isinstance(item, ast.JoinedStr) else [item]
    return "".join((part and string_of(part)) or "*" for part in parts)


def imports_on_load(summary: Summary, package: str) -> list[Import]:
    """In order. A listed one is sure to run in its place only on older Pythons, and else at its first use."""
    if not (lazy := summary.lazy_modules):
        return list(summary.imports)

    def placed(binding: Import) -> Iterator[Import]:
        if not (lazy.lists(binding.source(package)) and binding.line in lazy.lines and binding.name != "*"):
            yield binding
            return
        older, condition = before(LAZY_SINCE), binding.condition
        yield replace(binding, statement=replace(binding.statement, condition=condition.narrowed(older)))
        if (use := lazy.first_uses.get(binding.name)) and len(summary.history[binding.name]) == 1:
            reached = use.condition.narrowed(condition.sure & ~older)
            yield replace(binding, statement=replace(use, condition=reached))

    return sorted((each for it in summary.imports for each in placed(it)), key=lambda each: each.line)
