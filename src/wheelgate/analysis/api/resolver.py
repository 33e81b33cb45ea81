"""Follows a name through imports, star imports and aliases to what it stands for."""

import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from wheelgate.analysis.api.dynamic import outside_assignments, quoted_names
from wheelgate.analysis.api.facts import Class, Import, Listing, Value
from wheelgate.analysis.api.namespaces import Bound, Namespace
from wheelgate.analysis.api.sweep import Sweep
from wheelgate.analysis.api.targets import (
    LIKELY,
    Definition,
    Outside,
    OwnModule,
    Target,
    Unknown,
    informativeness,
)
from wheelgate.analysis.contents import Contents
from wheelgate.memo import once

_MAX_HOPS = 50


class Stars(Struct):
    """What a module's star imports bring."""

    # The modules that may bring each name, the one that wins first.
    origins: dict[str, list[str]] = {}
    # The names that surely come, which leaves out those behind a computed `__all__`.
    names: set[str] = set()
    # Modules that no complete `__all__` closes, and those of them that are not plain, once that is asked.
    open: list[str] = []
    doubtful: list[str] | None = None

    def add(self, module: str, names: Collection[str], sure: bool) -> None:
        for name in names:
            self.origins.setdefault(name, []).append(module)
        self.names.update(names if sure else ())


