"""Finds a new argument that the package passes to a method, and that an existing override would refuse."""

import ast
from collections.abc import Iterator

from wheelgate.checks.api.compatibility import Incompatibility, described
from wheelgate.plaintext import some_of
from wheelgate.python.index.classes import class_around
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import dotted, last_part
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Block
from wheelgate.python.summary.signatures import positional_in
from wheelgate.roles.tests import is_test_code


def override_break(new: Index, before: Definition, after: Definition) -> Incompatibility | None:
    if not (names := _newly_passed(new, before, after)):
        return None
    example = f"The package now passes {some_of([f'`{each}`' for each in names])} to `{{}}`"
    excuse = "Only a subclass that overrides it with the old signature fails."
    return Incompatibility("override", example, described(before), described(after), excuse=excuse)


def _newly_passed(new: Index, before: Definition, after: Definition) -> list[str]:
    """The new parameters that changed code passes: by keyword on any object, or by position on `self`."""
    class_name, _, name = after.name.rpartition(".")
    if not class_name or name.startswith("_") or len(before.functions) != 1 or len(after.functions) != 1:
        return []
    old, now = before.functions[0], after.functions[0]
    known = {each.name for each in old.signature} | {each.kind for each in old.signature}
    gained = {each.name for each in now.signature if each.name not in known and "*" not in each.kind}
    code = owner.as_class if gained and (owner := class_around(new, after)) else None
    if code is None or now.has("final") or "final" in map(last_part, code.decorator_names):
        return []
    passed: set[str] = set()
    if "*" not in known:
        positional = [each.name for each in positional_in(now.signature)]
        for call in _calls(after.source, code.block, name, receivers=("self", "cls")):
            passed.update(positional[: len(call.args) + (not now.has("staticmethod"))])
    for keyword in gained - passed if "**" not in known else ():
        for path, summary in new.files.summaries.items():
            is_user = name in summary.uses.calls and keyword in summary.uses.names
            is_changed_user = is_user and summary is not before.index.files.summary(path)
            if is_changed_user and not is_test_code(new.contents, path):
                calls = _calls(new.files.source(path), summary, name, keyword)
                passed |= {keyword} & {each.arg for call in calls for each in call.keywords}
    return sorted(gained & passed)


def _calls(
    source: Source, block: Block, method: str, keyword: str = "", receivers: tuple[str, ...] = ()
) -> Iterator[ast.Call]:
    """An override that calls its base passes nothing new."""
    for statement in (each for each in block.using(keyword or method) if method in each.uses.calls):
        for node in ast.walk(source.parse(statement)):
            match node:
                case ast.Call(ast.Attribute(ast.Call(ast.Name("super")))):
                    pass
                case ast.Call(ast.Attribute(receiver, name)) if name == method:
                    yield from [node] if not receivers or dotted(receiver) in receivers else []
