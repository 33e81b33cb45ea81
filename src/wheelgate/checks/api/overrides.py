"""Finds a new argument that the package passes to a method, and that an existing override would refuse."""

import ast
from collections.abc import Iterator

from wheelgate.checks.api.compatibility import Incompatibility, described
from wheelgate.plaintext import some_of
from wheelgate.python.mentions import files_mentioning
from wheelgate.python.model import Block
from wheelgate.python.nodes import dotted, last_part
from wheelgate.python.reader import model_of
from wheelgate.python.resolver import Resolver
from wheelgate.python.source import Statement
from wheelgate.python.targets import Definition
from wheelgate.roles.tests import is_test_code
from wheelgate.wheel.contents import Contents


def override_break(new: Resolver, before: Definition, after: Definition) -> Incompatibility | None:
    if not (names := _newly_passed(new, before, after)):
        return None
    example = f"The package now passes {some_of([f'`{each}`' for each in names])} to `{{}}`"
    excuse = "Only a subclass that overrides it with the old signature fails."
    return Incompatibility("override", example, described(before), described(after), excuse=excuse)


def _newly_passed(new: Resolver, before: Definition, after: Definition) -> list[str]:
    """The new parameters that changed code passes: by keyword on any object, or by position on `self`."""
    class_name, _, name = after.name.rpartition(".")
    if not class_name or name.startswith("_") or len(before.functions) != 1 or len(after.functions) != 1:
        return []
    old, now = before.functions[0], after.functions[0]
    known = {each.name for each in old.signature} | {each.kind for each in old.signature}
    gained = {each.name for each in now.signature if each.name not in known and "*" not in each.kind}
    owner = new.evaluate(after.module, class_name) if gained else None
    code = owner.as_class if isinstance(owner, Definition) else None
    if code is None or now.has("final") or "final" in map(last_part, code.decorator_names):
        return []
    passed: set[str] = set()
    if "*" not in known:
        positional = [each.name for each in now.signature if each.kind in ("positional", "either")]
        for call in _calls(code.block, name, ("self", "cls")):
            passed.update(positional[: len(call.args) + (not now.has("staticmethod"))])
    for keyword in gained - passed if "**" not in known else ():
        calls = (
            call
            for model in _changed_models(new.contents, name, keyword)
            for call in _calls(model, name, word=keyword)
        )
        passed |= {keyword} if any(each.arg == keyword for call in calls for each in call.keywords) else set()
    return sorted(gained & passed)


def _changed_models(contents: Contents, *words: str) -> Iterator[Block]:
    paths = set.intersection(*({*files_mentioning(contents, word)} for word in words))
    for path in sorted(paths - contents.baseline.shared if contents.baseline else paths):
        if not is_test_code(contents, path) and (model := model_of(contents, path, needed=False)):
            yield model


def _calls(block: Block, method: str, receivers: tuple[str, ...] = (), word: str = "") -> Iterator[ast.Call]:
    """Only statements that hold `word` are parsed. An override that calls its base passes nothing new."""
    for part in block.search(method):
        for node in ast.walk(part.parse()) if isinstance(part, Statement) and word in part.text else ():
            match node:
                case ast.Call(ast.Attribute(ast.Call(ast.Name("super")))):
                    pass
                case ast.Call(ast.Attribute(receiver, name)) if name == method:
                    yield from [node] if not receivers or dotted(receiver) in receivers else []
