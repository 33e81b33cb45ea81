"""Whether an interpreter looks for an extension module under the name that its file has."""

import re
from posixpath import basename

from wheelgate.checks.native.binaries import FORMATS
from wheelgate.wheel.tags import Machine, Runtime

_VERSIONED = r"(cpython-|cp|pypy)(\d)(\d+)([a-z]*)(?:-pp\d+)?(?:-(.+))?"
_STABLE = r"\.abi3(t?)(?:-(.+))?\.so"
# It added `.abi3t.so` and stable suffixes with a platform. Its free-threaded build loads no `.abi3.so`.
_NEW_STABLE_SUFFIXES = (3, 15)
# How the platform in a suffix starts.
_TRIPLETS = {
    "x86": "i[3-6]86|x86-",
    "arm64": "aarch64",
    "ppc64le": "p(ower)?pc64le",
    "ppc64": "p(ower)?pc64-",
}
_WINDOWS = {"x86": "win32", "x86_64": "win_amd64", "arm64": "win_arm64"}


def suffix_of(path: str) -> str:
    return "." + basename(path).partition(".")[2]


def python_of(path: str) -> tuple[int, int] | None:
    """The one version that its suffix names."""
    found = _parts(path)
    return (int(found[2]), int(found[3])) if found else None


def is_looked_for(path: str, runtime: Runtime, machine: Machine) -> bool:
    if path.endswith(".pyd") != (machine.system == "win"):
        return False
    if stable := re.fullmatch(_STABLE, suffix_of(path)):
        if runtime.python < _NEW_STABLE_SUFFIXES:
            return not (stable[1] or stable[2])
        fits_build = bool(stable[1]) or runtime.build != "free-threaded"
        return fits_build and (not stable[2] or _names_machine(stable[2], runtime, machine))
    if (found := _parts(path)) is None:
        return True
    return (
        python_of(path) == runtime.python
        and runtime.implementation in ("", "pp" if found[1] == "pypy" else "cp")
        and runtime.build in ("", "free-threaded" if "t" in found[4] else "default")
        and (not found[5] or _names_machine(found[5], runtime, machine))
    )


def _parts(path: str) -> re.Match[str] | None:
    return re.fullmatch(_VERSIONED, suffix_of(path)[1:].rpartition(".")[0])


def _names_machine(platform: str, runtime: Runtime, machine: Machine) -> bool:
    if FORMATS[machine.system] != "ELF":
        return platform == (_WINDOWS.get(machine.architecture) if machine.system == "win" else "darwin")
    # Before 3.11, Python said `gnu` on musl too.
    other_libc = {"manylinux": "musl", "musllinux": "gnu" if runtime.python >= (3, 11) else ""}.get(
        machine.system
    )
    if other_libc and other_libc in platform:
        return False
    return bool(re.match(f"linux|{_TRIPLETS.get(machine.architecture, machine.architecture)}", platform))
