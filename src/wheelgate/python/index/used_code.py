"""The code that a statement runs, anywhere in the wheel, in a form that two wheels can be compared by."""

import re
from collections.abc import Iterator
from itertools import islice

from wheelgate.graphs import reachable
from wheelgate.memo import once_each
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, OwnModule
from wheelgate.python.summary.model import Class, Import, Statement, Uses

# In a large library, some chain of calls leads everywhere.
_MAX_STATEMENTS = 200
# These differ in every release.
_BUILD_STAMP = r"(?i)__\w+__|_*version"
# A module, and one of its statements.
Place = tuple[str, Statement]


@once_each
def code_used_by(index: Index, start: Place) -> frozenset[Uses]:
    """The names and strings of the statement, and of the nearest definitions that it leads to."""
    places = islice(reachable([start], lambda place: _definitions(index, *place)), _MAX_STATEMENTS)
    return frozenset(statement.uses for _, statement in places)


def _definitions(index: Index, module: str, statement: Statement) -> Iterator[Place]:
    # The history also has the names that the module deletes again, and what it adds to a table later.
    summary, used = index.namespace(module).summary, statement.uses.names
    bindings = [binding for name in used for binding in summary.history.get(name, ())]
    bindings += [
        each for each in summary.deferred_imports if statement.line <= each.line <= statement.end_line
    ]
    targets = [index.imported(module, binding) for binding in bindings if isinstance(binding, Import)]
    targets += [
        index.lookup(each.dotted, name) for each in targets if type(each) is OwnModule for name in used
    ]
    names = [(module, name) for name in used]
    names += [(target.module, target.name) for target in targets if isinstance(target, Definition)]
    for owner, name in (each for each in names if not re.fullmatch(_BUILD_STAMP, each[1])):
        for binding in index.namespace(owner).summary.history.get(name, ()):
            inner = binding.block.all_statements() if isinstance(binding, Class) else ()
            yield from ((owner, each) for each in (binding.statement, *inner) if type(binding) is not Import)
