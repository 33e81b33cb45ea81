"""Each module's namespace, put together from its source, its stub, or the lack of both."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wheelgate.memo import once_each
from wheelgate.python.model import Alternatives, Block, Function
from wheelgate.python.nodes import last_part
from wheelgate.python.reader import model_of
from wheelgate.python.side_effects import (
    ANY_NAME,
    attribute_set,
    declares_global,
    extends_path,
    fillers_of,
    imported_procedures,
    namespace_writer,
    writes_to_frame,
)
from wheelgate.python.source import Source
from wheelgate.python.syntax.needs import is_readable
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import Module

if TYPE_CHECKING:
    from wheelgate.python.lazy import LazyNames

_EMPTY = Block(Source(""), [], [])


class Bound(NamedTuple):
    """A name's alternatives, and the file that holds them."""

    bindings: Alternatives
    path: str


class Namespace:
    """`path` is the source, or else the stub. `opaque` means that there is code, but none to read."""

    def __init__(self, contents: Contents, module: Module) -> None:
        self.contents = contents
        self.module = module
        self.path = module.source or module.stub or ""
        self.is_stub = self.path.endswith(".pyi")
        model = model_of(contents, self.path) if self.path else None
        self.opaque = model is None and bool(self.path or module.compiled)
        self.block = model or _EMPTY

    @cached_property
    def companion(self) -> Block:
        """The stub beside the source."""
        stub = self.module.stub if self.module.source else None
        return (model_of(self.contents, stub) if stub else None) or _EMPTY

    @cached_property
    def lazy(self) -> "LazyNames | None":
        if "__getattr__" not in self.block.bound or self.is_stub:
            return None
        from wheelgate.python.lazy import LazyNames  # It needs the evaluator, which needs namespaces.

        return LazyNames(self)

    @cached_property
    def declared(self) -> dict[str, Alternatives]:
        """What the source promises without binding it: to type checkers, or in a lazy table."""
        return self.lazy.spelled_out | self.block.declared if self.lazy else self.block.declared

    def bound(self, name: str) -> Bound | None:
        return Bound(self.block.bound[name], self.path) if name in self.block.bound else None

    def promised(self, name: str) -> Bound | None:
        if name in self.declared and (
            name in self.block.declared or not (self.lazy and self.lazy.refuses(name))
        ):
            return Bound(self.declared[name], self.path)
        return (
            Bound(self.companion.bound[name], self.module.stub or "")
            if name in self.companion.bound
            else None
        )

    def star_imports(self, promised: bool = False) -> list[str]:
        imports = self.block.star_imports(promised=promised) + (
            self.companion.star_imports() if promised else []
        )
        return [self.module.absolute(each.module) for each in imports]

    @cached_property
    def dynamic_means(self) -> str | None:
        """How the module may come by names that it does not bind."""
        if "__getattr__" in self.block.bound and (self.lazy is None or self.lazy.is_open):
            return "`__getattr__`"
        return self.other_means

    def means_for(self, name: str) -> str | None:
        """Even an open `__getattr__` may refuse some names, to explain their removal."""
        return self.other_means if self.lazy and not self.lazy.serve(name) else self.dynamic_means

    @cached_property
    def other_means(self) -> str | None:
        if means := self.filler or namespace_writer(self.block):
            return means
        if helper := next(filter(self._fills_its_caller, imported_procedures(self.block)), None):
            return f"`{last_part(helper)}()`"
        if re.search(
            rf"""del sys\.modules\[["']{re.escape(self.module.name)}["']\]""", self.block.source.text
        ):
            return "`sys.modules`"
        sets_any = attribute_set(self.block, last_part(self.module.name), ANY_NAME) is not None
        return "`setattr`" if sets_any else None

    @cached_property
    def filler(self) -> str | None:
        return next((each.means for each in fillers_of(self.block) if self._may_fill(each.callee)), None)

    def _fills_its_caller(self, callee: str) -> bool:
        origin, _, name = self.module.absolute(callee).rpartition(".")
        if origin not in self.contents.modules:
            return False
        bindings = namespace_of(self.contents, origin).block.bound.get(name, ())
        return any(isinstance(each, Function) and writes_to_frame(each.statement) for each in bindings)

    def _may_fill(self, callee: str) -> bool:
        """Given `__name__`, a function of the wheel's can only get at the module through the import system."""
        origin, _, name = self.module.absolute(callee).rpartition(".")
        if not callee or (origin or self.module.name) not in self.contents.modules:
            return True
        block = namespace_of(self.contents, origin).block if origin else self.block
        is_own = all(isinstance(each, Function) for each in block.bound.get(name, (None,)))
        return not is_own or any(
            word in block.source.text for word in ("modules", "import_module", "__import__")
        )

    @cached_property
    def is_readable(self) -> bool:
        """Only then is a missing name really missing."""
        return not self.opaque and (not self.path or is_readable(self.contents, self.path))

    @cached_property
    def is_plain(self) -> bool:
        """Whether its statements show every name that it has."""
        return self.is_readable and not (self.is_stub or self.dynamic_means or declares_global(self.block))

    @cached_property
    def is_shared(self) -> bool:
        """Whether other distributions can install into it: it and its parents are namespace packages."""
        module, parent = self.module, self.module.name.rpartition(".")[0]
        if module.source:
            return module.is_package and extends_path(self.block)
        return not (module.stub or module.compiled) and (
            not parent or namespace_of(self.contents, parent).is_shared
        )


@once_each
def namespace_of(contents: Contents, module: str) -> Namespace:
    return Namespace(contents, contents.modules[module])
