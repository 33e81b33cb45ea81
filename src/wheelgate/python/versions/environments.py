"""Sets of interpreters, as integers with one bit for each Python version on each system."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.plaintext import some_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import running_pythons, spans
from wheelgate.wheel.tags import PYTHONS, Python, machines_of, tags_of

Environments = int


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
ENVIRONMENTS = tuple(product(PYTHONS, SYSTEMS))
EVERYWHERE: Environments = (1 << len(ENVIRONMENTS)) - 1


def environments_where(truths: Iterable[object]) -> Environments:
    """`truths` has one item for each of ENVIRONMENTS."""
    return sum(1 << bit for bit, truth in enumerate(truths) if truth)


def on_pythons(pythons: Iterable[Python]) -> Environments:
    wanted = set(pythons)
    return environments_where(python in wanted for python, _ in ENVIRONMENTS)


def on_systems(systems: Iterable[System]) -> Environments:
    wanted = set(systems)
    return environments_where(system in wanted for _, system in ENVIRONMENTS)


@cache
def before(python: Python) -> Environments:
    return on_pythons(each for each in PYTHONS if each < python)


def members(environments: Environments) -> list[tuple[Python, System]]:
    return [environment for bit, environment in enumerate(ENVIRONMENTS) if environments >> bit & 1]


def extremes_of(environments: Environments) -> list[Environments]:
    """The newest Python on the first system, and the oldest on the last. Few tests tell any others apart."""
    every = members(environments)
    newest = next((each for each in every if each[0] == every[-1][0]), None)
    oldest = next((each for each in reversed(every) if each[0] == every[0][0]), None)
    return [1 << ENVIRONMENTS.index(each) for each in dict.fromkeys((newest, oldest)) if each]


def pythons_in(environments: Environments) -> list[Python]:
    return sorted({python for python, _ in members(environments)})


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
def supported_environments(contents: Contents) -> Environments:
    return on_pythons(running_pythons(contents)) & on_systems(claimed_systems(contents) or SYSTEMS)


def described(environments: Environments, among: Environments) -> str:
    """` on Python 3.9` or ` on Windows`, and nothing if `environments` is all of `among`."""
    pythons = pythons_in(environments)
    systems, every_system = ({system.title for _, system in members(each)} for each in (environments, among))
    parts = [f" on Python {some_of(spans(pythons))}"] if pythons != pythons_in(among) else []
    return "".join(parts + ([f" on {some_of(sorted(systems))}"] if systems != every_system else []))
