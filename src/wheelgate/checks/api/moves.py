"""Where code that left one module has reappeared."""

from collections import Counter
from functools import cached_property

from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Assignment, Binding, Block, Class, Nested
from wheelgate.roles.tests import is_test_code
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import Module, module_name

# A name that arrives in more modules than this, such as `main`, points nowhere.
_MAX_HOMES = 8
_FILLER = {"self", "cls", "__init__", "super", "str", "int", "bool"}


class Moves:
    """`arrivals` are the candidate's added and changed files."""

    def __init__(self, old: Contents, new: Contents, arrivals: list[str]) -> None:
        self._old = old
        self._new = new
        named = ((path, module_name(path)) for path in arrivals if not is_test_code(new, path))
        self._arrivals = {path: name for path, name in named if name and not path.endswith(".pyi")}

    def of_name(self, name: str, old: Binding) -> str | None:
        """The one module that newly defines `name`, as something like `old`."""
        homes = self._homes_of(name, old)
        return homes[0] if len(homes) == 1 else None

    def _homes_of(self, name: str, old: Binding) -> list[str]:
        homes = self._homes.get(name, [])
        return [home for home, new in homes if _resembles(old, new)] if len(homes) <= _MAX_HOMES else []

    def of_module(self, module: Module, inner: list[Module]) -> str | None:
        """A package has moved if most of what it held has, and to one place."""
        holders = [it for it in (module, *inner) if it.compiled or (it.source and self._has_code(it.source))]
        votes: Counter[str] = Counter()
        for each in holders:
            if home := self._of_file(each):
                votes[home.removesuffix(each.name.removeprefix(module.name))] += 1
        return next((home for home, count in votes.most_common(1) if count * 2 >= len(holders)), None)

    def _has_code(self, path: str) -> bool:
        return not path.endswith("__init__.py") or bool(_names_in(self._old, path))

    def _of_file(self, module: Module) -> str | None:
        namesakes = self._namesakes.get(stem := last_part(module.name), [])
        if not module.source:
            return namesakes[0] if len(namesakes) == 1 else None
        if self._old.size(module.source) and (copies := self._copies.get(self._old.digest(module.source))):
            return copies[0] if len(copies) == 1 else next(filter(namesakes.__contains__, copies), None)
        names = _names_in(self._old, module.source)
        votes = Counter(home for name, old in names.items() for home in self._homes_of(name, old))
        best = max(votes, key=lambda home: (votes[home], last_part(home) == stem, home), default=None)
        return best if best and votes[best] * 2 > len(names) else None

    @cached_property
    def _homes(self) -> dict[str, list[tuple[str, Binding]]]:
        homes: dict[str, list[tuple[str, Binding]]] = {}
        for path, module in sorted(self._arrivals.items()):
            names = _names_in(self._new, path)
            for gained in names.keys() - _names_in(self._old, path).keys():
                homes.setdefault(gained, []).append((module, names[gained]))
        return homes

    @cached_property
    def _copies(self) -> dict[bytes, list[str]]:
        copies: dict[bytes, list[str]] = {}
        for path, module in self._arrivals.items():
            copies.setdefault(self._new.digest(path), []).append(module)
        return copies

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        namesakes: dict[str, list[str]] = {}
        for module in dict.fromkeys(self._arrivals.values()):
            if module not in self._old.modules:
                namesakes.setdefault(last_part(module), []).append(module)
        return namesakes


@once
def moves_in(comparison: Comparison) -> Moves:
    return Moves(comparison.old, comparison.new, comparison.arrived)


def _resembles(old: Binding, new: Binding) -> bool:
    """Whether it is of the same kind, and keeps at least half of the words in the old code."""
    before, after = (_words(binding) - _FILLER - {binding.name} for binding in (old, new))
    return type(old) is type(new) and len(before & after) * 2 >= len(before)


def _words(binding: Binding) -> set[str]:
    words = {binding.name, *binding.statement.uses.words, getattr(binding, "value", "")} - {""}
    words.update(parameter.name for parameter in (binding.header.signature if binding.header else ()))
    return words.union(*map(_words, binding.block.bindings)) if isinstance(binding, Class) else words


def _names_in(contents: Contents, path: str) -> dict[str, Binding]:
    return _defined(index_of(contents).summary(path)) if path.endswith(".py") else {}


@once
def _defined(summary: Block) -> dict[str, Binding]:
    """Its functions, classes and constants."""
    plain = (binding for binding in summary.bindings if binding.condition.placement == "top")
    own = (binding for binding in plain if isinstance(binding, Nested | Assignment))
    return {each.name: each for each in own if isinstance(each, Nested) or each.name[0].isupper()}
