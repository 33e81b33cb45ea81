"""The top-level folders that ship beside the product: docs, benchmarks and example projects."""

import re

from packaging.utils import canonicalize_name

from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.roles.tests import is_test_code
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import entry_points_of

_SIDE_FOLDERS = frozenset({"docs", "examples", "benchmarks"})
_EXAMPLE = re.compile(r"(?:sample|demo)_\w+|example\w*")


def is_side_material(contents: Contents, path: str) -> bool:
    top = path.partition("/")[0]
    return top in _SIDE_FOLDERS or top in example_packages(contents)


@once
def example_packages(contents: Contents) -> set[str]:
    """Those that are named like one, ship beside a product, and are used by nothing in it."""
    tops = {name: module for name, module in contents.modules.items() if "." not in name}
    named = {name for name, module in tops.items() if module.is_package and _EXAMPLE.fullmatch(name)}
    named -= _SIDE_FOLDERS | {name for name in named if canonicalize_name(name) == contents.metadata.project}
    others = (module.path for name, module in tops.items() if name not in named | _SIDE_FOLDERS)
    if not named or all(is_test_code(contents, path) for path in others):
        return set()
    started = {re.split("[.:]", entry.target)[0] for entry in entry_points_of(contents)}
    return {name for name in named - started if not _is_used(contents, name, named | _SIDE_FOLDERS)}


def _is_used(contents: Contents, package: str, beside: set[str]) -> bool:
    """A string counts, since frameworks take their apps and plugins by name."""
    users = index_of(contents).files.mentioning(package)
    return any(path.partition("/")[0] not in beside and not is_test_code(contents, path) for path in users)
