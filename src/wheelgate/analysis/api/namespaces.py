"""Each module's namespace, put together from its source, its stub, or the lack of both."""

from typing import NamedTuple

from wheelgate.analysis.api.dynamic import Tricks, tricks_of
from wheelgate.analysis.api.facts import Binding, Scope
from wheelgate.analysis.api.reader import scope_of
from wheelgate.analysis.contents import Contents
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
        return self.scope.filled_by or self.tricks.means

    @property
    def companion(self) -> Scope:
        """The stub beside the source."""
        stub = self.module.stub if self.module.source else None
        return (stub and self.scope_at(stub)) or _EMPTY

    def bound(self, name: str) -> Bound | None:
        return Bound(self.scope.bindings[name], self.path) if name in self.scope.bindings else None

    def promised(self, name: str) -> Bound | None:
        """What type checkers are told of a name that no statement binds."""
        if name in self.scope.declared:
            return Bound(self.scope.declared[name], self.path)
        if name in self.companion.bindings:
            return Bound(self.companion.bindings[name], self.module.stub or "")
        return None
