"""The rule about files that compete for one module name."""

from collections import defaultdict
from collections.abc import Iterator

from wheelgate.plaintext import some_of
from wheelgate.python.index.index import index_of
from wheelgate.roles.tests import is_test_code
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, module_name
from wheelgate.wheel.tags import tags_of


@rule(
    "module-shadowed",
    "warning",
    subject="dotted name",
    effect="Python loads only one of them, so users may run stale code or miss a module.",
    fix="Delete the one that is left over, and build from a clean checkout: an old `build/` folder keeps files.",
)
def module_shadowed(comparison: Comparison) -> Iterator[Violation]:
    """Two shipped files claim one module name.

    A package `x/__init__.py` hides `x.py` and an extension module `x`. Either of those hides a folder `x/`
    that has no `__init__.py`, which counts if a module in it is imported, or could be in the baseline.
    An extension module beside its own source, as mypyc and Cython build them, is no conflict.

    Two modules or packages whose paths differ only by case are an error, unless the wheel is only for Linux: on
    macOS and Windows they install as one.
    """
    old, new = comparison.old, comparison.new
    yield from _new_case_clashes(comparison)
    touched = (*comparison.added, *comparison.removed)
    for name in sorted({each for path in touched for each in lineage(module_name(path) or "")}):
        if not (rivals := _rivals(new, name)) or _rivals(old, name) or is_test_code(new, rivals[0]):
            continue
        loaded, hidden = rivals
        if hidden.endswith("/"):
            inner = (
                each
                for each, module in new.modules.items()
                if module.path.startswith(hidden) and module.has_code
            )
            if not any(each in old.modules or index_of(new).graph.importers(each) for each in inner):
                continue
        message = f"`{loaded}` and `{hidden}` are both `{name}`, and Python never loads the second."
        yield Violation(name, message, path=hidden.rstrip("/"))


def _new_case_clashes(comparison: Comparison) -> Iterator[Violation]:
    old, new = comparison.old, comparison.new
    shipped = _case_clashes(old)
    for folded, names in _case_clashes(new).items():
        paths = [new.modules[name].path for name in names]
        if not set(names) <= set(shipped.get(folded, ())) and not all(
            is_test_code(new, each) for each in paths
        ):
            name = next((each for each in names if each not in old.modules), names[0])
            yield Violation(
                name,
                f"{some_of([f'`{path}`' for path in paths])} differ only by case.",
                path=new.modules[name].path,
                kind="case-clash",
                effect="On macOS and Windows they install as one, and importing the other name fails.",
            )


def _case_clashes(contents: Contents) -> dict[tuple[str, bool], list[str]]:
    """`X.py` and a package `x/` are two entries in their folder, and do not clash."""
    if all("linux" in tag.platform for tag in tags_of(contents.wheel.filename)):
        return {}
    names = defaultdict(list)
    for name, module in contents.modules.items():
        if module.source or module.is_package:
            names[name.casefold(), module.is_package].append(name)
    return {folded: found for folded, found in names.items() if len(found) > 1}


def _rivals(contents: Contents, name: str) -> tuple[str, str] | None:
    """The file that is loaded, and the file or folder that it hides."""
    module, folder = contents.modules.get(name), name.replace(".", "/")
    if module is None or not module.is_package:
        return None
    files = [
        *module.compiled,
        *(path for path in (f"{folder}/__init__.py", f"{folder}.py") if path in contents),
    ]
    inside = [path for path in files if path.startswith(f"{folder}/")]
    if not (beside := [path for path in files if path not in inside]):
        return None
    return (inside[0], beside[0]) if inside else (beside[0], f"{folder}/")