class Resolver:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.modules = contents.modules
        self._namespaces: dict[str, Namespace] = {}
        self._listings: dict[str, Listing | None] = {}
        self._stars: dict[str, Stars] = {}
        # Lasts for one question, since an answer found inside an import cycle is only partial.
        self._answers: dict[tuple[str, str], Target] = {}
        self._hops = 0
        self._sweep = Sweep(contents, contents.paths)
        self._assignments: set[str] = set()

    def namespace(self, module: str) -> Namespace:
        if module not in self._namespaces:
            self._namespaces[module] = Namespace(self.contents, self.modules[module])
        return self._namespaces[module]

    def module(self, name: str) -> Target:
        """What `import name` finds."""
        if name in self.modules:
            return OwnModule(name)
        parent = name
        while parent and parent not in self.modules:
            parent = parent.rpartition(".")[0]
        if not parent or self._is_shared(parent):
            return Outside(name)
        space = self.namespace(parent)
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
                case Definition(as_class=Class(members)) if part in members:
                    target = Definition(target.module, f"{target.name}.{part}", target.path, members[part])
                case Definition():
                    return LIKELY
        return target

    def listing(self, module: str) -> Listing | None:
        """The module's `__all__`, with the lists that it includes spelled out."""
        if module not in self._listings:
            space = self.namespace(module)
            own = self._listings[module] = space.scope.listing or space.companion.listing
            if own and own.includes and self._hops < _MAX_HOPS:
                parts = [self._included(space, reference) for reference in own.includes]
                names = own.names.union(*(part.names for part in parts))
                self._listings[module] = Listing(names, (), own.complete and all(p.complete for p in parts))
        return self._listings[module]

    def listed(self, module: str) -> frozenset[str]:
        listing = self.listing(module)
        return listing.names if listing else frozenset()

    def stars(self, module: str) -> Stars:
        if module not in self._stars:
            space = self.namespace(module)
            self._stars[module] = Stars()  # Its `__all__` may be asked for on the way.
            self._stars[module] = self._follow_stars(space, space.scope.stars)
        return self._stars[module]

    def promised_stars(self, module: str) -> Stars:
        """What star imports bring for a type checker only."""
        if (key := f"{module}:promised") not in self._stars:
            space = self.namespace(module)
            self._stars[key] = self._follow_stars(space, space.scope.declared_stars + space.companion.stars)
        return self._stars[key]

    def _follow_stars(self, start: Namespace, imports: tuple[str, ...]) -> Stars:
        stars, seen = Stars(), {start.module.name}
        pending = [(start.module.absolute(each), True) for each in imports]
        while pending:  # From the last import to the first, as the last one wins.
            module, sure = pending.pop()
            if module in seen:
                continue
            seen.add(module)
            if module not in self.modules:
                stars.open += [module] if self.module(module) else []
                continue
            space, listing = self.namespace(module), self.listing(module)
            stars.add(module, self.listed(module), sure)
            if listing and listing.complete and not space.is_stub and not self._grows_listing(space):
                continue
            sure = sure and not listing
            stars.add(module, [name for name in space.scope.bindings if listing or name[0] != "_"], sure)
            pending += [(space.module.absolute(each), sure) for each in space.scope.stars]
            stars.open.append(module)
        return stars

    def _grows_listing(self, space: Namespace) -> bool:
        """Whether a function, such as an `@export` decorator, may add to `__all__`."""
        listing = space.scope.listing
        if listing is None:
            return True
        outline, texts = self.contents.source(space.path).split
        if not listing.names and re.search(r"(?m)^\s*@|^[\w.]+\(", outline):
            return True
        return any("__all__." in function.text or "__all__ +=" in function.text for function in texts)

    def _included(self, space: Namespace, reference: str) -> Listing:
        holder, _, last = reference.rpartition(".")
        owner: Target = None
        if last == "__all__" and holder:
            self._hops += 1
            owner = self.evaluate(space.module.name, holder)
            self._hops -= 1
        for binding in space.scope.bindings.get(reference, ()):
            if isinstance(binding, Import) and binding.name == "__all__":
                owner = self.module(space.module.absolute(binding.module))
        self._hops += 1
        listing = self.listing(owner.dotted) if isinstance(owner, OwnModule) else None
        self._hops -= 1
        return listing if listing and not listing.includes else Listing(complete=False)

    def _bound(self, space: Namespace, name: str) -> Target:
        module = space.module.name
        if (bound := space.bound(name)) and (found := self._follow(space, name, bound)):
            return found
        # An import that leads back here finds what the name was before it.
        return self._starred(self.stars(module), name) or (LIKELY if name in space.scope.reimported else None)

    def _starred(self, stars: Stars, name: str) -> Target:
        return next(filter(None, (self.lookup(origin, name) for origin in stars.origins.get(name, ()))), None)

    def _follow(self, space: Namespace, name: str, bound: Bound) -> Target:
        here = Definition(space.module.name, name, bound.path, bound.bindings)
        if here.functions or here.as_class:
            return here
        targets: list[Target] = []
        for binding in bound.bindings:
            if isinstance(binding, Import):
                targets.append(self._imported(space, binding))
            elif isinstance(binding, Value) and binding.alias:
                aliased = self.evaluate(space.module.name, binding.alias)
                targets.append(here if aliased is None or isinstance(aliased, Unknown) else aliased)
            else:
                targets.append(here)
        return max(targets, key=informativeness)

    def _imported(self, space: Namespace, binding: Import) -> Target:
        module = self.module(space.module.absolute(binding.module))
        match module:
            case OwnModule(name) if binding.name:
                return self.lookup(name, binding.name)
            case Outside(name) if binding.name:
                return Outside(f"{name}.{binding.name}")
        return module

    def _unbound(self, space: Namespace, name: str) -> Target:
        module = space.module.name
        doubts = [*self._doubts(space, name)]
        for other in self.doubtful_stars(module):
            if other in self.modules:
                doubts += self._doubts(self.namespace(other), name)
            elif not name.startswith("_"):
                doubts.append(Unknown("likely", module=other))
        if not doubts:
            return None
        if promised := space.promised(name):
            return self._follow(space, name, promised) or doubts[0]
        return self._starred(self.promised_stars(module), name) or max(doubts, key=informativeness)

    def doubtful_stars(self, module: str) -> list[str]:
        """The star imports that may bring more than they show."""
        stars = self.stars(module)
        if stars.doubtful is None:
            stars.doubtful = [
                each for each in stars.open if each not in self.modules or not self.namespace(each).is_plain()
            ]
        return stars.doubtful

    def _doubts(self, space: Namespace, name: str) -> Iterator[Unknown]:
        module = space.module.name
        if not space.is_readable():
            yield LIKELY
        elif means := space.dynamic_means:
            quoted = self.contents.fact(space.path, quoted_names) or ()
            yield LIKELY if name in quoted else Unknown("possible", f"{means} in `{module}`")
        elif space.is_stub:
            yield Unknown("stub", f"the compiled `{module}`, though its stub lacks it", module)
        if name in space.tricks.global_names:
            yield LIKELY
        if self._is_shared(module):
            yield Unknown("submodule")

    def is_assigned_elsewhere(self, owner: str, name: str) -> bool:
        """Whether any file says `owner.name = …`, where `owner` is the last part of a dotted name."""
        for path, _ in self._sweep.more_for(name):
            self._assignments.update(self.contents.fact(path, outside_assignments) or ())
        return f"{owner}.{name}" in self._assignments

    def _is_shared(self, package: str) -> bool:
        """Whether other distributions can install into it: it and its parents are namespace packages."""
        module = self.modules[package]
        if module.source:
            return self.namespace(package).tricks.extends_path
        parent = package.rpartition(".")[0]
        return not (module.stub or module.compiled) and (not parent or self._is_shared(parent))


@once
def resolver_of(contents: Contents) -> Resolver:
    return Resolver(contents)
