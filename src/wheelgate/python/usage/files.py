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
            lineage = ancestors_of(index, target) if isinstance(target, Definition) else [target]
            if any(isinstance(each, Outside) and lies_in(each.dotted, packages) for each in lineage):
                names.add(name)
    return names


@once_each
def references_in(index: Index, question: tuple[str, frozenset[str]]) -> tuple[set[Reference], bool]:
    """Those of one file into the packages, whether or not they can run, and whether they are all."""
    path, packages = question
    names, summary = names_leading_into(index, packages), index.summary(path)
    # A star import brings names of its own, and `import_module` binds none.
    is_open = any(
        lies_in(it.module, packages)
        for it in summary.stars + summary.deferred_imports
        if it.name in ("*", "")
    )
    if not is_open and names.isdisjoint(summary.uses.names):
        return set(), True
    wanted = {*names, "super"}
    blocks = [summary, *(each.block for each in summary.bindings if isinstance(each, Class))]
    definitions = (each for block in blocks for each in block.nested.values() if not is_open)
    idle = {each.line for each in definitions if wanted.isdisjoint(each.statement.uses.names)}
    trial = Trial(frame_of(index, path), packages, is_idle=idle.__contains__)
    return trial.references, trial.is_whole


@once
def _imports(index: Index) -> list[tuple[str, Import]]:
    """Those from outside the wheel, each with its target."""
    found = (
        (each.target(package_of(path)), each)
        for path, summary in index.files.summaries.items()
        for each in (*summary.imports, *summary.deferred_imports)
    )
    return [(target, binding) for target, binding in found if target not in index.modules]
