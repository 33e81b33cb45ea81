"""The names that loading takes from the wheel's own modules with a dot, as in `class Job(base.Task)`."""

from collections.abc import Collection, Iterable, Iterator

from wheelgate.memo import once_each
from wheelgate.python.imports import possible_importers
from wheelgate.python.model import Block, Import
from wheelgate.python.namespaces import namespace_of
from wheelgate.python.on_load import LoadPart, attributes_read, attributes_written, parts_with
from wheelgate.python.reader import model_of
from wheelgate.python.resolver import resolver_of
from wheelgate.python.side_effects import ANY_NAME, attribute_set
from wheelgate.python.source import Statement
from wheelgate.python.targets import OwnModule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import package_of, parents_of


class Attribute(Import, eq=False):
    """`module.member`. It asks as much of the module as `from module import member` does."""

    # The word before the last dot.
    spelled: str = ""

    def is_set_by(self, model: Block) -> bool:
        return any(attribute_set(model, self.spelled, each) is not None for each in (self.member, ANY_NAME))


def attributes_taken(contents: Contents, path: str, parts: Iterable[LoadPart]) -> Iterator[Attribute]:
    """Those that these parts of the file are sure to take on load."""
    modules = _modules_bound(contents, path)
    for part in parts if modules else ():
        text, model = part.text, part.blocks[0]
        if "." not in text or part.is_import or not any(local in text for local in modules):
            continue
        for (*before, name), line, condition in attributes_read(part):
            owner = ".".join([modules.get(before[0], "?"), *before[1:]])
            if condition.sure and _is_plain_module(contents, owner):
                place = Statement(model.source, condition, "block", line, 0, line, 0)
                yield Attribute("", place, owner, name, spelled=before[-1])


def attributes_naming(
    contents: Contents, path: str, names: Collection[str], owners: Collection[str]
) -> Iterator[Attribute]:
    """Those of the file that stand for one of the dotted `names`, whose parents are all among `owners`."""
    if (model := model_of(contents, path, needed=False)) is None:
        return
    words = {
        word
        for local, module in _modules_bound(contents, path).items()
        if module in owners
        for chain in attributes_written(model, local)
        for length, word in enumerate(chain, 1)
        if ".".join([module, *chain[:length]]) in names
    }
    parts = (part for word in sorted(words) for part in parts_with(model, word))
    yield from (each for each in attributes_taken(contents, path, parts) if each.target("") in names)


@once_each
def files_filling(contents: Contents, module: str) -> list[str]:
    """Those that import the module, and set attributes of computed names on it."""
    paths = contents.containing(b"setattr", possible_importers(contents, module))
    return [
        path
        for path in paths
        if (model := model_of(contents, path, needed=False))
        and any(
            attribute_set(model, local, ANY_NAME) is not None
            for local, named in _modules_bound(contents, path).items()
            if named == module
        )
    ]


@once_each
def _modules_bound(contents: Contents, path: str) -> dict[str, str]:
    """The file's globals that can stand for nothing but one module of the wheel."""
    model, package, found = model_of(contents, path, needed=False), package_of(path), {}
    if model is None or model.star_imports():
        return {}
    for name in {each.name for each in model.bindings if isinstance(each, Import)}:
        named = {
            _named(each, package) if isinstance(each, Import) else "" for each in model.bindings_of(name)
        }
        if len(named) == 1 and (module := named.pop()) in contents.modules:
            found[name] = module
    return found


def _named(statement: Import, package: str) -> str:
    return statement.target(package) if statement.member else statement.origin


@once_each
def _is_plain_module(contents: Contents, name: str) -> bool:
    """Not one that is compiled or shared, or whose package gives its name to something else."""
    if name not in contents.modules or not contents.modules[name].source or contents.modules[name].compiled:
        return False
    resolver = resolver_of(contents)
    return not namespace_of(contents, name).is_shared and all(
        resolver.lookup(parent, inner.rpartition(".")[2]) == OwnModule(inner)
        for parent, inner in zip(parents_of(name), (*parents_of(name), name)[1:], strict=True)
    )
