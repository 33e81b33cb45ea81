"""The rule about the order in which modules load."""

from collections.abc import Iterator

from wheelgate.checks.imports.loading import entry_modules, loading_of, must_succeed
from wheelgate.checks.imports.suspects import changed_code
from wheelgate.python.cycles import EarlyUse, LoadOrder
from wheelgate.python.environments import Environments, extremes_of, supported_environments
from wheelgate.python.imports import imports_naming, imports_of
from wheelgate.python.on_load import run_alike
from wheelgate.python.patching import is_set_elsewhere
from wheelgate.python.reader import model_of
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, module_name, package_of, parents_of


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
    in a Django app, whose order Django sets.
    """
    old, new = comparison.old, comparison.new
    if not (starts := _changed_modules(comparison)):
        return
    for environment in extremes_of(supported_environments(new)):
        order, before = LoadOrder(new, environment), LoadOrder(old, environment)
        surely, possibly = (LoadOrder(new, environment, eager=each, calls=True) for each in (False, True))
        for first, suspected in _failures(new, order, starts, environment):
            use = surely.first_import(first) if _is_new(comparison, before, first, suspected) else None
            if use and not is_set_elsewhere(new, use.module.rpartition(".")[2], use.name, bool):
                is_certain = possibly.first_import(first) is not None and not _is_in_django_app(new, first)
                yield _violation(new, first, use, is_certain)
        if not order.depends_on_environment:
            break


def _changed_modules(comparison: Comparison) -> list[str]:
    """Those that run other statements on load, and those that they used to import."""
    old, new, found = comparison.old, comparison.new, set()
    for path in changed_code(comparison):
        model, before = model_of(new, path), model_of(old, path, needed=False) if path in old else None
        if model and (before is None or not run_alike(before, model)):
            targets = (each.target(package_of(path)) for each in imports_of(old, path)) if before else ()
            found |= {module_name(path) or "", *(name for target in targets for name in lineage(target))}
    return sorted(name for name in found if name in new.modules and new.modules[name].source)


def _failures(
    contents: Contents, order: LoadOrder, starts: list[str], environment: Environments
) -> Iterator[tuple[str, EarlyUse]]:
    """Each cycle is tried by itself, and a failure is then confirmed from a public module."""
    for group in order.cycles_from(starts):
        # A package loads before its modules, so those that share one in the group start the same way.
        entries = sorted(each for each in group if group.isdisjoint(parents_of(each)))
        loaded_by_entry = {
            module
            for entry in entries
            if contents.modules[entry].is_package
            for module in order.loaded_by(entry, group)
            if module.startswith(f"{entry}.")
        }
        failing = [each for each in sorted(group - loaded_by_entry) if order.first_import(each, group)]
        for module in failing:
            for first in _ways_in(contents, order, module, environment):
                if use := order.first_import(first):
                    yield first, use
                    break


def _ways_in(contents: Contents, order: LoadOrder, module: str, environment: Environments) -> Iterator[str]:
    """The module itself if users may import it, else the nearest such modules that import it."""
    scripts = entry_modules(contents)
    pending, seen = [module], {module}
    for each in pending:  # It grows on the way.
        path = contents.modules[each].source or ""
        is_offered = is_public(contents, each, path) and not is_auxiliary_file(contents, path)
        if (is_offered or each in scripts) and loading_of(contents).audience(
            path, must_succeed
        ) & environment:
            yield each
        else:
            fresh = sorted(order.importers_of(each) - seen)
            seen.update(fresh)
            pending += fresh


def _is_new(comparison: Comparison, before: LoadOrder, first: str, use: EarlyUse) -> bool:
    """A new module that leads into an old fault adds nothing."""
    old = comparison.old
    if first in old.modules and before.first_import(first):
        return False
    shipped = (module for module, _ in use.chain if module in old.modules)
    entry = next((module for module in shipped if module not in parents_of(use.chain[-1][0])), None)
    earlier = before.first_import(entry) if entry and is_public(old, entry, old.modules[entry].path) else None
    return earlier is None or earlier[:2] != use[:2]


def _is_in_django_app(contents: Contents, module: str) -> bool:
    """Django imports an app's models before anything else of it."""
    models = (contents.modules.get(f"{package}.models") for package in parents_of(module))
    paths = [each.source for each in models if each and each.source and each.name != module]
    return any(imports_naming(contents, path, "django") for path in paths)


def _violation(contents: Contents, first: str, use: EarlyUse, is_certain: bool) -> Violation:
    steps = [(contents.modules[module].path, line) for module, line in use.chain]
    (path, line), subject = steps[-1], f"{use.module}.{use.name}"
    message = (
        f"`import {first}` raises {use.error}: `{path}` uses `{subject}` while "
        f"`{subject if subject in contents.modules else use.module}` is still loading, before that name is bound."
    )
    chain = " → ".join(f"`{step}:{number}`" for step, number in steps)
    return Violation(
        subject, message, "", path, line, (f"The chain of imports: {chain}",), uncertain=not is_certain
    )
