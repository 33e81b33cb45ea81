"""What star imports bring."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.python.exports import listing_of, may_grow
from wheelgate.python.namespaces import namespace_of
from wheelgate.wheel.contents import Contents


class Origin(NamedTuple):
    """A module that binds or lists a name. The name is not `sure` to come past a computed `__all__`."""

    module: str
    sure: bool = True


# A result, or else a module to go on with.
_Step = tuple[Origin, bool]


class _Imports(NamedTuple):
    """One module's own star imports, the one that wins first."""

    # The names that they bind or list themselves, each with the rank of its import.
    names: dict[str, list[tuple[int, Origin]]]
    # Those that no complete `__all__` closes, by rank, and those of them that have star imports in turn.
    open: list[tuple[int, Origin]]
    passing_on: list[tuple[int, Origin]]


class Stars:
    """With `promised`, a question is about the imports that only a type checker sees."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._imports: dict[tuple[str, bool], _Imports] = {}
        self._offered: dict[str, _Imports] = {}
        self._origins: dict[str, dict[str, list[Origin]]] = {}
        self._doubtful: dict[str, list[Origin]] = {}

    def origins(self, module: str, name: str, *, promised: bool = False) -> list[Origin]:
        """The modules that may bring the name, the one that wins first."""

        def steps(importer: str) -> list[_Step]:
            imports = self._imports_of(importer, promised and importer == module)
            own = [(rank, 0, origin) for rank, origin in imports.names.get(name, ())]
            further = [
                (rank, 1, origin) for rank, origin in imports.passing_on if name[0] != "_" or not origin.sure
            ]
            return [(origin, bool(is_further)) for _, is_further, origin in sorted(own + further)]

        return _gathered(module, steps, {} if promised else self._origins.setdefault(name, {}))

    def may_bring(self, module: str, name: str) -> bool:
        """Whether `from module import *` may bind the name."""
        if (imports := self._offered.get(module)) is None:
            self._add(imports := _Imports({}, [], []), 0, module)
            self._offered[module] = imports
        is_open = imports.open and (not self._is_plain(module) or self.doubtful(module))
        return name in imports.names or bool(is_open or (imports.open and self.origins(module, name)))

    def doubtful(self, module: str) -> list[str]:
        """The modules behind its star imports that may bring more than they show, those from outside too."""

        def steps(importer: str) -> list[_Step]:
            imports = self._imports_of(importer, False)
            own = [
                (Origin(each.module), False) for _, each in imports.open if not self._is_plain(each.module)
            ]
            return own + [(Origin(each.module), True) for _, each in imports.passing_on]

        return [each.module for each in _gathered(module, steps, self._doubtful)]

    def names(self, module: str, *, promised: bool = False) -> Iterator[str]:
        """All that are sure to come."""
        pending, seen = [module], {module}
        for importer in pending:
            imports = self._imports_of(importer, promised and importer == module)
            yield from (
                name for name, origins in imports.names.items() if any(each.sure for _, each in origins)
            )
            fresh = {each.module for _, each in imports.passing_on if each.sure} - seen
            seen |= fresh
            pending += fresh

    def _is_plain(self, module: str) -> bool:
        return module in self._contents.modules and namespace_of(self._contents, module).is_plain

    def _imports_of(self, importer: str, promised: bool) -> _Imports:
        if (importer, promised) not in self._imports:
            self._imports[importer, promised] = _Imports({}, [], [])  # An `__all__` may ask on the way.
            imports = _Imports({}, [], [])
            for rank, module in enumerate(
                reversed(namespace_of(self._contents, importer).star_imports(promised))
            ):
                self._add(imports, rank, module)
            self._imports[importer, promised] = imports
        return self._imports[importer, promised]

    def _add(self, imports: _Imports, rank: int, module: str) -> None:
        if module not in self._contents.modules:
            imports.open.append((rank, Origin(module)))
            return
        space, listing = namespace_of(self._contents, module), listing_of(self._contents, module)
        names = dict.fromkeys(listing.names if listing else (), Origin(module))
        if listing is None or not listing.complete or space.is_stub or may_grow(space.block, listing):
            origin = Origin(module, sure=listing is None)
            names = {name: origin for name in space.block.bound if listing or name[0] != "_"} | names
            imports.open.append((rank, origin))
            imports.passing_on.extend([(rank, origin)] if space.star_imports() else [])
        for name, each in names.items():
            imports.names.setdefault(name, []).append((rank, each))


def _gathered(
    start: str, steps: Callable[[str], list[_Step]], known: dict[str, list[Origin]]
) -> list[Origin]:
    """Depth first, without recursion. `known` keeps a long chain from being walked twice."""
    found: dict[str, list[Origin]] = {}
    trail = [] if start in known else [(start, ahead := steps(start), iter(ahead))]
    entered, is_cyclic = {start}, False
    while trail:
        module, ahead, remaining = trail[-1]
        onward = (each.module for each, goes_on in remaining if goes_on)
        further = next((each for each in onward if each not in known and each not in found), None)
        if further is None:
            found[module] = list(dict.fromkeys(_results(ahead, ChainMap(found, known))))
            trail.pop()
        elif further in entered:
            is_cyclic = True
        else:
            entered.add(further)
            trail.append((further, ahead := steps(further), iter(ahead)))
    # Inside a cycle, only the answer for the start is whole.
    known |= {start: found[start]} if is_cyclic else found
    return [each for each in known[start] if each.module != start]


def _results(steps: list[_Step], known: Mapping[str, list[Origin]]) -> Iterator[Origin]:
    for origin, goes_on in steps:
        for each in known.get(origin.module, []) if goes_on else [origin]:
            yield Origin(each.module, each.sure and origin.sure)


@once
def stars_of(contents: Contents) -> Stars:
    return Stars(contents)
