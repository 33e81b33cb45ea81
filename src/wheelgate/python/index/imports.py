"""The import graph: which files import a module, and which files a module loads."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wheelgate.memo import once_each
from wheelgate.python.index.files import PythonFiles
from wheelgate.python.summary.lazy_modules import imports_on_load
from wheelgate.python.summary.model import Import
from wheelgate.python.versions.environments import EVERYWHERE, Environments
from wheelgate.wheel.modules import package_of, parents_of


class ImportSite(NamedTuple):
    path: str
    statement: Import
    # The dotted name that it imports.
    target: str
    # False if it is in a function, is `lazy`, or is a call of `import_module`.
    on_load: bool = True


class ImportGraph:
    def __init__(self, files: PythonFiles) -> None:
        self._files = files

    @once_each
    def imports_of(self, path: str) -> list[ImportSite]:
        """A file's imports on load."""
        package = package_of(path)
        imports = imports_on_load(self._files.summary(path), package)
        return [ImportSite(path, binding, binding.target(package)) for binding in imports]

    def importers(self, name: str) -> list[ImportSite]:
        """The imports of the dotted `name` or of something below it, other than those in the package `name`."""
        return self._importers.get(name, [])

    @cached_property
    def _importers(self) -> dict[str, list[ImportSite]]:
        importers: dict[str, list[ImportSite]] = {}
        for path, summary in self._files.summaries.items():
            package = package_of(path)
            around = {package, *parents_of(package)}
            later = list(summary.deferred_imports)
            if summary.lazy_modules:  # What it lists may load at any later time too.
                on_load = {site.statement for site in self.imports_of(path)}
                later += [each for each in summary.imports if each not in on_load]
            deferred = [ImportSite(path, it, it.target(package), False) for it in later]
            for site in self.imports_of(path) + deferred:
                for name in (*parents_of(site.target), site.target):
                    if name not in around:
                        importers.setdefault(name, []).append(site)
        return importers

    def files_loaded(self, name: str) -> Iterator[str]:
        """The source of a module, and then of the packages that importing it loads first."""
        for each in (name, *reversed(parents_of(name))):
            if (module := self._files.modules.get(each)) and module.source:
                yield module.source

    @once_each
    def surely_loaded(self, starts: tuple[str, ...]) -> dict[str, Environments]:
        """Each file that loading `starts` is sure to load, and to fail with, and where that is so."""
        loaded = dict.fromkeys(starts, EVERYWHERE)
        pending = list(loaded)
        while pending:
            for importer, statement, target, _ in self.imports_of(pending.pop()):
                condition = statement.condition
                where = condition.sure & loaded[importer] if condition.failure != "handled" else 0
                for path in self.files_loaded(target) if where else ():
                    if where & ~loaded.get(path, 0):
                        loaded[path] = loaded.get(path, 0) | where
                        pending.append(path)
        return loaded
