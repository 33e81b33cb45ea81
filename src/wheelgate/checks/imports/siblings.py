"""Imports from the other projects that are checked in the same run."""

from collections.abc import Iterator

from packaging.version import InvalidVersion, Version

from wheelgate.checks.imports.faults import ImportFault
from wheelgate.checks.imports.loading import loading_of, must_succeed
from wheelgate.checks.imports.own_code import Gap, OwnCode
from wheelgate.graphs import reachable
from wheelgate.python.index.imports import ImportSite
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import supported_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import package_of
from wheelgate.wheel.requirements import needs_of


def sibling_faults(comparison: Comparison) -> Iterator[tuple[ImportFault, str]]:
    """Each with the name of the project whose candidate lacks what is imported."""
    old, new = comparison.old, comparison.new
    for sibling in (each for each in comparison.siblings if _may_be_installed_with(new, each.new)):
        now, before = OwnCode(sibling.new, sibling.old), OwnCode(sibling.old, sibling.new)
        shipped = {_gap(before, old, site) for site in _sites(old, sibling)}
        for site in _sites(new, sibling):
            path, statement, gap = site.path, site.statement, _gap(now, new, site)
            if gap is None or gap in shipped:
                continue
            if is_shipped_elsewhere(comparison, gap.name, lacking=sibling):
                continue
            loading, condition = loading_of(new), statement.condition
            loaded = supported_environments(new) & loading.environments_loading(path, must_succeed)
            if where := condition.possible & loaded:
                at_root = bool(condition.sure & where & loading.with_root.get(path, 0))
                is_certain = gap.certain and bool(condition.sure & where)
                fault = ImportFault("missing", gap.name, path, statement.line, where, at_root, is_certain)
                yield fault, sibling.new.metadata.name


def is_shipped_elsewhere(comparison: Comparison, module: str, lacking: Comparison) -> bool:
    """Whether another wheel of the run ships the module that `lacking` has not.

    If that is the importer itself, or had the module, the importer's requirements must also lead to its home.
    """
    wheels = [comparison.new, *(each.new for each in comparison.siblings), *comparison.unpaired]
    homes = {each.metadata.project for each in wheels if module in each.modules}
    homes.discard(lacking.new.metadata.project)
    if not homes or not (lacking is comparison or module in lacking.old.modules):
        return bool(homes)
    needs = {each.metadata.project: needs_of(each) for each in wheels}
    required = reachable([comparison.new.metadata.project], lambda project: needs.get(project, ()))
    return not homes.isdisjoint(required)


def _sites(contents: Contents, sibling: Comparison) -> Iterator[ImportSite]:
    """The imports on load from any top-level package of the sibling."""
    tops = {name for side in (sibling.old, sibling.new) for name in side.modules if "." not in name}
    sites = (site for path in loading_of(contents).code for site in index_of(contents).graph.imports_of(path))
    return (site for site in sites if site.target.partition(".")[0] in tops)


def _may_be_installed_with(contents: Contents, sibling: Contents) -> bool:
    """A requirement that leaves the sibling's new version out keeps users on an older one."""
    try:
        version = Version(sibling.metadata.version)
    except InvalidVersion:
        return False
    required = (need.requirement for need in needs_of(contents).get(sibling.metadata.project, ()))
    return all(each.specifier.contains(version, prereleases=True) for each in required if each)


def _gap(sibling: OwnCode, contents: Contents, site: ImportSite) -> Gap | None:
    statement, target = site.statement, site.target
    source = statement.source(package_of(site.path))
    is_ours = target in contents.modules or (source in contents.modules and contents.modules[source].source)
    if is_ours or statement.condition.failure == "handled" or source[:1] == "." or not sibling.owns(source):
        return None
    if gap := sibling.module_gap(source):
        return gap
    takes_name = statement.member not in ("", "*") and sibling.owns(target)
    return sibling.name_gap(source, statement.member, "") if takes_name else None
