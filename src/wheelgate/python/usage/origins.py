"""The names by which a wheel's code can get at some packages."""

from collections import defaultdict

from wheelgate.memo import once, once_each
from wheelgate.python.index.classes import ancestors_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.summary.model import Import
from wheelgate.python.usage.frames import frame_of
from wheelgate.python.usage.references import Reference, lies_in
from wheelgate.wheel.modules import lineage, package_of


def import_reference(index: Index, path: str, binding: Import) -> Reference | None:
    """None for an import from the wheel itself."""
    source, target = binding.source(package_of(path)), binding.target(package_of(path)).removesuffix(".*")
    if target in index.modules or (source in index.modules and index.modules[source].source):
        return None
    return Reference(target, "module" if target == source else "name")


@once_each
def origins_in(index: Index, packages: frozenset[str]) -> dict[str, set[Reference]]:
    """By name, in whichever file: what it imports from the packages, stands for there, or descends from."""
    origins: dict[str, set[Reference]] = defaultdict(set)
    for binding, reference in (each for each in _imports(index) if lies_in(each[1].dotted, packages)):
        around = (
            each for each in lineage(reference.dotted) if not binding.member and lies_in(each, packages)
        )
        for name in (binding.name, binding.member or binding.module):
            origins[name] |= {reference, *map(Reference, around)}
    for path, summary in index.files.summaries.items() if origins else ():
        for name in summary.bound:
            target = frame_of(index, path).meaning(name)
            for each in ancestors_of(index, target) if isinstance(target, Definition) else [target]:
                if isinstance(each, Outside) and lies_in(each.dotted, packages):
                    origins[name].add(Reference(each.dotted))
    return dict(origins)


@once
def _imports(index: Index) -> list[tuple[Import, Reference]]:
    return [
        (each, reference)
        for path, summary in index.files.summaries.items()
        for each in summary.all_imports
        if (reference := import_reference(index, path, each))
    ]
