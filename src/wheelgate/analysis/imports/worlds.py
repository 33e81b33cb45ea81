"""Sets of interpreters, as integers with one bit for each Python version on each system."""

import re
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.pythons import running_pythons, spans
from wheelgate.analysis.tags import PYTHONS, Python, machines_of, tags_of
from wheelgate.memo import once
from wheelgate.plaintext import some_of

Worlds = int


class System(NamedTuple):
    """`hints` is a pattern for the words that stand for it in tags, classifiers and module names."""

    title: str
    sys_platform: str
    platform_system: str
    os_name: str
    hints: str


LINUX = System("Linux", "linux", "Linux", "posix", "(?:many|musl)?linux|posix|unix")
MACOS = System("macOS", "darwin", "Darwin", "posix", "mac(?:osx?)?|osx|darwin|posix|unix")
WINDOWS = System("Windows", "win32", "Windows", "nt", "win(?:32|64|dows)?|nt")
SYSTEMS = (LINUX, MACOS, WINDOWS)
WORLDS = tuple(product(PYTHONS, SYSTEMS))
EVERYWHERE: Worlds = (1 << len(WORLDS)) - 1


def worlds_where(truths: Iterable[object]) -> Worlds:
    """`truths` has one item for each of WORLDS."""
    return sum(1 << bit for bit, truth in enumerate(truths) if truth)


def on_pythons(pythons: Iterable[Python]) -> Worlds:
    wanted = set(pythons)
    return worlds_where(python in wanted for python, _ in WORLDS)


def on_systems(systems: Iterable[System]) -> Worlds:
    wanted = set(systems)
    return worlds_where(system in wanted for _, system in WORLDS)


def members(worlds: Worlds) -> list[tuple[Python, System]]:
    return [world for bit, world in enumerate(WORLDS) if worlds >> bit & 1]


def pythons_in(worlds: Worlds) -> list[Python]:
    return sorted({python for python, _ in members(worlds)})


def systems_named(text: str) -> list[System]:
    words = re.findall("[a-z0-9]+", text.lower())
    return [system for system in SYSTEMS if any(re.fullmatch(system.hints, word) for word in words)]


@once
def claimed_systems(contents: Contents) -> list[System]:
    """Those that the tags name, else the classifiers. Empty if the wheel names none."""
    tagged = [machine.system for tag in tags_of(contents.wheel.filename) for machine in machines_of(tag)]
    listed = [line for line in contents.metadata.all("Classifier") if line.startswith("Operating System")]
    independent = any("Independent" in line for line in listed)
    return systems_named(" ".join(tagged)) or ([] if independent else systems_named(" ".join(listed)))


@once
def supported_worlds(contents: Contents) -> Worlds:
    return on_pythons(running_pythons(contents)) & on_systems(claimed_systems(contents) or SYSTEMS)


def described(worlds: Worlds, among: Worlds) -> str:
    """` on Python 3.9` or ` on Windows`, and nothing if `worlds` is all of `among`."""
    pythons = pythons_in(worlds)
    systems, every_system = ({system.title for _, system in members(each)} for each in (worlds, among))
    parts = [f" on Python {some_of(spans(pythons))}"] if pythons != pythons_in(among) else []
    return "".join(parts + ([f" on {some_of(sorted(systems))}"] if systems != every_system else []))
