"""Rules about what the compiler can tell: code that it refuses, and names that nothing binds."""

import sys
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from wheelgate.checks.imports.changed_files import changed_code, shipped_as
from wheelgate.checks.imports.loading import entry_modules, is_counted_on, loading_of, runs_ungated
from wheelgate.python.index.index import index_of
from wheelgate.python.index.presence import presence
from wheelgate.python.nodes import last_part
from wheelgate.python.parsing import compile_error
from wheelgate.python.summary.model import UnboundUse
from wheelgate.python.versions.environments import before, supported_environments
from wheelgate.python.versions.stdlib import PYTHON_2_BUILT_IN, standard_name
from wheelgate.roles.tests import is_test_code
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import running_pythons

_SCRIPT_FOLDERS = frozenset({"script", "scripts", "bin", "notebooks", "macros"})


@rule(
    "source-invalid",
    "error",
    subject="path",
    effect="Importing it raises SyntaxError.",
    fix="Mend that line.",
)
def source_invalid(comparison: Comparison) -> Iterator[Violation]:
    """A module parses, but does not compile.

    For example a late `__future__` import, `await` outside `async def`, `return` outside a function, a repeated
    parameter, or a `nonlocal` with nothing to refer to. The exempt files are those of `syntax-too-new`.
    It is only a warning if the wheel does not run on the Python that compiled it, if the file is not sure to be
    loaded, or if nothing imports it and it awaits at the top, as a script for a notebook may.
    """
    old, new = comparison.old, comparison.new
    for path in changed_code(comparison):
        if index_of(new).summary(path).error or (error := new.fact(path, compile_error)) is None:
            continue
        earlier = shipped_as(comparison, path)
        if earlier and not index_of(old).summary(earlier).error and old.fact(earlier, compile_error):
            continue
        reason, line = error
        is_script = reason.endswith("'await' outside function") and not loading_of(new).is_reached(path)
        is_counted = loading_of(new).environments_loading(path, runs_ungated) & supported_environments(new)
        is_certain = is_counted and sys.version_info[:2] <= max(running_pythons(new)) and not is_script
        message = f"`{path}` does not compile: {reason}."
        site = LoadSite(path, None, supported_environments(new))
        yield Violation(path, message, "", path, line, uncertain=not is_certain, sites=(site,))


@rule(
    "name-undefined",
    "warning",
    subject="dotted name",
    effect="That code raises NameError when it runs.",
    fix="Import or define the name.",
)
def name_undefined(comparison: Comparison) -> Iterator[Violation]:
    """Code newly uses a global name that nothing binds.

    The use may be new, or the import or definition may have gone. A name that is bound only under
    `TYPE_CHECKING` counts as unbound where it is evaluated. It is an error if loading the module is sure to
    run into it, unless the file is new and nothing imports it, as with a template. So is a name that loading
    is sure to evaluate before it is bound: a base that is defined further down, or a class in the annotations of
    its own methods, where they are not postponed.

    A name that is newly listed in `__all__` and never bound is a warning.

    There is no finding in a module that may come by names in other ways (a star import from outside the wheel,
    `globals()`, `exec`), for a name that any file sets on the module or on `builtins`, for Python 2's built-ins
    unless Python 3 is sure to meet one on load, or inside a `try` that catches `NameError`. From Python 3.14
    on, annotations are not evaluated.

    A runner may supply names to a script, which is a file that nothing imports. That is no finding in a folder
    such as `scripts`. Elsewhere the file must make a call for its effect, and use the name outside definitions.
    Then it is a warning, or no finding in a folder without `__init__.py`. A standard module, or a name that
    either wheel's file binds anywhere, is never put down to a runner.
    """
    old, new = comparison.old, comparison.new
    for path in loading_of(new).code if comparison.has_other_code else ():
        module, earlier = module_name(path), shipped_as(comparison, path)
        if not module or new.modules[module].source != path:
            continue
        unbound = index_of(new).summary(path).unbound_uses
        for name in sorted({use.name for use in unbound if not use.is_early}):
            if not (uses := _unbound_uses(new, path, name)):
                continue
            may_be_given = _may_come_from_runner(comparison, path, name, uses)
            if may_be_given and _lies_among_scripts(new, path):
                continue
            failing = _failing_on_load(new, path, uses)
            was = _unbound_uses(old, earlier, name) if earlier else []
            if not was or (failing and not _failing_on_load(old, earlier or "", was)):
                is_fatal = (
                    bool(failing) and not may_be_given and (path in old or loading_of(new).is_reached(path))
                )
                yield _undefined(f"{module}.{name}", path, failing or uses, is_fatal)
        for name in sorted({use.name for use in unbound if use.is_early} - PYTHON_2_BUILT_IN):
            if (uses := _too_early(new, path, name)) and not (earlier and _too_early(old, earlier, name)):
                is_fatal = path in old or loading_of(new).is_reached(path)
                yield _undefined(f"{module}.{name}", path, uses, is_fatal, "before that name is bound")
        yield from _listed_and_unbound(comparison, module, path)


