"""The runners on which cibuildwheel builds a project's wheels."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from wheelgate.sources.pyproject import read_pyproject, table_at


class Runner(NamedTuple):
    """`system` is cibuildwheel's name for it, `builds` ends its identifiers and `tag` matches its wheels."""

    label: str
    system: str
    builds: tuple[str, ...]
    tag: str


_USUAL = (
    Runner("ubuntu-latest", "linux", ("manylinux_x86_64", "musllinux_x86_64"), "*linux*_x86_64.whl"),
    Runner("macos-latest", "macos", ("macosx_arm64", "macosx_universal2", "macosx_x86_64"), "*-macosx_*"),
    Runner("windows-latest", "windows", ("win_amd64", "win32"), "*-win*.whl"),
)
_LINUX_ARM = Runner(
    "ubuntu-24.04-arm", "linux", ("manylinux_aarch64", "musllinux_aarch64"), "*linux*_aarch64.whl"
)
_OTHERS = (
    _LINUX_ARM,
    Runner("macos-15-intel", "macos", ("macosx_x86_64",), "*-macosx_*_x86_64.whl"),
    Runner("windows-11-arm", "windows", ("win_arm64",), "*-win_arm64.whl"),
)
_INTERPRETERS = [
    f"{kind}3{minor}{more}" for kind in ("cp", "pp") for minor in range(8, 20) for more in ("", "t")
]
_NATIVE_ARCHS = frozenset({"auto", "auto64", "auto32", "native"})


class Matrix(NamedTuple):
    """`names_linux_archs` says that the project lists architectures, which one runner would have to emulate."""

    runners: list[str]
    names_linux_archs: bool


def find_matrix(folder: Path, released: Sequence[str]) -> Matrix | None:
    """`released` are the file names of the last release, which tell of architectures that only its CI knows."""
    tools = table_at(read_pyproject(folder), "tool")
    if "cibuildwheel" not in tools:
        return None

    def option(system: str, key: str) -> list[str]:
        value = table_at(tools, "cibuildwheel", system).get(key, table_at(tools, "cibuildwheel").get(key, ""))
        return (" ".join(map(str, value)) if isinstance(value, list) else str(value)).split()

    def is_selected(runner: Runner) -> bool:
        build, skip = option(runner.system, "build") or ["*"], option(runner.system, "skip")
        names = (f"{interpreter}-{end}" for interpreter in _INTERPRETERS for end in runner.builds)
        return any(_selects(build, name) and not _selects(skip, name) for name in names)

    def is_released(runner: Runner) -> bool:
        return any(fnmatch(name, runner.tag) for name in released)

    def is_wanted(runner: Runner) -> bool:
        archs = set(option(runner.system, "archs")) - _NATIVE_ARCHS
        if runner == _LINUX_ARM:
            return is_released(runner) or bool(archs & {"aarch64", "all"})
        # The usual runner cross-compiles the architectures that the project lists.
        return is_released(runner) and not archs

    wanted = [*([each for each in _USUAL if is_released(each)] or _USUAL), *filter(is_wanted, _OTHERS)]
    runners = [each.label for each in wanted if is_selected(each)]
    return Matrix(runners or [_USUAL[0].label], bool(set(option("linux", "archs")) - _NATIVE_ARCHS))


def _selects(patterns: list[str], name: str) -> bool:
    return any(fnmatch(name, each) for pattern in patterns for each in _expanded(pattern))


def _expanded(pattern: str) -> list[str]:
    """`cp{39,310}-*` is two patterns."""
    before, _, rest = pattern.partition("{")
    choices, closed, after = rest.partition("}")
    if not closed:
        return [pattern]
    if ".." in choices:
        return _expanded(f"{before}*{after}")
    return [before + choice + end for choice in choices.split(",") for end in _expanded(after)]
