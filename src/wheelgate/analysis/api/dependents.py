"""Finds the names in a wheel that are built on another: its re-exports, aliases and subclasses."""

import re
from collections.abc import Iterator

from wheelgate.analysis.api.facts import Binding, Class, Deferred, Import, Value
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.sweep import Sweep
from wheelgate.analysis.source import Source

# A module, and a name in it.
Name = tuple[str, str]

_FROM_IMPORT = r"from +([\w.]+) +import *(\((?:[^)#]++|#[^\n]*+)*+\)|(?:\\\n|[^\n])*+)"
_BASES = r"class +\w+(?:\[[^\n(]*\])? *\(([^:]*)"
_ALIAS = r"= *(\w++\.[\w.]++) *[#\n]"


class Dependents:
    """Errs towards too many, since each is then compared in full."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._sweep = Sweep(resolver.contents, resolver.contents.paths)
        # The modules that take a name from a module, or from one that only running them would tell.
        self._takers: dict[tuple[str | None, str], list[str]] = {}
        self._references: dict[str, dict[str, list[str]]] = {}

    def exist(self, module: str, name: str) -> bool:
        self._scan("import *")
        self._scan(name)
        keys = ((module, "*"), (module, name), (None, name))
        return any(key in self._takers for key in keys) or name in self._references_in(module)

    def of(self, module: str, name: str) -> Iterator[Name]:
        if not self.exist(module, name):
            return
        yield from ((importer, name) for importer in self._takers.get((module, "*"), ()))
        # Those of unknown origin are the same for every module, so once is enough.
        users = [module, *self._takers.get((module, name), ()), *self._takers.get((None, name), ())]
        if (None, name) in self._takers:
            self._takers[None, name] = []
        for user in users:
            yield from ((user, local) for local in self._references_in(user).get(name, ()))

    def _scan(self, text: str) -> None:
        for path, module in self._sweep.more_for(text):
            taker = self._resolver.modules[module]
            for origin, names in self._resolver.contents.fact(path, _taken) or ():
                source = origin and taker.absolute(origin)
                for name in names.split() if not source or source in self._resolver.modules else ():
                    self._takers.setdefault((source, name), []).append(taker.name)

    def _references_in(self, module: str) -> dict[str, list[str]]:
        if module not in self._references:
            space = self._resolver.namespace(module)
            references = self._references[module] = {}
            for names in (space.scope.bindings, space.scope.declared, space.companion.bindings):
                for local, bindings in names.items():
                    for word in {word for each in bindings for word in _words_in(each)}:
                        references.setdefault(word, []).append(local)
        return self._references[module]


def _words_in(binding: Binding) -> list[str]:
    match binding:
        case Import(name=str(name)):
            return [name]
        case Value(alias=str(alias)):
            return alias.split(".")
        case Deferred(text=text):
            header = re.search(f"(?m)^{_BASES}", text)
            return re.findall(r"\w+", header[1]) if header else []
        case Class(bases=bases):
            return [part for base in bases for part in base.split(".")]
    return []


def _taken(source: Source) -> list[tuple[str | None, str]]:
    """The names that a file imports, by origin, and under None those in `module.name` bases and aliases."""
    text = source.text
    taken: list[tuple[str | None, str]] = [
        (origin, " ".join(re.findall(r"\w+|\*", re.sub("#.*", "", names))))
        for origin, names in re.findall(_FROM_IMPORT, text)
    ]
    dotted = [*re.findall(_BASES, text), *re.findall(_ALIAS, text)]
    attributes = re.findall(r"\.(\w+)", " ".join(each for each in dotted if not each.startswith("self.")))
    return [*taken, (None, " ".join(set(attributes)))]
