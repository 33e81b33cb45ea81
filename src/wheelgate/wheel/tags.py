"""Whom a wheel's tags let install it: interpreters and machines, in a form that can be compared."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

Python = tuple[int, int]

PYTHONS: tuple[Python, ...] = ((2, 7), *((3, minor) for minor in range(16)))

_MANYLINUX_ALIASES = {"manylinux1": "2_5", "manylinux2010": "2_12", "manylinux2014": "2_17"}
_MACOS_BUNDLES = {
    "universal2": ("arm64", "x86_64"),
    **dict.fromkeys(("intel", "universal", "fat32", "fat64", "fat3"), ("x86_64",)),
}
# Apple silicon began with this version, whatever older one a tag names.
_FIRST_ARM_MACOS = (11, 0)


class Tag(NamedTuple):
    python: str
    abi: str
    platform: str

    def __str__(self) -> str:
        return "-".join(self)


class Runtime(NamedTuple):
    """An empty `implementation` or `build` stands for every one."""

    python: Python
    implementation: str
    build: str

    def covers(self, other: "Runtime") -> bool:
        return (
            self.python == other.python
            and self.implementation in ("", other.implementation)
            and self.build in ("", other.build)
        )


class Machine(NamedTuple):
    """`oldest` is the version of the system or its C library that is needed."""

    system: str
    architecture: str = ""
    oldest: tuple[int, ...] = ()

    def meets(self, other: "Machine") -> bool:
        """Whether some machine is both. A bare `linux` tag installs on either C library."""
        systems = {self.system, other.system}
        alike = len(systems) == 1 or ("linux" in systems and all(each.endswith("linux") for each in systems))
        return "any" in systems or (alike and self.architecture == other.architecture)

    def covers(self, other: "Machine") -> bool:
        if "any" in (self.system, other.system):
            return self.system == "any"
        # A build that has not been through auditwheel says nothing about the library that it needs.
        return self.meets(other) and (other.system == "linux" or self.oldest <= other.oldest)


@lru_cache(maxsize=1024)
def tags_of(filename: str) -> tuple[Tag, ...]:
    """Empty if the file has been renamed and no longer has any."""
    parts = filename.lower().removesuffix(".whl").split("-")
    if len(parts) < 5:
        return ()
    return tuple(Tag(*tag) for tag in product(*(part.split(".") for part in parts[-3:])))


def interpreters_of(tag: Tag) -> list[Runtime]:
    found = re.fullmatch(r"([a-z]+)(\d)(\d{0,2})\d*", tag.python)
    if not found:
        return []
    implementation = "" if found[1] == "py" else found[1]
    first = (int(found[2]), int(found[3] or 0))
    if not implementation or tag.abi.startswith("abi3") or not found[3]:
        pythons = [python for python in PYTHONS if python[0] == first[0] and python >= first] or [first]
    else:
        pythons = [first]
    build = "" if tag.abi == "none" else "free-threaded" if tag.abi.endswith("t") else "default"
    return [Runtime(python, implementation, build) for python in pythons]


def machines_of(tag: Tag) -> list[Machine]:
    system, _, rest = tag.platform.partition("_")
    if system in _MANYLINUX_ALIASES:
        system, rest = "manylinux", f"{_MANYLINUX_ALIASES[system]}_{rest}"
    versioned = re.fullmatch(r"(\d{1,4})(?:_(\d{1,4}))?_(.+)", rest)
    if not versioned:
        return [Machine(system, rest)]
    oldest = (int(versioned[1]), int(versioned[2] or 0))
    if system != "macosx":
        return [Machine(system, versioned[3], oldest)]
    return [
        Machine(system, architecture, max(oldest, _FIRST_ARM_MACOS) if architecture == "arm64" else oldest)
        for architecture in _MACOS_BUNDLES.get(versioned[3], (versioned[3],))
    ]


def why_refused(tag: Tag) -> str:
    """Empty unless it is certain that no installer lists the tag, on any machine."""
    system, _, rest = tag.platform.partition("_")
    if tag.platform == "any" and tag.abi != "none":
        return "a wheel for `any` platform has the ABI `none`"
    if not interpreters_of(tag) or re.fullmatch(r"[a-z]+\d+t", tag.python):
        return f"`{tag.python}` names no Python" if tag.python.startswith(("py", "cp")) else ""
    if tag.abi.startswith(("cp", "abi3")) and not re.fullmatch(
        rf"abi3t?|{re.escape(tag.python)}[a-z]*", tag.abi
    ):
        return f"`{tag.python}` does not go with the ABI `{tag.abi}`"
    if tag.abi != "none" and re.fullmatch(r"py\d+", tag.python):
        return f"`{tag.python}` goes only with the ABI `none`"
    if system == "macosx" and tag.platform not in _macos_platforms():
        return "macOS tags name `arm64` from `11_0`, `x86_64` or `universal2`, and from 11 on a minor version of 0"
    if system.startswith(("manylinux", "musllinux")):
        machine = machines_of(tag)[0]
        if not machine.oldest or machine.architecture in ("arm64", "amd64", "x64", "x86"):
            return "Linux tags name a version of the C library, and a processor such as `x86_64` or `aarch64`"
        if machine.system == "manylinux" and machine.oldest < (2, 5 if "86" in machine.architecture else 17):
            return f"manylinux for `{machine.architecture}` starts at a later version"
    if system == "win64" or (system == "win" and rest in ("x86_64", "x64", "x86", "aarch64")):
        return "Windows tags are `win32`, `win_amd64` and `win_arm64`"
    return ""


@lru_cache(maxsize=1)
def _macos_platforms() -> frozenset[str]:
    from packaging.tags import mac_platforms

    old = [*mac_platforms((10, 16), "i386"), *mac_platforms((10, 6), "ppc"), *mac_platforms((10, 5), "ppc64")]
    return frozenset([*old, *mac_platforms((99, 0), "x86_64"), *mac_platforms((99, 0), "arm64")])


def overlap(one: Tag, other: Tag) -> bool:
    """Whether somebody could install both."""
    machines = product(machines_of(one), machines_of(other))
    interpreters = product(interpreters_of(one), interpreters_of(other))
    return any(a.meets(b) for a, b in machines) and any(a.covers(b) or b.covers(a) for a, b in interpreters)


def left_out(tag: Tag, others: Iterable[Tag], pythons: Iterable[Python]) -> list[tuple[Runtime, Machine]]:
    """Those on one of `pythons` whom `tag` serves and none of `others` does."""
    wanted, others = set(pythons), list(others)
    lost = []
    for machine in machines_of(tag):
        serving = [other for other in others if any(each.covers(machine) for each in machines_of(other))]
        offered = {each for other in serving for each in interpreters_of(other)}
        lost += [
            (interpreter, machine)
            for interpreter in interpreters_of(tag)
            if interpreter.python in wanted and not any(each.covers(interpreter) for each in offered)
        ]
    return lost
