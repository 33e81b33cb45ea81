"""Which names a change of files may have affected, starting from the changed modules and working outwards."""

import re
from collections.abc import Iterator

from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Binding, Class, Deferred, Import, Value
from wheelgate.analysis.api.mentions import mentions_in
from wheelgate.analysis.api.namespaces import Namespace
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.source import Source
from wheelgate.wheel.modules import module_name

Name = tuple[str, str]


def touched_in(old: Resolver, new: Resolver, module: str) -> set[str]:
    """The baseline's names in a changed or removed module that may no longer mean what they did."""
    if module in new.modules and _has_same_outline(old, new, module):
        return set()
    before = old.namespace(module)
    if module not in new.modules:
        return _every_name(old, before)
    after = new.namespace(module)
    # Its relative imports start elsewhere, or it has other ways to supply a name.
    if before.module.is_package != after.module.is_package or _laziness(before) != _laziness(after):
        return _every_name(old, before)
    names = _rebound(before.scope.bindings, after.scope.bindings) | _rebound(
        before.scope.declared, after.scope.declared
    )
    names |= _rebound(before.companion.bindings, after.companion.bindings)
    if before.scope.listing != after.scope.listing or before.companion.listing != after.companion.listing:
        names |= (old.listed(module) or _every_name(old, before)) - new.listed(module)
    if _star_imports(before) != _star_imports(after):
        names |= _every_name(old, before) - before.scope.bindings.keys()
    elif before.scope.stars:
        names |= after.scope.bindings.keys() - before.scope.bindings.keys()
    return names


def _rebound(before: dict[str, tuple[Binding, ...]], after: dict[str, tuple[Binding, ...]]) -> set[str]:
    return {name for name, bindings in before.items() if after.get(name) != bindings}


def _every_name(resolver: Resolver, space: Namespace) -> set[str]:
    module, scope = space.module.name, space.scope
    starred = [*resolver.stars(module).names, *resolver.promised_stars(module).names]
    return {*scope.bindings, *scope.declared, *space.companion.bindings, *resolver.listed(module), *starred}


def _star_imports(space: Namespace) -> tuple[tuple[str, ...], ...]:
    return space.scope.stars, space.scope.declared_stars, space.companion.stars


def _laziness(space: Namespace) -> bool:
    """Searching the whole text for tricks only pays for a package."""
    return bool(space.dynamic_means) if space.module.is_package else "__getattr__" in space.scope.bindings


def _has_same_outline(old: Resolver, new: Resolver, module: str) -> bool:
    before, after = old.modules[module], new.modules[module]
    if (before.source, before.stub) != (after.source, after.stub):
        return False
    for path in filter(None, (before.source, before.stub)):
        if path not in old.contents.shared:
            outline = old.contents.fact(path, _outline_key)
            if outline is None or outline != new.contents.fact(path, _outline_key):
                return False
    return True


def _outline_key(source: Source) -> int:
    """Equal for files that differ only in function bodies, other than that of a module `__getattr__`."""
    outline, functions = source.split
    hooks = [each.text for each in functions if each.name == "__getattr__"]
    return hash((*filter(None, outline.split("\n")), *hooks))


class Dependents:
    """The names in a wheel that are built on another: its re-exports, aliases and subclasses."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._contents = resolver.contents
        self._mentions = mentions_in(resolver.contents)
        self._references: dict[str, dict[str, list[str]]] = {}
        self._star_importers: dict[str, list[str]] | None = None
        self._searched_everywhere: set[str] = set()

    def of(self, module: str, name: str) -> Iterator[Name]:
        """Errs towards too many, since each is then compared in full."""
        yield from ((importer, name) for importer in self._star_importers_of(module))
        for user in dict.fromkeys([module, *self._users(module, name)]):
            yield from ((user, local) for local in self._references_in(user).get(name, ()))

    def _users(self, module: str, name: str) -> Iterator[str]:
        if name in self._searched_everywhere:
            return
        paths, own = self._mentions.of(name), self._resolver.namespace(module).path
        if self._resolver.modules[module].is_package:  # `from . import name` never spells the package.
            self._searched_everywhere.add(name)
        elif paths - {own}:
            paths = paths & self._mentions.of(last_part(module))
        for path in sorted(paths - {own}):
            user = module_name(path) or module
            if user in self._references or f" {name} " in (
                self._contents.fact(path, _referenced_words) or ""
            ):
                yield user

    def _references_in(self, module: str) -> dict[str, list[str]]:
        if module not in self._references:
            space = self._resolver.namespace(module)
            references = self._references[module] = {}
            for names in (space.scope.bindings, space.scope.declared, space.companion.bindings):
                for local, bindings in names.items():
                    for word in {word for each in bindings for word in _words_in(each)}:
                        references.setdefault(word, []).append(local)
        return self._references[module]

    def _star_importers_of(self, module: str) -> list[str]:
        if self._star_importers is None:
            self._star_importers = {}
            for path in self._contents.containing(b"import *", self._mentions.paths):
                importer = self._resolver.modules[module_name(path) or module]
                for origin in self._contents.fact(path, _star_origins) or ():
                    self._star_importers.setdefault(importer.absolute(origin), []).append(importer.name)
        return self._star_importers.get(module, [])


def _words_in(binding: Binding) -> list[str]:
    match binding:
        case Import(name=str(name)):
            return [name]
        case Value(alias=str(alias)):
            return alias.split(".")
        case Deferred(text=text):
            header = re.search(r"(?m)^class +\w+([^:]*)", text)
            return re.findall(r"\w+", header[1]) if header else []
        case Class(bases=bases):
            return [part for base in bases for part in base.split(".")]
    return []


def _referenced_words(source: Source) -> str:
    """The words outside function bodies, which is where a name can be passed on."""
    return " ".join(["", *set(re.findall(r"\w+", source.split[0])), ""])


def _star_origins(source: Source) -> list[str]:
    return re.findall(r"from +([\w.]+) +import \*", source.text)
