"""Installs wheels together, with their newest dependencies or with those at their floors."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.markers import default_environment
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from wheelgate.errors import WheelgateError
from wheelgate.execution.uv import PackageError, Uv
from wheelgate.probe.environment import Environment
from wheelgate.probe.pythons import fits
from wheelgate.probe_results import Setup
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import requires_python
from wheelgate.wheel.requirements import extras_of, floor_of, needs_of


class Package(NamedTuple):
    """A wheel in a file that installers accept. `label` is how a user would name it."""

    contents: Contents
    file: Path
    label: str

    def with_extras(self, name: str | Path, extras: Iterable[str]) -> str:
        own = [each for each in extras if each in extras_of(self.contents)]
        return f"{name}[{','.join(own)}]" if own else str(name)


class Installed(NamedTuple):
    """`lowered` are the projects that were taken at their floors."""

    environment: Environment
    error: PackageError | None
    lowered: tuple[str, ...]


def install(
    uv: Uv, environment: Environment, packages: Sequence[Package], setup: Setup, like: Installed | None
) -> Installed:
    """A baseline takes the versions of the candidate that it is `like`, where it allows them.

    Otherwise a floor that the candidate adds or raises would be compared with another version altogether.
    """
    if unfit := [each.label for each in packages if not fits(each.contents, setup.python)]:
        return Installed(environment, PackageError(f"{unfit[0]} is not for this Python or system"), ())
    for contents in (each.contents for each in packages if not like):
        if (specifier := requires_python(contents)) and environment.python_version not in specifier:
            raise WheelgateError(
                f"Python {environment.python_version} is installed, but {contents.wheel.filename} needs "
                f"{specifier}; install such a release, and name it with --python or probe.pythons"
            )
    required = requirements_of(packages, environment.python_version, setup.extras) if setup.floors else {}
    required = {name: specifier for name, specifier in required.items() if name not in setup.spared}
    floors = {name: str(specifier) for name, specifier in required.items() if has_floor(specifier)}
    for name in like.lowered if like else ():
        version = like and like.environment.versions.get(name)
        if version and name in required and required[name].contains(version, prereleases=True):
            floors[name] = f">={version.partition('+')[0]}"
    wheels, added = (
        [each.with_extras(each.file, setup.extras) for each in packages],
        setup.hosts + setup.requires,
    )
    try:
        if setup.floors:
            _install_floors(uv, environment, [*wheels, *(name + each for name, each in floors.items())])
        if added or not setup.floors:  # uv keeps what is installed, where it can.
            uv.install(environment.folder, *wheels, *added, "--resolution=highest")
    except PackageError as error:
        return Installed(environment, error, tuple(floors))
    return Installed(environment, None, tuple(floors))


def _install_floors(uv: Uv, environment: Environment, named: list[str]) -> None:
    """uv lowers only what its command line names."""
    # An old release seldom builds on a new Python, so the floors are the oldest releases with wheels for it.
    arguments = [*named, "--resolution=lowest-direct", "--only-binary=:all:"]
    while True:
        try:
            return uv.install(environment.folder, *arguments)
        except PackageError as error:
            lacking = re.findall(r"Wheels are required for `(\S+)`", error.output)
            if not (further := {f"--no-binary={each}" for each in lacking}.difference(arguments)):
                raise
            arguments += further


def has_floor(specifier: SpecifierSet) -> bool:
    """An exact pin leaves nothing to lower, and `>=0` would give the first release ever."""
    return any(floor != Version("0") for floor, _ in filter(None, map(floor_of, specifier)))


def requirements_of(
    packages: Sequence[Package], python: str, extras: Collection[str]
) -> dict[str, SpecifierSet]:
    """What the wheels ask for together on this machine, apart from each other."""
    markers = {name: str(value) for name, value in default_environment().items()}
    markers |= dict.fromkeys(("python_full_version", "implementation_version"), python)
    markers["python_version"] = ".".join(python.split(".")[:2])
    own = {each.contents.metadata.project: each.contents for each in packages}
    pending = [(project, extra) for project in own for extra in ("", *extras)]
    required: dict[str, SpecifierSet] = {}
    for project, extra in pending:
        for each in _applying(own[project], markers, extra):
            if (name := canonicalize_name(each.name)) in own:
                asked = ((name, str(canonicalize_name(more))) for more in each.extras)
                pending += [more for more in asked if more not in pending]
            elif not each.url:
                required[name] = required.get(name, SpecifierSet()) & each.specifier
    return required


def _applying(contents: Contents, markers: dict[str, str], extra: str) -> list[Requirement]:
    needs = (need for lines in needs_of(contents).values() for need in lines)
    return [need.requirement for need in needs if need.requirement and need.applies(markers, extra)]
