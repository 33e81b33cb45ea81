"""Finds, in a whole wheel, the references into some packages."""

from wheelgate.memo import once, once_each
from wheelgate.python.index.classes import ancestors_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.summary.model import Class, Import
from wheelgate.python.usage.frames import frame_of
from wheelgate.python.usage.references import Reference, lies_in
from wheelgate.python.usage.trial import Trial
from wheelgate.wheel.modules import package_of


@once_each
def names_leading_into(index: Index, packages: frozenset[str]) -> set[str]:
    """Code that uses none of these names asks nothing of the packages."""
    names = {
        name
        for target, binding in _imports(index)
        if lies_in(target, packages)
        for name in (binding.name, binding.member or binding.module)
    }
    for path, summary in index.files.summaries.items() if names else ():
        for name in summary.bound:
            target = frame_of(index, path).meaning(name)
            is_class = isinstance(target, Definition) and target.as_class
            lineage = ancestors_of(index, target) if isinstance(target, Definition) and is_class else [target]
            if any(isinstance(each, Outside) and lies_in(each.dotted, packages) for each in lineage):
                names |= {name, "super"} if is_class else {name}
    return names


@once_each
def references_in(index: Index, question: tuple[str, frozenset[str]]) -> set[Reference]:
    """Those of one file into the packages, whether or not they can run."""
    path, packages = question
    names, summary = names_leading_into(index, packages), index.summary(path)
    imports = (each.line for each in summary.deferred_imports if lies_in(each.module, packages))
    if any(lies_in(each.module, packages) for each in summary.stars) or next(imports, None):
        return Trial(frame_of(index, path), packages).references
    if names.isdisjoint(summary.uses.names):
        return set()
    blocks = [summary, *(each.block for each in summary.bindings if isinstance(each, Class))]
    definitions = (each for block in blocks for each in block.nested.values())
    idle = {each.line for each in definitions if names.isdisjoint(each.statement.uses.names)}
    return Trial(frame_of(index, path), packages, is_idle=idle.__contains__).references


@once
def _imports(index: Index) -> list[tuple[str, Import]]:
    """Those from outside the wheel, each with its target."""
    found = (
        (each.target(package_of(path)), each)
        for path, summary in index.files.summaries.items()
        for each in (*summary.imports, *summary.deferred_imports)
    )
    return [(target, binding) for target, binding in found if target not in index.modules]
