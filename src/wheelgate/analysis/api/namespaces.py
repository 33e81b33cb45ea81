"""Each module's namespace, put together from its source, its stub, or the lack of both."""

from typing import NamedTuple

from wheelgate.analysis.api.dynamic import Tricks, assigned_attributes, tricks_of
from wheelgate.analysis.api.facts import Binding, Scope, Value
from wheelgate.analysis.api.reader import bindings_of, scope_of
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.source import Source, UnreadableError
from wheelgate.wheel.modules import Module

_EMPTY = Scope()
_NO_TRICKS = Tricks(None, frozenset(), False)


class Bound(NamedTuple):
    """A name's alternatives, and the file that holds them."""

    bindings: tuple[Binding, ...]
    path: str


class Namespace:
    """`path` is the source, or else the stub. `opaque` means that there is code, but none to read."""

    def __init__(self, contents: Contents, module: Module) -> None:
        self.contents = contents
        self.module = module
        self.path = module.source or module.stub or ""
        scope = self.scope_at(self.path) if self.path else None
        self.opaque = scope is None and bool(self.path or module.compiled)
        self.scope = scope or _EMPTY

    def scope_at(self, path: str) -> Scope | None:
        return self.contents.fact(path, scope_of, path.endswith(".pyi"))

    @property
    def is_stub(self) -> bool:
        return self.path.endswith(".pyi")

    @property
    def tricks(self) -> Tricks:
        return (self.module.source and self.contents.fact(self.module.source, tricks_of)) or _NO_TRICKS

    @property
    def dynamic_means(self) -> str | None:
        """How the module may come by names that it does not bind."""
        if "__getattr__" in self.scope.bindings:
            return "`__getattr__`"
        if means := self.scope.filled_by or self.tricks.means:
            return means
        own_name = self.module.name.rpartition(".")[2]
        assigned = self.module.source and self.contents.fact(self.path, assigned_attributes, own_name)
        return "`setattr`" if "*" in (assigned or ()) else None

    @property
    def companion(self) -> Scope:
        """The stub beside the source."""
        stub = self.module.stub if self.module.source else None
        return (stub and self.scope_at(stub)) or _EMPTY

    def bound(self, name: str) -> Bound | None:
        return self._bound_in(self.scope, name, self.path)

    def promised(self, name: str) -> Bound | None:
        """What type checkers are told of a name that no statement binds."""
        if name in self.scope.declared:
            return Bound(self.scope.declared[name], self.path)
        return self._bound_in(self.companion, name, self.module.stub or "")

    def is_readable(self) -> bool:
        """Whether the deferred definitions parse too. Only then is a missing name really missing."""
        return not self.opaque and (not self.path or self.contents.fact(self.path, _parses) is not None)

    def is_plain(self) -> bool:
        """Whether its statements show every name that it has."""
        return self.is_readable() and not (self.is_stub or self.dynamic_means or self.tricks.global_names)

    def _bound_in(self, scope: Scope, name: str, path: str) -> Bound | None:
        if name not in scope.bindings:
            return None
        try:
            return Bound(bindings_of(scope, name, path.endswith(".pyi")), path)
        except (UnreadableError, RecursionError):
            self.contents.fact(path, _parses)  # Notes the file as unreadable, with the right line.
            return Bound((Value(),), path)


def _parses(source: Source) -> bool:
    return source.outline is not None
