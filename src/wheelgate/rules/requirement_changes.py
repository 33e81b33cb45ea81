"""How each requirement changed in meaning, for each extra and on each kind of machine."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.analysis.bounds import Bounds, bounds_of
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.environments import Environment, environments_for
from wheelgate.analysis.requirements import Need, extras_of, is_ignored_extra, needs_of
from wheelgate.compare import Comparison
from wheelgate.globs import matches_any
from wheelgate.memo import once
from wheelgate.plaintext import redact, some_of

BASE = ""


class RequirementChange(Struct, frozen=True):
    """`extras` are where it changed, BASE among them; if `unpinned`, only where it is so."""

    name: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    extras: tuple[str, ...]
    unpinned: bool = False
    lost_cap: bool = False

    @property
    def summary(self) -> str:
        before, after = (", ".join(f"`{line}`" for line in side) for side in (self.before, self.after))
        what = (
            f"{before} → {after}" if before and after else f"{after} added" if after else f"{before} removed"
        )
        if self.before == self.after:
            what = f"{after} moved"
        if not (extras := [f"`{extra}`" for extra in self.extras if extra != BASE]):
            return what
        where = f"{'extra' if len(extras) == 1 else 'extras'} {some_of(extras, 40)}"
        return f"{what} ({'base install and ' if BASE in self.extras else ''}{where})"


class _Install(NamedTuple):
    """What one install asks of one project. `own` is what the extra itself adds to `all`."""

    own: list[Requirement]
    all: list[Requirement]

    @property
    def meaning(self) -> tuple[Bounds, set[str]] | None:
        features = {str(canonicalize_name(extra)) for requirement in self.all for extra in requirement.extras}
        return (bounds_of(self.all), features) if self.all else None


class _Side:
    """One wheel's lines for one project."""

    def __init__(self, contents: Contents, needs: list[Need]) -> None:
        self.contents = contents
        self.invalid = {need.line for need in needs if need.requirement is None}
        self.requirements = [need.requirement for need in needs if need.requirement]
        self.by_extra: dict[str, list[Need]] = {BASE: []}
        for need in needs:
            for extra in need.extras or [BASE]:
                self.by_extra.setdefault(extra, []).append(need)

    def install(self, extra: str, environment: Environment) -> _Install:
        def applying(under: str) -> list[Requirement]:
            needs = self.by_extra.get(under, [])
            return [
                need.requirement for need in needs if need.requirement and need.applies(environment, under)
            ]

        if extra != BASE and extra not in extras_of(self.contents):
            return _Install([], [])
        own = applying(extra)
        brought = _extras_brought(self.contents).get(extra, set()) | {BASE}
        return _Install(own, own + [each for other in sorted(brought - {extra}) for each in applying(other)])

    def lines(self, extras: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({_shown(need) for extra in extras for need in self.by_extra.get(extra, [])}))


@once
def requirement_changes(comparison: Comparison) -> list[RequirementChange]:
    old, new = needs_of(comparison.old), needs_of(comparison.new)
    ignored = [canonicalize_name(pattern) for pattern in comparison.settings.dependencies.ignore]
    changes = []
    for name in sorted(old.keys() | new.keys()):
        if name and old.get(name) != new.get(name) and not matches_any(name, ignored):
            sides = [
                _Side(contents, [] if name in _own_names(contents) else needs.get(name, []))
                for contents, needs in ((comparison.old, old), (comparison.new, new))
            ]
            changes.append(_change(name, *sides))
    return list(filter(None, changes))


def _change(name: str, old: _Side, new: _Side) -> RequirementChange | None:
    if old.invalid != new.invalid:
        # Nobody can say what an invalid line allows. metadata-invalid objects to a new one.
        extras = [
            extra for extra in sorted(old.by_extra | new.by_extra) if old.lines([extra]) != new.lines([extra])
        ]
        return RequirementChange(name, old.lines(extras), new.lines(extras), tuple(extras))
    changed, unpinned, lost_cap = set(), set(), False
    for extra, environment, before, after in _differences(old, new):
        changed.add(extra)
        if _is_held_to_pins(new.contents, extra, environment) and after.all:
            lost = bool(before.all) and _is_capped(before.all) and not _is_capped(after.all)
            if lost or _adds_unpinned(old, extra, before, after):
                unpinned.add(extra)
                lost_cap |= lost
    if not changed:
        return None
    extras = sorted(unpinned or changed)
    return RequirementChange(
        name, old.lines(extras), new.lines(extras), tuple(extras), bool(unpinned), lost_cap
    )


def _differences(old: _Side, new: _Side) -> Iterator[tuple[str, Environment, _Install, _Install]]:
    environments = environments_for(
        each.marker for each in old.requirements + new.requirements if each.marker
    )
    for extra in old.by_extra | new.by_extra:
        for environment in environments:
            before, after = old.install(extra, environment), new.install(extra, environment)
            if (before.own or after.own) and before.meaning != after.meaning:
                yield extra, environment, before, after


def _is_capped(requirements: list[Requirement]) -> bool:
    return bounds_of(requirements).is_pinned("upper-bound")


def _adds_unpinned(old: _Side, extra: str, before: _Install, after: _Install) -> bool:
    result = bounds_of(after.all)
    if result.is_pinned(old.contents.settings.dependencies.pin) or (
        before.all and result == bounds_of(before.all)
    ):
        return False
    had, has = ({bounds_of([each]) for each in install.own} for install in (before, after))
    if had - has:
        return bool(has)
    # Only more lines: no news if the baseline had the same ones for other machines, or for other extras.
    elsewhere = [need.requirement for need in old.by_extra[BASE]] if extra == BASE else old.requirements
    return not has <= {bounds_of([each]) for each in elsewhere if each}


def _is_held_to_pins(contents: Contents, extra: str, environment: Environment) -> bool:
    if extra != BASE and is_ignored_extra(contents, extra):
        return False
    try:
        supported = SpecifierSet(contents.metadata.first("Requires-Python") or "")
    except InvalidSpecifier:
        return True
    # The sample stands for every newer Python, so a cap on Python must not rule it out.
    return all(
        each.contains(environment["python_full_version"]) for each in supported if each.operator[0] == ">"
    )


def _own_names(contents: Contents) -> set[NormalizedName]:
    project = contents.metadata.project
    return {project, NormalizedName(project.removesuffix("-nightly"))}


@once
def _extras_brought(contents: Contents) -> dict[str, set[str]]:
    """The other extras that each extra installs, by naming the wheel's own project."""
    brought: dict[str, set[str]] = {}
    for name in _own_names(contents):
        for need in needs_of(contents).get(name, []):
            named = need.requirement.extras if need.requirement else ()
            for extra in need.extras:
                brought.setdefault(extra, set()).update(map(canonicalize_name, named))
    for reached in brought.values():
        while more := {further for extra in reached for further in brought.get(extra, ())} - reached:
            reached |= more
    return brought


def _shown(need: Need) -> str:
    """The line in one spelling, without the extra that it is listed under."""
    if (requirement := need.requirement) is None:
        return redact(need.line)
    features = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    versions = ",".join(sorted(map(str, requirement.specifier), key=lambda text: (text[0] != ">", text)))
    marker = re.sub(r'^extra == "[^"]*"(?: and |$)| and extra == "[^"]*"', "", str(requirement.marker or ""))
    return (
        f"{need.name}{features}{versions}"
        + (f" @ {redact(requirement.url)}" if requirement.url else "")
        + (f"; {marker}" if marker else "")
    )
