"""The runners on which cibuildwheel builds a project's wheels."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from wheelgate.sources.pyproject import read_pyproject, table_at
from wheelgate.wheel.tags import Tag, tags_of


class Runner(NamedTuple):
    """`system` is cibuildwheel's name for it, `builds` ends its identifiers and `tag` matches its wheels."""

    label: str
    system: str
    builds: tuple[str, ...]
    tag: str


_MACOS_ARM = Runner(
    "macos-latest", "macos", ("macosx_arm64", "macosx_universal2", "macosx_x86_64"), "*-macosx_*"
)
_USUAL = (
    Runner("ubuntu-latest", "linux", ("manylinux_x86_64", "musllinux_x86_64"), "*linux*_x86_64.whl"),
    _MACOS_ARM,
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
# Those that cibuildwheel builds for without being asked to.
_DEFAULT_INTERPRETERS = frozenset(
    [*(f"cp3{minor}" for minor in range(9, 20)), *(f"cp3{minor}t" for minor in range(14, 20))]
)
_NATIVE_ARCHS = frozenset({"auto", "auto64", "auto32", "native"})


class Matrix(NamedTuple):
    """`names_linux_archs` says that the project lists architectures, which one runner would have to emulate."""

    runners: list[str]
    names_linux_archs: bool
    # The runners build every wheel that the last release has.
    is_complete: bool


def find_matrix(folder: Path, released: Sequence[str]) -> Matrix | None:
    """`released` are the file names of the last release, which tell of architectures that only its CI knows."""
    tools = table_at(read_pyproject(folder), "tool")
    if "cibuildwheel" not in tools:
        return None

    def option(system: str, key: str) -> list[str]:
        value = table_at(tools, "cibuildwheel", system).get(key, table_at(tools, "cibuildwheel").get(key, ""))
        return (" ".join(map(str, value)) if isinstance(value, list) else str(value)).split()

    def is_selected(runner: Runner, identifier: str) -> bool:
        build, skip = option(runner.system, "build") or ["*"], option(runner.system, "skip")
        return _selects(build, identifier) and not _selects(skip, identifier)

    def builds(runner: Runner, tag: Tag) -> bool:
        platform = re.sub(r"(linux|macosx)(?:\d+|_\d+_\d+)", r"\1", tag.platform)
        if runner == _MACOS_ARM and platform.removeprefix("macosx_") not in {
            *option("macos", "archs"),
            "arm64",
        }:
            return False
        pythons = _DEFAULT_INTERPRETERS if tag.abi in ("abi3", "none") else {tag.abi} & _DEFAULT_INTERPRETERS
        return platform in runner.builds and any(
            is_selected(runner, f"{each}-{platform}") for each in pythons
        )

    def is_released(runner: Runner) -> bool:
        return any(fnmatch(name, runner.tag) for name in released)

    def is_wanted(runner: Runner) -> bool:
        archs = set(option(runner.system, "archs")) - _NATIVE_ARCHS
        if runner == _LINUX_ARM:
            return is_released(runner) or bool(archs & {"aarch64", "all"})
        # The usual runner cross-compiles the architectures that the project lists.
        return is_released(runner) and not archs

    wanted = [*([each for each in _USUAL if is_released(each)] or _USUAL), *filter(is_wanted, _OTHERS)]
    runners = [
        runner
        for runner in wanted
        if any(is_selected(runner, f"{python}-{end}") for python in _INTERPRETERS for end in runner.builds)
    ] or [_USUAL[0]]
    built = (any(builds(runner, tag) for runner in runners for tag in tags_of(name)) for name in released)
    return Matrix(
        [each.label for each in runners],
        names_linux_archs=bool(set(option("linux", "archs")) - _NATIVE_ARCHS),
        is_complete=bool(released) and all(built),
    )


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
