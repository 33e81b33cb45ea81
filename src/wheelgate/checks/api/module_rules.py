"""The rule about whole modules and packages."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from wheelgate.checks.api.causes import cause_of
from wheelgate.checks.api.deprecation import of_module
from wheelgate.checks.api.exposure import is_exported_module
from wheelgate.checks.api.moves import moves_in
from wheelgate.checks.api.removed_modules import is_missed, removed_modules
from wheelgate.plaintext import count, some_of
from wheelgate.python.index.index import index_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.requirements import Need, extras_of, is_ignored_extra, needs_of

# Many unrelated distributions and modules have these in their names.
_COMMON_WORDS = frozenset(
    {"python", "py", "django", "flask", "pytest", "sphinx", "types", "typing", "extensions", "core", "common"}
    | {"client", "api", "sdk", "cli", "lib", "utils", "tools", "base"}
)


@rule(
    "module-removed",
    "error",
    subject="dotted name",
    effect="Code that imports it fails with `ModuleNotFoundError`.",
    fix="Restore it, or leave a module under the old name that imports from the new one.",
)
def module_removed(comparison: Comparison) -> Iterator[Violation]:
    """A public module or package is gone.

    Only the topmost one is reported, and the names in it are not reported again. The message says where
    the code moved to if it reappears, and points to a new requirement that is named after the project or module.

    A module is public if no part of its name starts with `_` (`__main__` is public) and it is not test
    code, vendored, or under a top-level `docs`, `examples` or `benchmarks`. Nor is a second top-level
    package named like `sample_*`, `demo_*` or `example*` that nothing in the wheel uses. A name is only a hint:
    test code holds tests and no other code imports it, so `stats/t_test.py` and a `testing` package of helpers
    are API.
    `public.include` and `public.exclude` take globs of dotted names that overrule all this. Migrations,
    and folders that hold only them, have their own rules.

    A folder is a package if it holds a module, with or without `__init__.py`. `x.py`, `x/__init__.py` and
    `x.*.so` are the same module; `x.pyi` alone is none. An alias in `sys.modules` is a
    module too: it stands in for the one name that it sets, and removing it is a removal. The finding is a warning
    only if this release adds or changes something that may supply the module: an alias with a computed name, or
    a parent package's import hook, with the wheel's code that they use. So it is if the parent is newly compiled.

    A module was deprecated if it or a subpackage above it warned on import or said so in its docstring, or if
    all its functions and classes were, or all those that its package passed on.
    `export-removed` says how that is read.
    """
    if not removed_modules(comparison):
        return
    old = index_of(comparison.old)
    arrived = _new_requirements(comparison)
    for module, inner, supplier, is_alias in removed_modules(comparison):
        message = f"The {'package' if module.is_package else 'module'} `{module.name}` is gone"
        if held := [each.name for each in inner if is_missed(comparison.old, each)]:
            message += f", with {count(len(held), 'public module')} in it"
        home = None if is_alias else moves_in(comparison).of_module(module, inner)
        if is_alias:
            message += f": `{module.path}` no longer puts that alias into `sys.modules`"
        elif home:
            message += f": its code moved to `{home}`"
        elif module.name in comparison.new.modules:
            message += ": only its stub is left"
        deprecation = of_module(old, module.name, held)
        message += f". {deprecation.sentence()}"
        homes = [f"`{each}`" for each in arrived if _may_hold(comparison, each, module.name)]
        if homes and not home:
            message += f" It may now live in the new requirement{'s' * (len(homes) > 1)} {some_of(homes)}."
        doubt = f"It may still be importable, since {supplier} can supply it." if supplier else ""
        message = f"{message} {doubt}".rstrip()
        is_exported = deprecation.deprecated or any(
            is_exported_module(old, each) for each in (module.name, *held)
        )
        restore = f"Leave a `{module.name}` that imports from `{home}`" if home else "Restore it"
        yield Violation(
            module.name,
            message,
            path=module.path,
            uncertain=bool(supplier),
            runtime_doubt=doubt,
            fix=deprecation.advice(comparison.new.metadata.version, restore),
            cause=cause_of(comparison, module.name),
            audience="exported" if is_exported else "public",
            deprecated=deprecation.deprecated,
            promised=deprecation.promised,
        )


def _new_requirements(comparison: Comparison) -> list[str]:
    """Those of the base install first, and among them those named after the project."""
    before, after = needs_of(comparison.old), needs_of(comparison.new)
    project = comparison.new.metadata.project

    def is_optional(needs: list[Need]) -> bool:
        return all(need.extras for need in needs)

    ignored = {extra for extra in extras_of(comparison.new) if is_ignored_extra(comparison.new, extra)}
    arrived = [
        name
        for name, needs in after.items()
        if name not in ("", project)
        and (name not in before or is_optional(before[name]) > is_optional(needs))
        and not all(need.extras and need.extras <= ignored for need in needs)
    ]
    family = project.partition("-")[0]
    arrived.sort(key=lambda name: (is_optional(after[name]), not name.startswith(family), name))
    return [*arrived]


def _may_hold(comparison: Comparison, requirement: str, module: str) -> bool:
    """Whether it is named after the project or the module, or the wheel has handed over all its code."""
    project, words = comparison.new.metadata.project, {*requirement.split("-")}
    names = {*project.split("-"), *canonicalize_name(module).split("-")} - _COMMON_WORDS
    return bool(words & names) or requirement.startswith(f"{project}-") or not comparison.new.modules
