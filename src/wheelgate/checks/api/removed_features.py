"""Removed modules that went with the function or module that used them, as an endpoint's models do."""

import re
from collections.abc import Iterator

from wheelgate.checks.api.differences import Loss
from wheelgate.checks.api.removed_modules import removed_modules
from wheelgate.checks.api.search import api_changes
from wheelgate.graphs import reachable
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.targets import Definition
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.modules import module_name, parents_of


def removed_features(comparison: Comparison) -> dict[str, list[str]]:
    """By the dotted name of a removed function or module, the removed modules that it led to.

    Each comes once. One that other code imported is no part of a feature.
    """
    old = index_of(comparison.old)
    tops = {
        each.name: removed.module.name
        for removed in removed_modules(comparison)
        for each in (removed.module, *removed.inner)
    }
    if not tops:
        return {}
    uses: dict[str, set[str]] = {}
    # For each removed module, the files that stay and lost a name from it, or a function that took one.
    offering: set[tuple[str, str]] = set()
    for change in api_changes(comparison):
        if isinstance(loss := change.difference, Loss) and isinstance(loss.old, Definition):
            if loss.old.module in tops:
                offering.add((tops[loss.old.module], change.module))
            elif modules := {tops[each] for each in _modules_in_annotations(old, loss.old) if each in tops}:
                uses[loss.old.dotted] = modules
                offering |= {(each, loss.old.module) for each in modules}
    shared = set()
    for top in dict.fromkeys(tops.values()):
        for importer in (module_name(site.path) or "" for site in old.graph.importers(top)):
            if importer in tops:
                uses.setdefault(tops[importer], set()).add(top)
            elif (top, importer) not in offering:
                shared.add(top)
    used = {name for modules in uses.values() for name in modules}
    features: dict[str, list[str]] = {}
    taken: set[str] = set()
    for root in (name for name in uses if name not in used):
        modules = set(reachable(uses[root], lambda name: uses.get(name, ()))) - taken - shared
        # Modules of one package are told of together as it is.
        is_spread = root not in tops or any(parents_of(name) != parents_of(root) for name in modules)
        if is_spread and len(modules) > 1:
            features[root] = sorted(modules)
            taken |= modules
    return features


def _modules_in_annotations(index: Index, function: Definition) -> Iterator[str]:
    for header in function.functions:
        for name in re.findall(r"[^\W\d][\w.]*", " ".join([*header.annotations, header.returns])):
            if isinstance(target := index.resolve(function.module, name, for_checker=True), Definition):
                yield target.module
