"""Whether the wheel has the modules and names that its own code asks of it."""

import re
from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.analysis.api.names import presence
from wheelgate.analysis.api.resolver import resolver_of
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.imports.graph import graph_of, imports_of
from wheelgate.analysis.imports.index import files_loaded
from wheelgate.analysis.imports.providers import providers_of
from wheelgate.analysis.imports.statements import package_of
from wheelgate.analysis.imports.stdlib import standard_name
from wheelgate.memo import once
from wheelgate.wheel.modules import Module

_IMPORT_TRICKS = (b"meta_path", b"sys.modules[", b"sys.modules.setdefault", b"sys.modules.update")


class Gap(NamedTuple):
    """A dotted name that the wheel lacks. It is not `certain` if something unseen may supply it."""

    name: str
    certain: bool = True


class OwnCode:
    """`other` is the wheel on the other side. What it ships as a file is no trick of the import system."""

    def __init__(self, contents: Contents, other: Contents) -> None:
        self._contents = contents
        self._other = other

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
        claimed = (
            providers_of(self._contents).extending(missing)
            if parent
            else providers_of(self._contents).of(missing)
        )
        return (self.was_shipped(missing) or named_like_project) and not claimed

    def module_gap(self, module: str) -> Gap | None:
        """For a module that the wheel `owns`."""
        contents = self._contents
        if (missing := self._first_missing(module)) is None:
            return None
        parent = missing.rpartition(".")[0]
        if self.was_shipped(missing):
            return Gap(
                missing, certain=not self._may_be_supplied(missing) and not self._may_be_virtual(parent)
            )
        if self._may_be_virtual(parent) or providers_of(contents).extending(missing):
            return None
        if missing in contents.modules and any(each.compiled for each in contents.modules.values()):
            return None  # A stub, for something that an extension may register.
        return Gap(missing, certain=not self._has_import_tricks(parent))

    def name_gap(self, module: str, name: str, importer: str) -> Gap | None:
        """For `from module import name` in the file `importer`, where `module` has no gap."""
        contents, dotted = self._contents, f"{module}.{name}"
        if self._exists(dotted) or not self._exists(module):
            return None
        if module not in contents.modules:  # A folder that is left with nothing but data.
            return Gap(module) if self.was_shipped(module) else None
        if dotted in contents.modules:  # Only its stub is left.
            return self.module_gap(dotted)
        found = presence(contents, module, name)
        if found == "maybe" and self.was_shipped(dotted) and self.owns(dotted):
            return None if self._binds(module, name) else Gap(dotted, certain=self._is_shared(module))
        if found != "no" or self._passes_on(module, name, importer):
            return None
        return Gap(dotted, certain=not self._may_be_supplied(dotted))

    def is_bundled(self, name: str, importer: str) -> bool:
        """Whether the wheel holds a copy in some folder, and has a means to put that on the search path."""
        contents = self._contents
        if not (folder := _inner_names(contents).get(name)):
            return False
        around = [importer, *files_loaded(contents, package_of(importer)), *files_loaded(contents, folder)]
        edits_path = contents.containing(re.compile(rb"sys\.(?:meta_)?path\b|addsitedir"), around)
        return bool(edits_path) or _has_path_file(contents)

    def was_shipped(self, name: str) -> bool:
        module = self._other.modules.get(name)
        return bool(module and (module.is_package or _has_code(module)))

    def _first_missing(self, module: str) -> str | None:
        parts = module.split(".")
        names = (".".join(parts[: n + 1]) for n in range(len(parts)))
        return next((name for name in names if not self._exists(name)), None)

    def _exists(self, name: str) -> bool:
        module = self._contents.modules.get(name)
        if _has_code(module):
            return True
        if module and not module.is_package:
            return False
        return ("." in name and name.replace(".", "/") in _other_importables(self._contents)) or bool(module)

    def _is_shared(self, package: str) -> bool:
        """Whether it is a namespace package, and was one before: otherwise its `__init__` got lost."""
        while package:
            for side in (self._contents, self._other):
                if package in side.modules and not graph_of(side).is_namespace(package):
                    return False
            package = package.rpartition(".")[0]
        return True

    def _may_be_virtual(self, parent: str) -> bool:
        """Whether `parent` can conjure up submodules, as `six` and compiled modules do."""
        modules = self._contents.modules
        while parent and not _has_code(modules.get(parent)):
            parent = parent.rpartition(".")[0]
        if not parent:
            return False
        source = modules[parent].source
        return not source or any(
            self._contents.containing(word, [source]) for word in (*_IMPORT_TRICKS, b"__path__")
        )

    def _has_import_tricks(self, package: str) -> bool:
        sources = []
        while package:
            module = self._contents.modules.get(package)
            sources += [module.source] if module and module.source else []
            package = package.rpartition(".")[0]
        return any(self._contents.containing(word, sources) for word in _IMPORT_TRICKS)

    def _may_be_supplied(self, name: str) -> bool:
        return bool(providers_of(self._contents).extending(name))

    def _binds(self, module: str, name: str) -> bool:
        return name in resolver_of(self._contents).namespace(module).scope.bindings

    def _passes_on(self, module: str, name: str, importer: str) -> bool:
        """Whether `module` only passes the name on, so that its own import is the one to judge."""
        source = self._contents.modules[module].source
        if source is None:
            return False
        if name in resolver_of(self._contents).stars(module).names:
            return True
        if source == importer:
            return self._defines(source, name)
        statements = imports_of(self._contents, source).statements
        is_tried = any(each.name == name and each.reach.failure == "handled" for each in statements)
        return self._binds(module, name) and not is_tried

    def _defines(self, path: str, name: str) -> bool:
        """For a module that imports from itself, which hides the earlier definition from the resolver."""
        definition = rb"(?m)^ *(?:(?:class|def|async def) %b\b|%b *[:=])" % ((re.escape(name.encode()),) * 2)
        return bool(self._contents.containing(re.compile(definition), [path]))


def _has_code(module: Module | None) -> bool:
    return bool(module and (module.source or module.compiled))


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
