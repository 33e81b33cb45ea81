"""The code that a statement runs, anywhere in the wheel, in a form that two wheels can be compared by."""

import ast
import re
from collections.abc import Iterator

from wheelgate.memo import once_each
from wheelgate.python.model import Import
from wheelgate.python.nodes import DefinitionNode, dotted
from wheelgate.python.reader import imports_in
from wheelgate.python.resolver import Resolver, resolver_of
from wheelgate.python.source import Statement
from wheelgate.python.syntax.compiling import globals_used
from wheelgate.python.targets import Definition, Target
from wheelgate.wheel.contents import Contents

# These differ in every release.
_BUILD_STAMP = r"(?i)__\w+__|_*version"

# A module, and one of its statements.
Place = tuple[str, Statement]


@once_each
def code_used_by(contents: Contents, start: Place) -> frozenset[str]:
    """The statement and every definition that it leads to, without layout, comments or docstrings."""
    resolver, code = resolver_of(contents), set()
    pending, seen = [start], {start}
    while pending:
        module, statement = pending.pop()
        tree = statement.parse()
        fresh = set(_definitions(resolver, module, statement, tree)) - seen
        seen |= fresh
        pending += fresh
        for node in ast.walk(tree):
            if isinstance(node, DefinitionNode) and ast.get_docstring(node) is not None:
                del node.body[0]
        code.add(ast.dump(tree))
    return frozenset(code)


def _definitions(resolver: Resolver, module: str, statement: Statement, tree: ast.AST) -> Iterator[Place]:
    space, used = resolver.namespace(module), globals_used(statement.text)
    # The history also has the names that the module deletes again, and what it adds to a table later.
    names = [(module, name) for name in used]
    imports = [
        each for name in used for each in space.block.history.get(name, ()) if isinstance(each, Import)
    ]
    targets: list[Target] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imports += imports_in(node, statement)
        elif (name := dotted(node)) and name.partition(".")[0] in used:
            targets.append(resolver.evaluate(module, name))
    targets += [resolver.imported(space, each) for each in imports]
    names += [(each.module, each.name) for each in targets if isinstance(each, Definition)]
    for owner, name in (each for each in names if not re.fullmatch(_BUILD_STAMP, each[1])):
        history = resolver.namespace(owner).block.history.get(name, ())
        yield from ((owner, each.statement) for each in history if not isinstance(each, Import))
