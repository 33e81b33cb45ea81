"""Tells the wheel's own code from Python files that only ride along, and for whom a module is written."""

import re

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.imports.worlds import EVERYWHERE, Worlds, on_pythons, on_systems, systems_named
from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.analysis.tags import PYTHONS
from wheelgate.analysis.visibility import is_side_material, is_test_code, is_vendored
from wheelgate.wheel.modules import module_name

_STRAY_TOP_LEVEL = frozenset({"build", "doc", "example", "samples", "scripts", "test"})
_MATERIAL = (
    r"(?:\w*_)?(?:templates?|examples?|samples|demos?|fixtures|tests|test_?data|scaffold(?:s|ing)?|skeletons?"
    r"|vendored|typeshed|benchmarks)|node_modules"
)
_DATA_FOLDERS = frozenset({"data", "resources", "assets", "static", "files", "stubs"})


def rides_along(contents: Contents, path: str) -> bool:
    """Tests, examples, templates, vendored code and data: they count only if real code imports them."""
    *folders, filename = path.split("/")
    if is_test_code(contents, path) or is_vendored(path) or is_side_material(path):
        return True
    suspect = (
        module_name(path) is None
        or re.fullmatch(r"setup\.py|benchmark_\w+\.py|\w+_benchmarks?\.py", filename)
        or not _STRAY_TOP_LEVEL.isdisjoint(folders[:1])
        or any(
            re.fullmatch(_MATERIAL, folder.lower())
            or (folder in _DATA_FOLDERS and "/".join([*folders[: depth + 1], "__init__.py"]) not in contents)
            for depth, folder in enumerate(folders)
            if depth
        )
    )
    return suspect and path not in migration_paths(contents)


def implied_worlds(module: str) -> Worlds:
    """What a name such as `_win32` or `compat_py310` says of a module that no statement imports."""
    _, _, name = module.partition(".")
    systems = systems_named(name)
    worlds = on_systems(systems) if systems else EVERYWHERE
    if found := re.search(r"(?<![a-z])py(?:thon)?_?([23])_?(\d{0,2})(?![a-z\d])", name):
        first = (int(found[1]), int(found[2] or 0))
        worlds &= on_pythons(python for python in PYTHONS if python[0] == first[0] and python >= first)
    return worlds
