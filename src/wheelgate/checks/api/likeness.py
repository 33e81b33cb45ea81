"""Tells quickly that a definition has not changed, as most have not."""

from wheelgate.checks.api.subtypes import TypeComparer, Typed
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.summary.model import Alternatives, Assignment, Binding, Function


class Likeness:
    def __init__(self, old: Index, new: Index) -> None:
        self._old = old
        self._new = new
        self._types = TypeComparer(old, new)
        self._known: dict[tuple[str, str], bool] = {}

    def are_alike(self, old: Definition, new: Definition, before: Alternatives, after: Alternatives) -> bool:
        """Whether bindings in the files of `old` and `new` say the same, in names that mean the same."""
        is_same = len(before) == len(after) and all(map(_says_the_same, before, after))
        return is_same and self.keeps_names(old, new)

    def keeps_names(self, old: Definition, new: Definition) -> bool:
        """Whether each name in the annotations and decorators of both their files stands for the same."""
        if (paths := (old.path, new.path)) not in self._known:
            names = self._old.summary(old.path).header_names & self._new.summary(new.path).header_names
            self._known[paths] = all(self._means_the_same(old.module, new.module, name) for name in names)
        return self._known[paths]

    def _means_the_same(self, old_module: str, new_module: str, name: str) -> bool:
        was = self._old.resolve(old_module, name, for_checker=True)
        now = self._new.resolve(new_module, name, for_checker=True)
        if not (isinstance(was, Definition) and isinstance(now, Definition)):
            return was == now
        if isinstance(was.bindings[0], Assignment) or isinstance(now.bindings[0], Assignment):
            is_retyped = self._types.differ(Typed(old_module, name), Typed(new_module, name))
            return was.name == now.name and not is_retyped
        return was.dotted == now.dotted


def _says_the_same(old: Binding, new: Binding) -> bool:
    """False for one that leads elsewhere: by a base, an alias, a call or `**kwargs`."""
    if type(old) is Function and type(new) is Function:
        return old.header == new.header and not old.keywords
    if type(old) is Assignment and type(new) is Assignment:
        return (old.value, old.annotation) == (new.value, new.annotation) and not (old.alias or old.callee)
    return False
