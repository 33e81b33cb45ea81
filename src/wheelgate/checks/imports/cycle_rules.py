"""The rule about the order in which modules load."""

from collections.abc import Iterator

from wheelgate.checks.imports.loading import entry_modules, loading_of, must_succeed
from wheelgate.graphs import reachable
from wheelgate.python.index.cycles import EarlyUse, LoadOrder, load_order
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.lazy_modules import LAZY_SINCE
from wheelgate.python.versions.environments import (
    EVERYWHERE,
    Environments,
    before,
    extremes_of,
    supported_environments,
)
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name, parents_of


@rule(
    "import-cycle",
    "error",
    subject="dotted name",
    effect="A program that imports that module first fails, though others may work by the luck of their order.",
    fix="Bind the name before that import, or move one of the imports into a function.",
)
def import_cycle(comparison: Comparison) -> Iterator[Violation]:
    """Importing a public module reaches a name before it is bound.

    Imports are followed in the order in which Python runs them, starting from each public module and entry
    point as a user's first import would. The subject is the name that is taken too early, by `from … import`
    or as an attribute of a module that is still loading. The details show the chain.

    A cycle in which nothing is taken early is no finding, nor is one inside a `try` that catches the error, nor
    one that the baseline met from the same module. If the failure depends on imports under a condition that
    cannot be worked out, or of computed names, it is a warning where it happens without them. So it is
    in a Django app, whose order Django sets. Of the ways into one cycle, the hundred most at risk are tried.

    An import that `__lazy_modules__` lists runs in its place before Python 3.15, and else at its first use.
    """
    old, new = comparison.old, comparison.new
    if not comparison.has_other_code:
        return
    for environment in extremes_of(supported_environments(new)):
        order, earlier = load_order(index_of(new), environment), load_order(index_of(old), environment)
        surely, possibly = (
            LoadOrder(index_of(new), environment, eager=each, calls=True) for each in (False, True)
        )
        for first, suspected in _failures(new, order, environment):
            use = surely.first_import(first) if _is_new(comparison, earlier, first, suspected) else None
            if use and not index_of(new).files.setters(use.module.rpartition(".")[2], use.name):
                is_certain = possibly.first_import(first) is not None and not _is_in_django_app(new, first)
                where = environment if surely.depends_on_environment else EVERYWHERE
                yield _violation(new, first, use, is_certain, where)
        if not order.depends_on_environment:
            break


def _failures(
    contents: Contents, order: LoadOrder, environment: Environments
) -> Iterator[tuple[str, EarlyUse]]:
    """A cycle's failure is confirmed from a public module."""
    for module in order.failing_entries(frozenset(filter(None, map(module_name, loading_of(contents).code)))):
        for first in _ways_in(contents, order, module, environment):
            if use := order.first_import(first):
                yield first, use
                break


def _ways_in(contents: Contents, order: LoadOrder, module: str, environment: Environments) -> Iterator[str]:
    """The module itself if users may import it, else the nearest such modules that import it."""

    def is_way_in(name: str) -> bool:
        path = contents.modules[name].source or ""
        is_offered = is_public(contents, name, path) and not is_auxiliary_file(contents, path)
        is_loaded = loading_of(contents).environments_loading(path, must_succeed) & environment
        return (is_offered or name in entry_modules(contents)) and bool(is_loaded)

    nearest = reachable([module], lambda name: () if is_way_in(name) else sorted(order.importers_of(name)))
    return filter(is_way_in, nearest)


def _is_new(comparison: Comparison, order: LoadOrder, first: str, use: EarlyUse) -> bool:
    """A new module that leads into an old fault adds nothing."""
    old = comparison.old
    if first in old.modules and order.first_import(first):
        return False
    shipped = (module for module, _ in use.chain if module in old.modules)
    entry = next((module for module in shipped if module not in parents_of(use.chain[-1][0])), None)
    earlier = order.first_import(entry) if entry and is_public(old, entry, old.modules[entry].path) else None
    return earlier is None or earlier[:2] != use[:2]


def _is_in_django_app(contents: Contents, module: str) -> bool:
    """Django imports an app's models before anything else of it."""
    models = (contents.modules.get(f"{package}.models") for package in parents_of(module))
    paths = [each.source for each in models if each and each.source and each.name != module]
    return any(site.path in paths and site.on_load for site in index_of(contents).graph.importers("django"))


def _violation(
    contents: Contents, first: str, use: EarlyUse, is_certain: bool, where: Environments
) -> Violation:
    steps = [(contents.modules[module].path, line) for module, line in use.chain]
    (path, line), subject = steps[-1], f"{use.module}.{use.name}"
    message = (
        f"`import {first}` raises {use.error}: `{path}` uses `{subject}` while "
        f"`{subject if subject in contents.modules else use.module}` is still loading, before that name is bound."
    )
    chain = " → ".join(f"`{step}:{number}`" for step, number in steps)
    details: tuple[str, ...] = (f"The chain of imports: {chain}",)
    if not where & ~before(LAZY_SINCE) and any(
        index_of(contents).summary(it).lazy_modules for it, _ in steps
    ):
        details += ("`__lazy_modules__` has no effect before Python 3.15, and the wheel claims older ones.",)
    # The first module has to load too, though no line of it is at fault.
    sites = LoadSite(contents.modules[first].path, 0, where), LoadSite(path, line, where)
    return Violation(subject, message, "", path, line, details, uncertain=not is_certain, sites=sites)
