"""Which of a source tree's modules its wheel would have, and under which names. Nothing is built."""

from collections.abc import Sequence

from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name

_USUAL_ROOTS = ("src/", "lib/", "python/")


def wheel_modules(tree: Contents, project: str, released: Sequence[str]) -> dict[str, str]:
    """Paths in the tree by dotted name. `released` are the paths in the last release's wheel, if there is one."""
    paths = [path for path in tree.paths if path.endswith(".py") and not is_auxiliary_file(tree, path)]
    shipped = [path for path in released if path.endswith(".py")]
    stem = project.replace("-", "_")
    root = _root(
        paths, [*shipped, f"{stem}/__init__.py", f"{project.replace('-', '/')}/__init__.py", f"{stem}.py"]
    )
    inside = {path.removeprefix(root): path for path in paths if path.startswith(root)}
    # Beside the packages of a flat layout lie scripts that no wheel has.
    packages = [path for path in inside if root or path.endswith("/__init__.py") or path == f"{stem}.py"]
    tops = {path.partition("/")[0] for path in shipped or packages}
    return {
        name: path
        for installed, path in inside.items()
        if installed.partition("/")[0] in tops and (name := module_name(installed))
    }


def _root(paths: list[str], landmarks: list[str]) -> str:
    """The folder that imports start from: where most of the `landmarks` lie, else a usual one."""
    known = set(paths)
    folders = {path[: end + 1] for path in paths for end in range(len(path)) if path[end] == "/"}
    packages = tuple(each for each in folders if f"{each}__init__.py" in known and each not in _USUAL_ROOTS)
    outside = sorted((each for each in folders if not each.startswith(packages)), key=len)
    roots = [*(each for each in _USUAL_ROOTS if each in folders), "", *outside]
    return max(roots, key=lambda root: sum(root + each in known for each in landmarks))
