"""Each module's namespace, put together from its source, its stub, or the lack of both."""

from functools import cached_property

from wheelgate.python.index.lazy import LazyNames
from wheelgate.python.index.stars import Stars
from wheelgate.python.index.targets import Definition, Resolver
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import ANY_NAME, Alternatives, Function, Summary
from wheelgate.wheel.modules import Module, lineage

_IMPORT_SYSTEM = frozenset({"modules", "import_module", "__import__"})


class Namespace:
    """`path` is the source, or else the stub. `opaque` means that there is code, but none to read."""

    def __init__(self, index: Resolver, stars: Stars, module: Module) -> None:
        self._index = index
        self._files = index.files
        self._stars = stars
        self.module = module
        self.path = module.source or module.stub or ""
        self.is_stub = self.path.endswith(".pyi")
        self.summary = self._files.summary(self.path)
        # The stub beside the source.
        self.companion = self._files.summary(module.source and module.stub)
        self.opaque = bool(self.summary.error or (module.compiled and not self.path))
        has_hook = "__getattr__" in self.summary.bound and not self.is_stub
        self.lazy = LazyNames(index, stars, module) if has_hook else None

    @cached_property
    def declared(self) -> dict[str, Alternatives]:
        """What the source promises without binding it: to type checkers, or in a lazy table."""
        return self.lazy.spelled_out | self.summary.declared if self.lazy else self.summary.declared

    @property
    def names(self) -> dict[str, object]:
        """All that it binds, promises or lists. Its star imports may bring more."""
        listed = dict.fromkeys(sorted(self._stars.listed(self.module.name)))
        return {**self.summary.bound, **self.declared, **self.companion.bound, **listed}

    def bound(self, name: str) -> Definition | None:
        """As its own statements bind the name. An import is not followed."""
        return self._definition(name, self.path, self.summary.bound)

    def promised(self, name: str) -> Definition | None:
        is_declared = name in self.summary.declared
        if is_declared or (self.lazy and name in self.declared and not self.lazy.refuses(name)):
            return self._definition(name, self.path, self.declared)
        return self._definition(name, self.module.stub or "", self.companion.bound)

    def _definition(self, name: str, path: str, names: dict[str, Alternatives]) -> Definition | None:
        return Definition(self._index, self.module.name, name, path, names[name]) if name in names else None

    @cached_property
    def dynamic_means(self) -> str | None:
        """How the module may come by names that it does not bind, worded for a reader."""
        if "__getattr__" in self.summary.bound and (self.lazy is None or self.lazy.is_open):
            return "`__getattr__`"
        return self.other_means

    def means_for(self, name: str) -> str | None:
        """Even an open `__getattr__` may refuse some names, to explain their removal."""
        return self.other_means if self.lazy and not self.lazy.serve(name) else self.dynamic_means

    @cached_property
    def other_means(self) -> str | None:
        summary = self.summary
        if means := self.filler or summary.namespace_writer:
            return means
        called = (summary.aliases.expand(s.callee) for s in summary.statements if s.callee in summary.bound)
        if helper := next(filter(self._fills_its_caller, called), None):
            return f"`{last_part(helper)}()`"
        if self.module.name in summary.unloads:
            return "`sys.modules`"
        return "`setattr`" if (last_part(self.module.name), ANY_NAME) in summary.attributes_set else None

    @cached_property
    def filler(self) -> str | None:
        return next((filler.means for filler in self.summary.fillers if self._may_fill(filler.callee)), None)

    def _fills_its_caller(self, callee: str) -> bool:
        home, name = self._home_of(callee)
        bindings = home.bound.get(name, ()) if home and "." in callee else ()
        return any(isinstance(binding, Function) and binding.writes_to_frame for binding in bindings)

    def _may_fill(self, callee: str) -> bool:
        """Given `__name__`, a function of the wheel's can only get at the module through the import system."""
        home, name = self._home_of(callee)
        is_function = home and all(isinstance(each, Function) for each in home.bound.get(name, (None,)))
        return not (callee and home and is_function and _IMPORT_SYSTEM.isdisjoint(home.uses.names))

    def _home_of(self, callee: str) -> tuple[Summary | None, str]:
        origin, _, name = self.module.absolute(callee).rpartition(".")
        module = self._files.modules.get(origin or self.module.name)
        return self._files.summary(module.source or module.stub) if module else None, name

    @cached_property
    def is_plain(self) -> bool:
        """Whether its statements show every name that it has."""
        return not (self.opaque or self.is_stub or self.dynamic_means or self.summary.declared_global)

    @cached_property
    def is_shared(self) -> bool:
        """Whether other distributions can install into it: it and its parents are namespace packages."""
        for module in map(self._files.modules.__getitem__, lineage(self.module.name)):
            if module.source or module.stub or module.compiled:
                return module.is_package and self._files.summary(module.source).extends_path
        return True
