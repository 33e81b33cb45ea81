"""Where code that left one module has reappeared."""

import re
from collections import Counter
from functools import cached_property

from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.sweep import Sweep
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.source import Source
from wheelgate.analysis.visibility import is_test_code
from wheelgate.wheel.modules import Module, module_name

_DEFINITION = rb"(?m)^(?:(?:class|def|async def) +(\w+)|([A-Z]\w*) *(?::[^=\n]+)?=[^=])"
# A name that arrives in more modules than this, such as `main`, points nowhere.
_MAX_HOMES = 8


class Moves:
    """`arrivals` are the candidate's added and changed files."""

    def __init__(self, old: Contents, new: Contents, arrivals: list[str]) -> None:
        self._old = old
        self._new = new
        self._homes: dict[str, list[str]] = {}
        named = ((path, module_name(path)) for path in arrivals if not is_test_code(new, path))
        self._arrivals = {path: name for path, name in named if name and not path.endswith(".pyi")}
        self._sweep = Sweep(new, self._arrivals)

    def of_name(self, name: str) -> str | None:
        """The one module that newly defines `name`."""
        homes = self._homes_of(name)
        return homes[0] if len(homes) == 1 else None

    def of_module(self, module: Module, inner: list[Module]) -> str | None:
        """A package has moved if most of what it held has, and to one place."""
        holders = [
            each
            for each in (module, *inner)
            if each.compiled or (each.source and self._has_code(each.source))
        ]
        votes: Counter[str] = Counter()
        for each in holders:
            if home := self._of_file(each):
                votes[home.removesuffix(each.name.removeprefix(module.name))] += 1
        return next((home for home, count in votes.most_common(1) if count * 2 >= len(holders)), None)

    def _has_code(self, path: str) -> bool:
        return not path.endswith("__init__.py") or bool(_names_in(self._old, path))

    def _of_file(self, module: Module) -> str | None:
        namesakes = self._namesakes.get(last_part(module.name), [])
        if not module.source:
            return namesakes[0] if len(namesakes) == 1 else None
        if self._old.size(module.source) and (copies := self._copies.get(self._old.digest(module.source))):
            return (
                copies[0] if len(copies) == 1 else next((each for each in copies if each in namesakes), None)
            )
        names = _names_in(self._old, module.source)
        homes = [self._homes_of(name) for name in sorted(names)]
        votes = Counter(home for each in homes if len(each) <= _MAX_HOMES for home in each)
        best = max(
            votes,
            key=lambda home: (votes[home], last_part(home) == last_part(module.name), home),
            default=None,
        )
        return best if best and votes[best] * 2 > len(names) else None

    def _homes_of(self, name: str) -> list[str]:
        for path, module in self._sweep.more_for(name):
            for gained in _names_in(self._new, path) - _names_in(self._old, path):
                self._homes.setdefault(gained, []).append(module)
        return self._homes.get(name, [])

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


def _names_in(contents: Contents, path: str) -> frozenset[str]:
    return (contents.fact(path, _defined) if path in contents else None) or frozenset()


def _defined(source: Source) -> frozenset[str]:
    """The functions, classes and constants at the left margin."""
    return frozenset(
        (name or constant).decode() for name, constant in re.findall(_DEFINITION, source.content)
    )
