"""What installing a wheel with one extra, on one kind of machine, asks of another project."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.checks.dependencies.bounds import Bounds, bounds_of
from wheelgate.graphs import reachable
from wheelgate.memo import once, once_each
from wheelgate.redaction import without_logins
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.markers import Clause, Environment, environments_for
from wheelgate.wheel.requirements import Need, extras_of, needs_of

BASE = ""


class Install(NamedTuple):
    """`listed` under the extra itself, `added` by asking for it, and `all` with those of the base install."""

    listed: list[Requirement]
    added: list[Requirement]
    all: list[Requirement]

    @property
    def meaning(self) -> tuple[Bounds, set[str]] | None:
        features = {str(canonicalize_name(extra)) for requirement in self.all for extra in requirement.extras}
        return (bounds_of(self.all), features) if self.all else None


class Lines:
    """One wheel's lines for one project."""

    def __init__(self, contents: Contents, needs: list[Need]) -> None:
        self.contents = contents
        self.invalid = {need.line for need in needs if need.requirement is None}
        self.clauses: frozenset[Clause] = frozenset().union(*(need.mended.clauses for need in needs))
        self.by_extra: dict[str, list[Need]] = {BASE: []}
        for need in needs:
            for extra in need.extras or [BASE]:
                self.by_extra.setdefault(extra, []).append(need)
        self._loose = list(filter(_is_loose, needs))

    @property
    def extras(self) -> set[str]:
        """Those that may install the project on some machine."""
        if self._loose:
            return {BASE, *extras_of(self.contents)}
        including = _including(self.contents)
        return {
            BASE,
            *self.by_extra,
            *(outer for extra in self.by_extra for outer in including.get(extra, ())),
        }

    def under(self, extra: str, environment: Environment) -> list[Need]:
        """The lines that hold for that extra, leaving aside any that it includes."""
        return [need for need in self.by_extra.get(extra, []) if need.mended.applies(environment, extra)] + [
            need
            for need in self._loose
            if need.mended.applies(environment, extra)
            and (extra == BASE or not need.mended.applies(environment, BASE))
        ]

    def added_by(self, extra: str, environment: Environment) -> list[Need]:
        included = _included(self.contents, (extra, tuple(environment.items())))
        relevant = included if self._loose else included & self.by_extra.keys()
        return [need for each in sorted(relevant) for need in self.under(each, environment)]

    def install(self, extra: str, environment: Environment) -> Install:
        if extra != BASE and extra not in extras_of(self.contents):
            return Install([], [], [])
        added = self.added_by(extra, environment)
        listed = [need for need in added if need.requirement and extra in (need.extras or [BASE])]
        base = self.added_by(BASE, environment) if extra != BASE else []
        return Install(*map(_requirements, (listed, added, added + base)))

    def listed_under(self, extras: Iterable[str]) -> list[Need]:
        return [need for extra in extras for need in self.by_extra.get(extra, [])]


def own_names(contents: Contents) -> set[NormalizedName]:
    project = contents.metadata.project
    return {project, NormalizedName(project.removesuffix("-nightly"))}


@once
def own_lines(contents: Contents) -> Lines:
    """Those by which the wheel includes its own extras."""
    return Lines(
        contents, [need for name in own_names(contents) for need in needs_of(contents).get(name, [])]
    )


def _is_loose(need: Need) -> bool:
    """Whether it may hold under an extra that it does not name, as `os_name == "nt" or extra == "a"` does."""
    if re.search(r"\bin\s+extra\b|\bextra\s*[<>]", need.line):
        return True
    has_choice = bool(need.extras and re.search(r"\bor\b", need.line))
    return has_choice and any(map(need.mended.applies, environments_for(need.mended.clauses)))


def _requirements(needs: list[Need]) -> list[Requirement]:
    return [need.mended.requirement for need in needs if need.mended.requirement]


def _extras_named(needs: list[Need]) -> set[str]:
    return {canonicalize_name(extra) for requirement in _requirements(needs) for extra in requirement.extras}


@once_each
def _included(contents: Contents, install: tuple[str, tuple[tuple[str, str], ...]]) -> set[str]:
    """The extra, and those that it includes on that machine."""
    own, environment = own_lines(contents), dict(install[1])
    return set(reachable([install[0]], lambda extra: _extras_named(own.under(extra, environment))))


@once
def _including(contents: Contents) -> dict[str, set[str]]:
    """For each extra, those that include it on some machine."""
    including: dict[str, set[str]] = {}
    for outer, needs in own_lines(contents).by_extra.items():
        for extra in _extras_named(needs):
            including.setdefault(extra, set()).add(outer)
    return {
        extra: set(reachable(outer, lambda it: including.get(it, ()))) for extra, outer in including.items()
    }


def shown(needs: Iterable[Need]) -> tuple[str, ...]:
    """Each line in one spelling, without the extra that it is listed under."""
    return tuple(sorted(set(map(_shown, needs))))


def _shown(need: Need) -> str:
    if (requirement := need.requirement) is None:
        return without_logins(need.line)
    features = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    versions = ",".join(sorted(map(str, requirement.specifier), key=lambda text: (text[0] != ">", text)))
    marker = re.sub(r'^extra == "[^"]*"(?: and |$)| and extra == "[^"]*"', "", str(requirement.marker or ""))
    return (
        f"{need.name}{features}{versions}"
        + (f" @ {without_logins(requirement.url)}" if requirement.url else "")
        + (f"; {marker}" if marker else "")
    )
