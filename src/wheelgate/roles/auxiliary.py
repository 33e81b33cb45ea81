"""Tells the wheel's own code from Python files that only ride along, and for whom a module is written."""

import re

from wheelgate.memo import once_each
from wheelgate.python.versions.environments import (
    EVERYWHERE,
    Environments,
    on_pythons,
    on_systems,
    systems_named,
)
from wheelgate.roles.django_apps import is_django_app
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.visibility import is_product
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.tags import PYTHONS

_STRAY_TOP_LEVEL = frozenset({"build", "doc", "example", "samples", "scripts", "test"})
_MATERIAL = (
    r"(?:\w*_)?(?:templates?|examples?|samples|demos?|fixtures|test_?data|scaffold(?:s|ing)?|skeletons?"
    r"|vendored|typeshed|benchmarks)|node_modules"
)
_DATA_FOLDERS = frozenset({"data", "resources", "assets", "static", "files", "stubs"})


@once_each
def is_auxiliary_file(contents: Contents, path: str) -> bool:
    """Tests, examples, templates, vendored code and data: they count only if real code imports them."""
    *folders, filename = path.split("/")
    if not is_product(contents, path):
        return True
    suspect = (
        module_name(path) is None
        or re.fullmatch(r"setup\.py|benchmark_\w+\.py|\w+_benchmarks?\.py", filename)
        or not _STRAY_TOP_LEVEL.isdisjoint(folders[:1])
        or any(_holds_material(contents, "/".join(folders[: depth + 1])) for depth in range(1, len(folders)))
    )
    return suspect and path not in migration_paths(contents)


@once_each
def _holds_material(contents: Contents, folder: str) -> bool:
    name, is_package = folder.rpartition("/")[2], f"{folder}/__init__.py" in contents
    if re.fullmatch(_MATERIAL, name.lower()):
        return not (is_package and is_django_app(contents, folder) and "_" not in name)
    return name in _DATA_FOLDERS and not is_package


def implied_environments(module: str) -> Environments:
    """What a name such as `_win32` or `compat_py310` says of a module that no statement imports."""
    _, _, name = module.partition(".")
    systems = systems_named(name)
    environments = on_systems(systems) if systems else EVERYWHERE
    if found := re.search(r"(?<![a-z])py(?:thon)?_?([23])_?(\d{0,2})(?![a-z\d])", name):
        first = (int(found[1]), int(found[2] or 0))
        environments &= on_pythons(python for python in PYTHONS if python[0] == first[0] and python >= first)
    return environments
