"""Imports on load from the other projects that are checked in the same run."""

from collections.abc import Iterator

from wheelgate.checks.imports.caps import excluding_need
from wheelgate.checks.imports.dependents import DependentCode
from wheelgate.checks.imports.faults import ImportFault
from wheelgate.checks.imports.loading import loading_of
from wheelgate.checks.imports.upstream import UpstreamWheel, upstream_change
from wheelgate.graphs import reachable
from wheelgate.python.index.index import index_of
from wheelgate.python.usage.handling import FailedUse
from wheelgate.python.usage.origins import import_reference
from wheelgate.python.usage.references import lies_in
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.requirements import needs_of


def sibling_faults(comparison: Comparison) -> Iterator[tuple[ImportFault, str]]:
    """Each with the name of the project whose candidate lacks what is imported."""
    for sibling in comparison.siblings:
        if not (comparison.has_other_code or sibling.has_other_code) or excluding_need(
            comparison.new, sibling
        ):
            continue
        change = upstream_change(sibling)
        failures = _failed_imports(comparison.new, change.new)
        shipped = (
            {each.fault.name for each in _failed_imports(comparison.old, change.old)} if failures else ()
        )
        for each in failures:
            name, condition = each.fault.name, each.condition
            if name not in shipped and not is_shipped_elsewhere(comparison, name, comparison.new, sibling):
                at_root = bool(condition.sure & loading_of(comparison.new).with_root.get(each.path, 0))
                is_certain = bool(condition.sure) and not each.doubt
                fault = ImportFault(
                    "missing", name, each.path, each.line, condition.possible, at_root, is_certain
                )
                yield fault, sibling.new.metadata.name


def is_import_on_load(failure: FailedUse) -> bool:
    """Those of a sibling are its own `import-missing`."""
    return failure.on_load and failure.reference.kind != "use" and not failure.fault.is_dynamic


def is_shipped_elsewhere(run: Comparison, module: str, importer: Contents, lacking: Comparison) -> bool:
    """Whether another wheel of the run ships the module that `lacking` has not.

    If that is the importer itself, or had the module, the importer's requirements must also lead to its home.
    """
    wheels = [importer, run.new, *(each.new for each in run.siblings), *run.unpaired]
    homes = {each.metadata.project for each in wheels if module in each.modules}
    homes.discard(lacking.new.metadata.project)
    if not homes or not (lacking.new is importer or module in lacking.old.modules):
        return bool(homes)
    needs = {each.metadata.project: needs_of(each) for each in reversed(wheels)}
    required = reachable([importer.metadata.project], lambda project: needs.get(project, ()))
    return not homes.isdisjoint(required)


def _failed_imports(contents: Contents, upstream: UpstreamWheel) -> list[FailedUse]:
    index = index_of(contents)
    paths = {
        path
        for path in loading_of(contents).code
        for site in index.graph.imports_of(path)
        if lies_in(site.target, upstream.packages)
        and (reference := import_reference(index, path, site.statement))
        and upstream.fault(reference)
    }
    failures = DependentCode(contents, upstream).failures(sorted(paths), lambda each: each.kind != "use")
    return [*filter(is_import_on_load, failures)]