def _may_come_from_runner(comparison: Comparison, path: str, name: str, uses: list[UnboundUse]) -> bool:
    """Whether the file is a script that nothing imports, and the name is no forgotten import."""
    old, new, module = comparison.old, comparison.new, module_name(path) or ""
    summary = index_of(new).summary(path)
    if standard_name(name) or name in summary.history or name in index_of(old).summary(path).history:
        return False
    spans = [range(each.line, each.end_line + 1) for each in summary.nested]
    is_used_at_top = any(not any(use.line in span for span in spans) for use in uses)
    is_run = is_used_at_top and any(statement.callee for statement in summary.statements)
    if not (is_run or _is_in_script_folder(path)):
        return False
    # Python itself loads these, and supplies no names.
    is_entry = path.endswith(("/__init__.py", "/__main__.py")) or module in entry_modules(new)
    is_entry |= canonicalize_name(module) == new.metadata.project
    return not (is_entry or index_of(new).graph.importers(module))


def _is_in_script_folder(path: str) -> bool:
    return not _SCRIPT_FOLDERS.isdisjoint(path.split("/")[1:-1])


def _lies_among_scripts(contents: Contents, path: str) -> bool:
    folder = path.rpartition("/")[0]
    return _is_in_script_folder(path) or (bool(folder) and f"{folder}/__init__.py" not in contents)


def _listed_and_unbound(comparison: Comparison, module: str, path: str) -> Iterator[Violation]:
    old, new = comparison.old, comparison.new
    summary = index_of(new).summary(path)
    names = index_of(new).stars.listed(module) if "__all__" in summary.bound else frozenset()
    if not (names := names.difference(summary.history)):
        return
    for name in sorted(names - index_of(old).stars.listed(module) if module in old.modules else names):
        if presence(new, module, name) == "no" or "." in name:
            yield Violation(
                f"{module}.{name}",
                f"`{path}` lists `{name}` in `__all__`, and nothing binds that name.",
                path=path,
                line=summary.bound["__all__"][0].line,
                effect=f"`from {module} import *` raises AttributeError.",
            )


def _too_early(contents: Contents, path: str, name: str) -> list[UnboundUse]:
    """Unless the module has some way to bind the name besides its statements."""
    index, module = index_of(contents), module_name(path) or ""
    summary = index.summary(path)
    is_supplied = (
        summary.stars
        or f"{module}.{name}" in contents.modules
        or index.namespace(module).other_means
        or name in summary.declared_global
        or any(index.files.setters(owner, name) for owner in ("builtins", last_part(module)))
    )
    uses = [use for use in summary.unbound_uses if use.name == name and use.is_early]
    return [] if is_supplied else _failing_on_load(contents, path, uses)


def _unbound_uses(contents: Contents, path: str, name: str) -> list[UnboundUse]:
    def counts(setter: str) -> bool:
        return not is_test_code(contents, setter)

    index, supported = index_of(contents), supported_environments(contents)
    if presence(contents, module_name(path) or "", name, counts) != "no":
        return []
    uses = [use for use in index.summary(path).unbound_uses if use.name == name and not use.is_early]
    uses = [use for use in uses if use.condition.possible & supported]
    # Code for both Pythons keeps these from Python 3 in too many ways to follow.
    if name in PYTHON_2_BUILT_IN:
        uses = [use for use in uses if use.on_load and use.condition.sure & supported & ~before((3, 0))]
    setters = (setter for owner in ("builtins", "__builtin__") for setter in index.files.setters(owner, name))
    return [] if any(map(counts, setters)) else uses


def _failing_on_load(contents: Contents, path: str, uses: list[UnboundUse]) -> list[UnboundUse]:
    sure = [each for each in uses if each.on_load and each.condition.sure & supported_environments(contents)]
    return sure if sure and loading_of(contents).environments_loading(path, is_counted_on) else []


def _undefined(
    subject: str, path: str, uses: list[UnboundUse], is_fatal: bool, why: str = "and nothing binds that name"
) -> Violation:
    when = "on load" if uses[0].on_load else "in a function"
    message = f"`{path}` uses `{subject.rpartition('.')[2]}` {when}, {why}."
    effect = "Importing the module raises NameError." if is_fatal else ""
    sites = tuple(LoadSite(path, each.line, each.condition.possible if each.on_load else 0) for each in uses)
    return Violation(
        subject,
        message,
        "",
        path,
        uses[0].line,
        kind="fails-on-load" if is_fatal else None,
        effect=effect,
        sites=sites,
    )
