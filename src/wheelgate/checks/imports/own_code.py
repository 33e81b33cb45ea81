"""Whether the wheel has the modules and names that its own code asks of it."""

from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.checks.imports.loading import loading_of
from wheelgate.checks.imports.providers import providers_of
from wheelgate.memo import once, once_each
from wheelgate.python.index.index import index_of
from wheelgate.python.index.module_aliases import supplier_of
from wheelgate.python.index.module_attributes import files_filling
from wheelgate.python.index.presence import Presence, presence
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Import
from wheelgate.python.versions.stdlib import standard_name
from wheelgate.roles.tests import is_test_code
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import Module, lineage, package_of, parents_of


class Gap(NamedTuple):
    """A dotted name that the wheel lacks. It is not `certain` if something unseen may supply it."""

    name: str
    certain: bool = True


class OwnCode:
    """`other` is the wheel on the other side. What it ships as a file is no trick of the import system."""

    def __init__(self, contents: Contents, other: Contents) -> None:
        self._contents = contents
        self._other = other
        self._index = index_of(contents)

    @once_each
    def owns(self, module: str) -> bool:
        """Whether this wheel is the one to supply it, rather than a sibling in a shared namespace."""
        if standard_name(module) and module.partition(".")[0] not in self._contents.modules:
            return False
        missing = self._first_missing(module)
        if missing is None:
            return True
        parent = missing.rpartition(".")[0]
        if parent and not self._is_shared(parent):
            return True
        named_like_project = canonicalize_name(parent) == self._contents.metadata.project
        providers = providers_of(self._contents)
        claimed = providers.extending(missing) if parent else providers.of(missing)
        return (self.was_shipped(missing) or named_like_project) and not claimed

    @once_each
    def module_gap(self, module: str) -> Gap | None:
        """For a module that the wheel `owns`."""
        contents = self._contents
        if (missing := self._first_missing(module)) is None:
            return None
        parent = missing.rpartition(".")[0]
        since = index_of(self._other) if self.was_shipped(missing) else None
        supplier = supplier_of(self._index, missing, since)
        if supplier and supplier.is_certain:
            return None
        if self.was_shipped(missing):
            is_doubtful = supplier or self._may_be_supplied(missing) or self._may_be_virtual(parent)
            return Gap(missing, certain=not is_doubtful)
        if self._may_be_virtual(parent) or self._may_be_supplied(missing):
            return None
        if missing in contents.modules and any(each.compiled for each in contents.modules.values()):
            return None  # A stub, for something that an extension may register.
        # A package may hand itself to a library that makes up its submodules from a table.
        spaces = [self._index.namespace(name) for name in lineage(parent) if name in contents.modules]
        makers = [each for each in spaces if each.filler or (supplier and each.path == supplier.path)]
        if any(last_part(missing) in each.summary.quoted for each in makers):
            return None
        return Gap(missing, certain=not (supplier or makers))

    def name_gap(self, module: str, name: str, importer: str) -> Gap | None:
        """For `from module import name` in the file `importer`, where `module` has no gap."""
        contents, dotted = self._contents, f"{module}.{name}"
        is_plain = dotted not in contents.modules and module in contents.modules
        if is_plain and isinstance(self._index.lookup(module, name), Definition | Outside):
            return None
        if self._exists(dotted) or not self._exists(module):
            return None
        if module not in contents.modules:  # A folder that is left with nothing but data.
            return Gap(module) if self.was_shipped(module) else None
        if dotted in contents.modules:  # Only its stub is left.
            return self.module_gap(dotted)
        found = self.presence(module, name)
        if found == "maybe" and self.was_shipped(dotted) and self.owns(dotted):
            return None if self._binds(module, name) else Gap(dotted, certain=self._is_shared(module))
        if found != "no" or self._passes_on(module, name, importer):
            return None
        if self._may_be_filled(module):
            return Gap(dotted, certain=False) if self.was_bound(dotted) else None
        return Gap(dotted, certain=not self._may_be_supplied(dotted))

    def presence(self, module: str, name: str) -> Presence:
        """What tests patch in does not count."""
        return presence(self._contents, module, name, lambda path: not is_test_code(self._contents, path))

    def is_bundled(self, name: str, importer: str) -> bool:
        """Whether the wheel holds a copy in some folder, and has a means to put that on the search path."""
        contents = self._contents
        if not (folder := _inner_names(contents).get(name)):
            return False
        loaded = self._index.graph.files_loaded
        around = [importer, *loaded(package_of(importer)), *loaded(folder)]
        return any(self._index.summary(path).edits_search_path for path in around) or _has_path_file(contents)

    def was_shipped(self, name: str) -> bool:
        module = self._other.modules.get(name)
        return bool(module and (module.is_package or _has_code(module)))

    def was_bound(self, name: str) -> bool:
        module, _, last = name.rpartition(".")
        return module in self._other.modules and presence(self._other, module, last) == "yes"

    def _first_missing(self, module: str) -> str | None:
        return next((name for name in (*parents_of(module), module) if not self._exists(name)), None)

    def _exists(self, name: str) -> bool:
        module = self._contents.modules.get(name)
        if _has_code(module):
            return True
        if module and not module.is_package:
            return False
        return ("." in name and name.replace(".", "/") in _other_importables(self._contents)) or bool(module)

    def _is_shared(self, package: str) -> bool:
        """Whether it is a namespace package, and was one before: otherwise its `__init__` got lost."""
        found = ((side, name) for name in lineage(package) for side in (self._contents, self._other))
        return all(loading_of(side).is_namespace(name) for side, name in found if name in side.modules)

    def _may_be_virtual(self, parent: str) -> bool:
        """Whether `parent` can conjure up submodules, as `six` and compiled modules do."""
        modules = self._contents.modules
        if not (parent := next((name for name in lineage(parent) if _has_code(modules.get(name))), "")):
            return False
        space = self._index.namespace(parent)
        # Only a trick gives a module submodules.
        has_trick = not space.module.is_package and space.summary.may_register_modules
        return not space.module.source or space.summary.extends_path or has_trick

    def _may_be_supplied(self, name: str) -> bool:
        return bool(providers_of(self._contents).extending(name))

    def _may_be_filled(self, module: str) -> bool:
        """By other code. An empty module with a stub is there for nothing else."""
        contents = self._contents
        is_blank = contents.modules[module].stub and not self._index.namespace(module).summary.bindings
        fillers = files_filling(self._index, module)
        return bool(is_blank) or not all(is_test_code(contents, path) for path in fillers)

    def _binds(self, module: str, name: str) -> bool:
        return name in self._index.namespace(module).summary.bound

    def _passes_on(self, module: str, name: str, importer: str) -> bool:
        """Whether `module` only passes the name on, so that its own import is the one to judge."""
        source = self._contents.modules[module].source
        if source is None:
            return False
        if any(each.sure for each in self._index.stars.origins(module, name)):
            return True
        if source == importer:
            history = self._index.namespace(module).summary.history.get(name, ())
            return not all(isinstance(each, Import) for each in history)
        statements = self._index.summary(source).imports
        is_tried = any(each.member == name and each.condition.failure == "handled" for each in statements)
        return self._binds(module, name) and not is_tried


def _has_code(module: Module | None) -> bool:
    return bool(module and module.has_code)


@once
def _inner_names(contents: Contents) -> dict[str, str]:
    """The last part of each module's name, with the shallowest package that has such a module."""
    deepest_first = sorted(contents.modules, key=lambda name: -name.count("."))
    return {name.rpartition(".")[2]: name.rpartition(".")[0] for name in deepest_first}


@once
def _has_path_file(contents: Contents) -> bool:
    return any(path.endswith(".pth") and "/" not in path and "nspkg" not in path for path in contents.paths)


@once
def _other_importables(contents: Contents) -> frozenset[str]:
    """Any folder imports as a namespace package, and so do bytecode and libraries beside the source."""
    found: set[str] = set()
    for path in contents.paths:
        folder, _, filename = path.rpartition("/")
        if filename.endswith((".pyc", ".so", ".pyd", ".pyx")):
            found.add(f"{folder}/{filename.partition('.')[0]}")
        while folder and folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return frozenset(found)
