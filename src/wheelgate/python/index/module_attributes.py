"""The names that loading takes from the wheel's own modules with a dot, as in `class Job(base.Task)`."""

from wheelgate.memo import once_each
from wheelgate.python.index.imports import ImportSite
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import OwnModule
from wheelgate.python.summary.model import ANY_NAME, Import, Statement
from wheelgate.wheel.modules import package_of, parents_of


class Attribute(Import, frozen=True, eq=False):
    """`module.member`. It asks as much of the module as `from module import member` does."""


@once_each
def attributes_taken(index: Index, path: str) -> list[ImportSite]:
    """Those that the file is sure to take on load, and does not set itself."""
    summary, sites = index.summary(path), []
    for (*before, name), line, condition in summary.attribute_reads:
        owner = ".".join([_module_bound(index, (path, before[0])), *before[1:]])
        is_own = not summary.attributes_set.isdisjoint([(before[-1], name), (before[-1], ANY_NAME)])
        if not is_own and _is_plain_module(index, owner):
            taken = Attribute("", Statement(condition, "block", line), owner, name)
            sites.append(ImportSite(path, taken, f"{owner}.{name}"))
    return sites


def files_filling(index: Index, module: str) -> list[str]:
    """The files that import the module, and set attributes of computed names on it."""
    paths = index.files.setters(module.rpartition(".")[2], ANY_NAME)
    writes = ((path, *write) for path in paths for write in index.summary(path).attributes_set)
    owners = ((path, owner) for path, owner, name in writes if name == ANY_NAME)
    return [path for path, owner in owners if _module_bound(index, (path, owner)) == module]


@once_each
def _module_bound(index: Index, place: tuple[str, str]) -> str:
    """The one module that a file's global can stand for, or `?`."""
    path, name = place
    summary, package = index.summary(path), package_of(path)
    named = {each.bound_to(package) if type(each) is Import else "?" for each in summary.rebindings(name)}
    return named.pop() if len(named) == 1 and not summary.stars else "?"


@once_each
def _is_plain_module(index: Index, name: str) -> bool:
    """Not one that is compiled or shared, or whose package gives its name to something else."""
    if name not in index.modules or not index.modules[name].source or index.modules[name].compiled:
        return False
    return not index.namespace(name).is_shared and all(
        index.lookup(parent, inner.rpartition(".")[2]) == OwnModule(inner)
        for parent, inner in zip(parents_of(name), (*parents_of(name), name)[1:], strict=True)
    )
