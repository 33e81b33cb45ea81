"""Follows a name through imports, star imports and aliases to what it stands for."""

from collections.abc import Iterator

from wheelgate.memo import once
from wheelgate.python.model import Assignment, Import
from wheelgate.python.namespaces import Bound, Namespace, namespace_of
from wheelgate.python.side_effects import declares_global, is_quoted
from wheelgate.python.stars import stars_of
from wheelgate.python.targets import LIKELY, Definition, Outside, OwnModule, Target, Unknown, informativeness
from wheelgate.wheel.contents import Contents

_MAX_HOPS = 50


class Resolver:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.modules = contents.modules
        self.stars = stars_of(contents)
        # Lasts for one question, since an answer found inside an import cycle is only partial.
        self._answers: dict[tuple[str, str], Target] = {}
        self._hops = 0

    def namespace(self, module: str) -> Namespace:
        return namespace_of(self.contents, module)

    def module(self, name: str) -> Target:
        """What `import name` finds."""
        if name in self.modules:
            return OwnModule(name)
        parent = name
        while parent and parent not in self.modules:
            parent = parent.rpartition(".")[0]
        if not parent or (space := self.namespace(parent)).is_shared:
            return Outside(name)
        if space.opaque or space.is_stub or not space.module.is_package or space.dynamic_means:
            return LIKELY
        return None

    def lookup(self, module: str, name: str) -> Target:
        """What `from module import name` finds, for a module of the wheel."""
        key = (module, name)
        if key in self._answers:
            return self._answers[key]
        if self._hops >= _MAX_HOPS:
            return LIKELY
        submodule = OwnModule(f"{module}.{name}") if f"{module}.{name}" in self.modules else None
        self._answers[key] = submodule
        self._hops += 1
        try:
            space = self.namespace(module)
            found = self._answers[key] = self._bound(space, name) or submodule or self._unbound(space, name)
        finally:
            self._hops -= 1
            if not self._hops:
                self._answers.clear()
        return found

    def evaluate(self, module: str, dotted: str) -> Target:
        """What a dotted name means in the code of `module`. Classes show only their own members."""
        first, *rest = dotted.split(".")
        target = self.lookup(module, first)
        for part in rest:
            match target:
                case OwnModule(name):
                    target = self.lookup(name, part)
                case Outside(name):
                    target = Outside(f"{name}.{part}")
                case Definition():
                    target = target.member(part) if part in target.members else LIKELY
        return target

    def outside_name(self, module: str, qualified: str) -> str | None:
        """What a name that `module` imports from the wheel is called outside, if the wheel only passes it on."""
        origin, _, name = self.modules[module].absolute(qualified).rpartition(".")
        target = self.lookup(origin, name) if origin in self.modules else None
        return target.dotted if isinstance(target, Outside) else None

    def _bound(self, space: Namespace, name: str) -> Target:
        if (bound := space.bound(name)) and (found := self._follow(space, name, bound)):
            return found
        # An import that leads back here finds what the name was before it.
        is_reimported = any(isinstance(each, Import) for each in space.block.history.get(name, ())[1:])
        return self._starred(space, name) or (LIKELY if bound and is_reimported else None)

    def _starred(self, space: Namespace, name: str, promised: bool = False) -> Target:
        origins = (
            self.stars.origins(space.module.name, name, promised=promised)
            if space.star_imports(promised)
            else []
        )
        return next(filter(None, (self.lookup(each.module, name) for each in origins)), None)

    def _follow(self, space: Namespace, name: str, bound: Bound) -> Target:
        here = Definition(space.module.name, name, bound.path, bound.bindings)
        if here.is_callable:
            return here
        targets: list[Target] = []
        for binding in bound.bindings:
            if isinstance(binding, Import):
                targets.append(self.imported(space, binding))
            elif isinstance(binding, Assignment) and binding.alias:
                aliased = self.evaluate(space.module.name, binding.alias)
                targets.append(here if aliased is None or isinstance(aliased, Unknown) else aliased)
            else:
                targets.append(here)
        return max(targets, key=informativeness)

    def imported(self, space: Namespace, binding: Import) -> Target:
        module = self.module(space.module.absolute(binding.origin))
        match module:
            case OwnModule(name) if binding.member:
                return self.lookup(name, binding.member)
            case Outside(name) if binding.member:
                return Outside(f"{name}.{binding.member}")
        return module

    def _unbound(self, space: Namespace, name: str) -> Target:
        served = space.lazy.serve(name) if space.lazy else None
        if served and not isinstance(served, Unknown):
            return served
        doubts = [served] if served and space.lazy and not space.lazy.is_open else []
        doubts += self._doubts(space, name)
        for other in self.stars.doubtful(space.module.name) if space.star_imports() else ():
            if other in self.modules:
                doubts += self._doubts(self.namespace(other), name)
            elif not name.startswith("_") and self.module(other):
                doubts.append(Unknown("likely", module=other))
        if not doubts:
            return None
        if promised := space.promised(name):
            return self._follow(space, name, promised) or doubts[0]
        return self._starred(space, name, promised=True) or max(doubts, key=informativeness)

    def _doubts(self, space: Namespace, name: str) -> Iterator[Unknown]:
        module = space.module.name
        if not space.is_readable:
            yield LIKELY
        elif means := space.means_for(name):
            is_singled_out = means == "`__getattr__`" and space.lazy and space.lazy.singles_out(name)
            yield (
                LIKELY
                if is_singled_out or is_quoted(space.block, name)
                else Unknown("possible", f"{means} in `{module}`")
            )
        elif space.is_stub:
            yield Unknown("stub", f"the compiled `{module}`, though its stub lacks it", module)
        if declares_global(space.block, name):
            yield LIKELY
        if space.is_shared:
            yield Unknown("submodule")


@once
def resolver_of(contents: Contents) -> Resolver:
    return Resolver(contents)
