"""What a module's `__all__` lists, and what star imports bring."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from wheelgate.graphs import reachable
from wheelgate.memo import once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import Closure, Link, Term, Value, is_text, items_of
from wheelgate.python.index.files import PythonFiles


class Listing(NamedTuple):
    """A module's `__all__`. It is `complete` if every name is known, and `closed` if no function may add more."""

    names: frozenset[str] = frozenset()
    complete: bool = False
    closed: bool = False


class Origin(NamedTuple):
    """A module that binds or lists a name. The name is not `sure` to come past a computed `__all__`."""

    module: str
    sure: bool = True


# A result, or else a module to go on with.
_Step = tuple[Origin, bool]
_Steps = Callable[[str], list[_Step]]


class _Imports(NamedTuple):
    """One module's own star imports, the one that wins first."""

    # The names that they bind or list themselves, each with the rank of its import.
    names: dict[str, list[tuple[int, Origin]]]
    # Those that no complete `__all__` closes, by rank, and those of them that have star imports in turn.
    open: list[tuple[int, Origin]]
    passing_on: list[tuple[int, Origin]]


class _NearCalls(Library):
    """A list of names comes from a helper at most. Decorators in the same `if` may go much further."""

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        return depth < 2


class Stars:
    """With `promised`, a question is about the imports that only a type checker sees."""

    def __init__(self, files: PythonFiles, is_plain: Callable[[str], bool]) -> None:
        """`is_plain` tells whether a module's statements show every name that it has."""
        self.files = files
        self._is_plain: Callable[[str], bool] = lambda module: module in files.modules and is_plain(module)
        self._listings: dict[str, Listing | None] = {}
        self._imports: dict[tuple[str, bool], _Imports] = {}
        self._origins: dict[str, dict[str, list[Origin]]] = {}
        self._doubtful: dict[str, list[Origin]] = {}

    @cached_property
    def interpreter(self) -> Interpreter:
        """For the values that need no knowledge of any library."""
        return Interpreter(self, _NearCalls())

    def listing(self, module: str) -> Listing | None:
        """The `__all__` of the source, or else of the stub."""
        if module not in self._listings:
            self._listings[module] = Listing()  # For a list that is built from itself.
            files = self.files.modules[module]
            paths = filter(None, (files.source, files.stub))
            path = next((path for path in paths if "__all__" in self.files.summary(path).bound), None)
            self._listings[module] = self._listing_in(path) if path else None
        return self._listings[module]

    def listed(self, module: str) -> frozenset[str]:
        return listing.names if (listing := self.listing(module)) else frozenset()

    def _listing_in(self, path: str) -> Listing:
        summary, interpreter = self.files.summary(path), self.interpreter
        names: list[str | None] = list(summary.listing or ())
        if summary.listing is None:
            fuel = interpreter.fuel
            try:
                listed = interpreter.load(self.files.source(path), path).get("__all__")
                names = [*map(_name_in, items_of(listed))]
            except (TooMuchWorkError, RecursionError):
                return Listing()
            finally:
                interpreter.fuel = fuel
        # A loop may pass some names over.
        placements = {binding.condition.placement for binding in summary.history["__all__"]}
        complete = None not in names and "loop" not in placements
        # An `@export` decorator may fill an empty one.
        is_filled_later = not names and any(it.callee or it.uses.decorators for it in summary.statements)
        may_grow = is_filled_later or "__all__" in summary.changed_later
        return Listing(frozenset(filter(None, names)), complete, complete and not may_grow)

    def imported_by(self, module: str, promised: bool = False) -> list[str]:
        """The modules that its own star imports name."""
        files = self.files.modules[module]
        summary = self.files.summary(files.source or files.stub)
        stub = self.files.summary(files.source and files.stub)
        stars = summary.promised_stars + stub.stars if promised else summary.stars
        return [files.absolute(binding.module) for binding in stars]

    def origins(self, module: str, name: str, *, promised: bool = False) -> list[Origin]:
        """The modules that may bring the name, the one that wins first."""

        def steps(importer: str) -> list[_Step]:
            imports = self._imports_of(importer, promised and importer == module)
            own = [(rank, 0, origin) for rank, origin in imports.names.get(name, ())]
            passing_on = (entry for entry in imports.passing_on if name[:1] != "_" or not entry[1].sure)
            further = [(rank, 1, origin) for rank, origin in passing_on]
            return [(origin, bool(is_further)) for _, is_further, origin in sorted(own + further)]

        return _gathered(module, steps, {} if promised else self._origins.setdefault(name, {}))

    def offered_by(self, module: str) -> Mapping[str, object]:
        """The names of its own that `from module import *` may bind."""
        return self._offer(module).names

    def may_bring(self, module: str, name: str) -> bool:
        """Whether `from module import *` may bind the name."""
        imports = self._offer(module)
        is_open = imports.open and (not self._is_plain(module) or self.doubtful(module))
        return name in imports.names or bool(is_open or (imports.open and self.origins(module, name)))

    @once_each
    def _offer(self, module: str) -> _Imports:
        self._add(imports := _Imports({}, [], []), 0, module)
        return imports

    def doubtful(self, module: str) -> list[str]:
        """The modules behind its star imports that may bring more than they show, those from outside too."""

        def steps(importer: str) -> list[_Step]:
            imports = self._imports_of(importer, False)
            own = [(Origin(it.module), False) for _, it in imports.open if not self._is_plain(it.module)]
            return own + [(Origin(each.module), True) for _, each in imports.passing_on]

        return [each.module for each in _gathered(module, steps, self._doubtful)]

    def names(self, module: str, *, promised: bool = False) -> Iterator[str]:
        """All that are sure to come."""

        def imports(importer: str) -> _Imports:
            return self._imports_of(importer, promised and importer == module)

        def passed_on(importer: str) -> list[str]:
            return [origin.module for _, origin in imports(importer).passing_on if origin.sure]

        for importer in reachable([module], passed_on):
            brought = imports(importer).names.items()
            yield from (name for name, origins in brought if any(origin.sure for _, origin in origins))

    def _imports_of(self, importer: str, promised: bool) -> _Imports:
        if (importer, promised) not in self._imports:
            self._imports[importer, promised] = _Imports({}, [], [])  # An `__all__` may ask on the way.
            imports = _Imports({}, [], [])
            for rank, module in enumerate(reversed(self.imported_by(importer, promised))):
                self._add(imports, rank, module)
            self._imports[importer, promised] = imports
        return self._imports[importer, promised]

    def _add(self, imports: _Imports, rank: int, module: str) -> None:
        if (files := self.files.modules.get(module)) is None:
            imports.open.append((rank, Origin(module)))
            return
        summary, listing = self.files.summary(files.source or files.stub), self.listing(module)
        names = dict.fromkeys(listing.names if listing else (), Origin(module))
        if not (listing and listing.closed and files.source):
            origin = Origin(module, sure=listing is None)
            names = {name: origin for name in summary.bound if listing or name[0] != "_"} | names
            imports.open.append((rank, origin))
            imports.passing_on.extend([(rank, origin)] if summary.stars else [])
        for name, each in names.items():
            imports.names.setdefault(name, []).append((rank, each))


def _gathered(start: str, steps: _Steps, known: dict[str, list[Origin]]) -> list[Origin]:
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


def _name_in(value: Value) -> str | None:
    if isinstance(value, Term) and value.last.name == "__name__":
        return value.owner.last.name or None
    return value if is_text(value) else None
