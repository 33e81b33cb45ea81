"""The code that a statement runs, anywhere in the wheel, in a form that two wheels can be compared by."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from wheelgate.graphs import reachable
from wheelgate.memo import once_each
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import dotted
from wheelgate.python.summary.flow import imports_in
from wheelgate.python.summary.model import Import, Statement
from wheelgate.python.walk import code_of, walk

# In a large library, some chain of calls leads everywhere.
_MAX_DEFINITIONS = 100
# These differ in every release.
_BUILD_STAMP = r"(?i)__\w+__|_*version"
# A module, and one of its statements.
Place = tuple[str, Statement]


@once_each
def code_used_by(index: Index, start: Place) -> frozenset[tuple[object, ...]]:
    """The statement and the nearest definitions that it leads to, without layout, comments or docstrings."""
    places = islice(reachable([start], lambda place: _definitions(index, place)), _MAX_DEFINITIONS)
    return frozenset(code_of(_tree(index, place)) for place in places)


def _tree(index: Index, place: Place) -> ast.stmt:
    return index.files.source(index.namespace(place[0]).path).parse(place[1])


def _definitions(index: Index, place: Place) -> Iterator[Place]:
    (module, statement), tree = place, _tree(index, place)
    nodes, used = walk([tree], parameters=set())
    # The history also has the names that the module deletes again, and what it adds to a table later.
    history, names = index.namespace(module).summary.history, [(module, name) for name in sorted(used)]
    imports = [
        binding for name in sorted(used) for binding in history.get(name, ()) if isinstance(binding, Import)
    ]
    imports += [binding for node in nodes[ast.ImportFrom] for binding in imports_in(node, statement)]
    spelled = filter(None, map(dotted, (*nodes[ast.Name], *nodes[ast.Attribute])))
    targets = [index.resolve(module, name) for name in spelled if name.partition(".")[0] in used]
    targets += [index.imported(module, binding) for binding in imports]
    names += [(target.module, target.name) for target in targets if isinstance(target, Definition)]
    for owner, name in (each for each in names if not re.fullmatch(_BUILD_STAMP, each[1])):
        bindings = index.namespace(owner).summary.history.get(name, ())
        yield from ((owner, binding.statement) for binding in bindings if not isinstance(binding, Import))
