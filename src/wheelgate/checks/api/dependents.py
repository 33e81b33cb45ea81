"""Finds the names in a wheel that are built on another: its re-exports, aliases and subclasses."""

from collections.abc import Iterator

from wheelgate.python.mentions import files_mentioning, words_in
from wheelgate.python.model import Assignment, Binding, Class, Import
from wheelgate.python.reader import model_of
from wheelgate.python.resolver import Resolver
from wheelgate.roles.tests import is_test_code
from wheelgate.wheel.modules import absolute, module_name, package_of

# A module, and a name in it.
Name = tuple[str, str]


class Dependents:
    """Errs towards too many, since each is then compared in full. Test code offers nothing, and is left out."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._searched: set[str] = set()
        self._read: set[str] = set()
        # The modules that import a name from a module.
        self._importers: dict[Name, list[str]] = {}
        # The aliases and classes that name it as an attribute, of whichever module.
        self._by_attribute: dict[str, list[Name]] = {}
        # Within each module, the names that are made from another.
        self._references: dict[Name, list[str]] = {}

    def exist(self, module: str, name: str) -> bool:
        self._search("*")
        self._search(name)
        is_imported = (module, "*") in self._importers or (module, name) in self._importers
        return is_imported or name in self._by_attribute or (module, name) in self._references

    def of(self, module: str, name: str) -> Iterator[Name]:
        if not self.exist(module, name):
            return
        yield from ((importer, name) for importer in self._importers.get((module, "*"), ()))
        for user in (module, *self._importers.get((module, name), ())):
            yield from ((user, local) for local in self._references.get((user, name), ()))
        if name in self._by_attribute:  # They are the same for every module, so once is enough.
            yield from self._by_attribute[name]
            self._by_attribute[name] = []

    def _search(self, name: str) -> None:
        contents = self._resolver.contents
        for path in files_mentioning(contents, name) if name not in self._searched else ():
            if path in self._read:
                continue
            self._read.add(path)
            module = module_name(path)
            model = module and not is_test_code(contents, path) and model_of(contents, path, needed=False)
            for binding in model.bindings if module and model else ():
                self._note(module or "", path, binding)
            if module and model and "__getattr__" in model.bound:
                self._note_lazy(module)
        self._searched.add(name)

    def _note_lazy(self, module: str) -> None:
        for name in self._resolver.namespace(module).declared:
            self._by_attribute.setdefault(name, []).append((module, name))

    def _note(self, module: str, path: str, binding: Binding) -> None:
        if isinstance(binding, Import):
            origin = absolute(binding.module, package_of(path)) if binding.member else ""
            if origin in self._resolver.modules:
                self._importers.setdefault((origin, binding.member), []).append(module)
                self._references.setdefault((module, binding.member), []).append(binding.name)
            return
        if isinstance(binding, Class):
            bases = binding.head.partition(f" {binding.name}")[2]
            words, is_dotted = [each.decode() for each in words_in(bases)], "." in bases
        elif isinstance(binding, Assignment) and binding.alias:
            words, is_dotted = binding.alias.split("."), "." in binding.alias
        else:
            return
        for word in words:
            self._references.setdefault((module, word), []).append(binding.name)
            if is_dotted:
                self._by_attribute.setdefault(word, []).append((module, binding.name))
