"""The rule about whole modules and packages."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from wheelgate.analysis.api.moves import Moves
from wheelgate.analysis.api.removed_modules import is_missed, removed_modules
from wheelgate.analysis.requirements import Need, needs_of
from wheelgate.compare import Comparison
from wheelgate.memo import once
from wheelgate.plaintext import count, some_of
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.modules import module_name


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
    the code moved to if it reappears, and names any new requirement as its possible new home.

    A module is public if no part of its name starts with `_` (`__main__` is public) and it is not test
    code, vendored, or under a top-level `docs`, `examples` or `benchmarks`. Test code is `test_*.py`,
    `*_test.py`, `conftest.py` and any folder that holds tests, so a `test` package of helpers is API.
    `public.include` and `public.exclude` take globs of dotted names that overrule all this. Migrations,
    and folders that hold only them, have their own rules.

    A folder is a package if it holds a module, with or without `__init__.py`. `x.py`, `x/__init__.py` and
    `x.*.so` are the same module; `x.pyi` alone is none. A module that its package enters by name into
    `sys.modules` is not gone. Where such an alias or an import hook is only possible, the finding is a
    warning.
    """
    if not any(map(module_name, comparison.removed)):
        return
    homes = _new_requirements(comparison)
    for module, inner, supplier in removed_modules(comparison.old, comparison.new):
        message = f"The {'package' if module.is_package else 'module'} `{module.name}` is gone"
        if held := sum(is_missed(comparison.old, each) for each in inner):
            message += f", with {count(held, 'public module')} in it"
        if home := moves_in(comparison).of_module(module, inner):
            message += f": its code moved to `{home}`"
        elif module.name in comparison.new.modules:
            message += ": only its stub is left"
        message += "."
        if homes and not home:
            message += f" It may now live in the new requirement{'s' * (len(homes) > 1)} {some_of(homes)}."
        if supplier:
            message += f" It may still be importable, since {supplier} can supply it."
        fix = f"Leave a `{module.name}` that imports from `{home}`." if home else ""
        yield Violation(module.name, message, path=module.path, uncertain=bool(supplier), fix=fix)


@once
def moves_in(comparison: Comparison) -> Moves:
    return Moves(comparison.old, comparison.new, [*comparison.added, *comparison.changed])


def _new_requirements(comparison: Comparison) -> list[str]:
    """Those of the base install first, and among them those named after the project."""
    before, after = needs_of(comparison.old), needs_of(comparison.new)
    project = comparison.new.metadata.project

    def is_optional(needs: list[Need]) -> bool:
        return all(need.extras for need in needs)

    ignored = {canonicalize_name(extra) for extra in comparison.settings.dependencies.ignore_extras}
    arrived = [
        name
        for name, needs in after.items()
        if name not in ("", project)
        and (name not in before or is_optional(before[name]) > is_optional(needs))
        and not all(need.extras and need.extras <= ignored for need in needs)
    ]
    family = project.partition("-")[0]
    arrived.sort(key=lambda name: (is_optional(after[name]), not name.startswith(family), name))
    return [f"`{name}`" for name in arrived]
