"""Finds, among the wheels of one release, the counterpart of a given wheel."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from packaging.tags import Tag

from wheelgate.sources.available_wheels import AvailableWheel
from wheelgate.sources.releases import build_order

_PLATFORM = re.compile(r"(manylinux|musllinux|linux|macosx|win|ios|android|[a-z]+)(?:\d*(?:_\d+)*)_?(.*)")
_FAT_BINARIES = {"universal2": ("arm64", "x86_64"), "intel": ("i386", "x86_64")}
_USUAL_ARCHITECTURE = {"amd64": "x86_64", "aarch64": "arm64"}

# How far apart two values are. Up to COMPATIBLE, both wheels install on the same machine.
SAME, COMPATIBLE, NEAR, FAR = range(4)


class _Target(NamedTuple):
    system: str
    architecture: str
    implementation: str
    python: int
    abi: str


class Distance(NamedTuple):
    """Sorts nearest first."""

    differs: bool
    machine: tuple[int, int]
    interpreter: int
    python_versions: int


def nearest(tags: frozenset[Tag], entries: Iterable[AvailableWheel]) -> AvailableWheel:
    """Of equally near wheels: one that is not yanked, the latest build, the commonest platform."""
    ranked = sorted(entries, key=lambda entry: (_popularity(entry), build_order(entry), entry.filename))
    return min(
        reversed(ranked),
        key=lambda entry: (distance(tags, entry.name.tags), entry.yanked, tags != entry.name.tags),
    )


def most_common_first(entries: Iterable[AvailableWheel]) -> list[AvailableWheel]:
    """A pure wheel, else Linux on x86-64 for the newest CPython."""
    return sorted(entries, key=lambda entry: (_popularity(entry), build_order(entry)), reverse=True)


@cache
def distance(ours: frozenset[Tag], theirs: frozenset[Tag]) -> Distance:
    return min(_target_distance(one, other) for one in _targets(ours) for other in _targets(theirs))


def _target_distance(one: _Target, other: _Target) -> Distance:
    system, architecture = _system_distance(one.system, other.system), _architecture_distance(one, other)
    interpreter = _interpreter_distance(one, other)
    return Distance(
        max(system, architecture, interpreter) > COMPATIBLE,
        (max(system, architecture), system),
        interpreter,
        0 if "py" in (one.implementation, other.implementation) else abs(one.python - other.python),
    )


def _system_distance(one: str, other: str) -> int:
    both = {one, other}
    if one == other or both == {"linux", "manylinux"}:
        return SAME
    if both == {"linux", "musllinux"}:
        return COMPATIBLE
    return NEAR if "any" in both or both == {"manylinux", "musllinux"} else FAR


def _architecture_distance(one: _Target, other: _Target) -> int:
    if one.architecture == other.architecture:
        return SAME
    ours, theirs = (_FAT_BINARIES.get(each.architecture, (each.architecture,)) for each in (one, other))
    if set(ours) & set(theirs):
        return COMPATIBLE
    return NEAR if "any" in (one.system, other.system) else FAR


def _interpreter_distance(one: _Target, other: _Target) -> int:
    older, newer = sorted((one, other), key=lambda target: target.python)
    if older.python // 100 != newer.python // 100:
        return FAR
    if one.implementation != other.implementation:
        return COMPATIBLE if older.implementation == "py" else FAR
    if (older.python, older.abi) == (newer.python, newer.abi):
        return SAME
    if older.abi.endswith("t") != newer.abi.endswith("t"):  # Free-threaded.
        return FAR
    spans_versions = older.implementation == "py" or older.abi.startswith("abi3")
    return COMPATIBLE if spans_versions or older.python == newer.python else NEAR


def _popularity(entry: AvailableWheel) -> tuple[bool | int, ...]:
    return max(
        (
            target.system == "any",
            target.system in ("linux", "manylinux"),
            target.architecture == "x86_64",
            target.implementation in ("cp", "py"),
            not target.abi.endswith("t"),
            target.python,
        )
        for target in _targets(entry.name.tags)
    )


@cache
def _targets(tags: frozenset[Tag]) -> frozenset[_Target]:
    return frozenset(map(_target, tags))


def _target(tag: Tag) -> _Target:
    platform = _PLATFORM.fullmatch(tag.platform)
    system, architecture = platform.groups() if platform else (tag.platform, "")
    python = re.match(r"([a-z]*)(\d?)(\d{0,2})", tag.interpreter)
    implementation, major, minor = python.groups() if python else ("", "", "")
    return _Target(
        system,
        _USUAL_ARCHITECTURE.get(architecture, architecture),
        implementation,
        int(major or 3) * 100 + int(minor or 0),
        tag.abi,
    )
