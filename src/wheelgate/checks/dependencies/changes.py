"""How each requirement changed in meaning, for each extra and on each kind of machine."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.checks.dependencies.bounds import Bounds, bounds_of
from wheelgate.checks.dependencies.installs import BASE, Install, Lines, own_lines, own_names, shown
from wheelgate.globs import matches_any
from wheelgate.memo import once
from wheelgate.plaintext import count, some_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import PinKind
from wheelgate.wheel.markers import MAX_ENVIRONMENTS, Environment, allows, environments_for
from wheelgate.wheel.pythons import requires_python
from wheelgate.wheel.requirements import extras_of, is_ignored_extra, needs_of

# Whoever installs an extra gets the base install too, so more names than this tell nothing.
_EXTRAS_BESIDE_BASE = 3


class RequirementChange(Struct, frozen=True):
    """`extras` are where it changed, BASE among them. If it is unpinned it has a `kind`, and only those extras.

    If nothing but its floor moved, `floor` says what that does, as in `drops django 4.2`.
    """

    name: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    extras: tuple[str, ...]
    kind: PinKind | None = None
    floor: str = ""
    # The extras that it is listed under, if it only changed for others that include them.
    through: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        before, after = (", ".join(f"`{line}`" for line in side) for side in (self.before, self.after))
        what = (
            f"{before} → {after}" if before and after else f"{after} added" if after else f"{before} removed"
        )
        if self.before == self.after:
            what = f"{after} moved"
        if self.through:
            what += f" by way of {some_of([f'`[{extra}]`' for extra in self.through], 3)}"
        if not (extras := [f"`{extra}`" for extra in self.extras if extra != BASE]):
            return what
        where = f"{'extra' if len(extras) == 1 else 'extras'} {some_of(extras, 40)}"
        if BASE in self.extras and len(extras) > _EXTRAS_BESIDE_BASE:
            where = count(len(extras), "extra")
        return f"{what} ({'base install and ' if BASE in self.extras else ''}{where})"


class _Difference(NamedTuple):
    """`is_listed` is false if it only comes through an included extra, or a marker that names another."""

    extra: str
    environment: Environment
    before: Install
    after: Install
    kind: PinKind | None
    is_listed: bool


class _Project:
    """Both wheels' lines for one project."""

    def __init__(self, comparison: Comparison, name: NormalizedName) -> None:
        self.name = name
        self.old, self.new = (
            Lines(side, [] if name in own_names(side) else needs_of(side).get(name, []))
            for side in (comparison.old, comparison.new)
        )
        self._offered: dict[tuple[object, ...], set[Bounds]] = {}
        self._pin = comparison.settings.dependencies.pin
        self._pythons = requires_python(comparison.new)
        own = own_lines(comparison.old).clauses | own_lines(comparison.new).clauses
        self.environments = environments_for(self.old.clauses | self.new.clauses | own, self._pythons)

    def change(self) -> RequirementChange | None:
        old, new = self.old, self.new
        differences = list(self._differences())
        unpinned = [each for each in differences if each.kind]
        # A line that is newly invalid is left to metadata-invalid.
        if old.invalid != new.invalid and not (old.invalid and unpinned):
            extras = [
                extra
                for extra in sorted(old.by_extra | new.by_extra)
                if shown(old.listed_under([extra])) != shown(new.listed_under([extra]))
            ]
            before, after = (shown(side.listed_under(extras)) for side in (old, new))
            return RequirementChange(self.name, before, after, tuple(extras))
        if not (found := unpinned or differences):
            return None
        listed = [each for each in found if each.is_listed]
        extras = sorted({each.extra for each in listed or found})
        had, has = (
            side.listed_under(extras)
            if listed
            else [need for each in found for need in side.added_by(each.extra, each.environment)]
            for side in (old, new)
        )
        through = {
            extra for need in {*had} ^ {*has} if need.extras.isdisjoint(extras) for extra in need.extras
        }
        kind = min((each.kind for each in unpinned), key=get_args(PinKind).index, default=None)
        moves = {_floor_move(self.name, each.before, each.after) for each in found}
        floor = "" if "" in moves else some_of(sorted(moves), 3)
        return RequirementChange(
            self.name, shown(had), shown(has), tuple(extras), kind, floor, tuple(sorted(through))
        )

    def _differences(self) -> Iterator[_Difference]:
        for extra in self.old.extras | self.new.extras:
            for environment in self.environments:
                before, after = self.old.install(extra, environment), self.new.install(extra, environment)
                if not (before.added or after.added) or before.meaning == after.meaning:
                    continue
                is_listed, kind = bool(before.listed or after.listed), None
                if after.all and self._serves_users(extra) and allows(self._pythons, environment):
                    known = self._known(extra, environment)
                    kind = (
                        self._kind(known, before, after, before.listed, after.listed) if is_listed else None
                    )
                    if not kind and (kind := self._kind(known, before, after, before.added, after.added)):
                        is_listed = False
                # An extra that only gathers others changes no requirement by coming or going.
                is_kept = extra == BASE or all(
                    extra in extras_of(side.contents) for side in (self.old, self.new)
                )
                if kind or is_listed or is_kept:
                    yield _Difference(extra, environment, before, after, kind, is_listed)

    def _kind(
        self,
        known: set[Bounds],
        before: Install,
        after: Install,
        had: list[Requirement],
        has: list[Requirement],
    ) -> PinKind | None:
        """How the install came to be unpinned, if it did, by its lines going from `had` to `has`."""
        was, now = bounds_of(before.all), bounds_of(after.all)
        if was.is_pinned("upper-bound") and not now.is_pinned("upper-bound"):
            return "lost-cap"
        if not has or now.is_pinned(self._pin) or (before.all and now == was):
            return None
        # Only more lines: no news if users had the same ones under other extras.
        if _each_bound(had) <= _each_bound(has) <= known:
            return None
        return "moved-floor" if before.all and not now.urls else "new"

    def _known(self, extra: str, environment: Environment) -> set[Bounds]:
        """What the baseline offered users on that machine. An extra's lines are news to the base install."""
        # A marker that comes to take in Python 2 or 4 reaches nobody new, so there every machine counts.
        is_python_3 = environment["python_version"].startswith("3.")
        key = (extra == BASE, *(environment.values() if is_python_3 else ()))
        if key not in self._offered:
            extras = [BASE] if extra == BASE else filter(self._serves_users, self.old.extras)
            machines = [environment] if is_python_3 else self.environments
            installs = (self.old.install(each, machine) for each in extras for machine in machines)
            self._offered[key] = _each_bound([each for install in installs for each in install.added])
        return self._offered[key]

    def _serves_users(self, extra: str) -> bool:
        return extra == BASE or not is_ignored_extra(self.new.contents, extra)


@once
def requirement_changes(comparison: Comparison) -> list[RequirementChange]:
    return list(filter(None, (project.change() for project in _projects(comparison))))


def partly_compared(comparison: Comparison) -> list[str]:
    """The requirements whose markers tell more kinds of machine apart than were tried."""
    return [each.name for each in _projects(comparison) if len(each.environments) == MAX_ENVIRONMENTS]


@once
def _projects(comparison: Comparison) -> list[_Project]:
    """Those whose lines differ, or all of them if the wheel includes its own extras differently."""
    old, new = needs_of(comparison.old), needs_of(comparison.new)
    ignored = [canonicalize_name(pattern) for pattern in comparison.settings.dependencies.ignore]
    differing = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
    if differing & (own_names(comparison.old) | own_names(comparison.new)):
        differing = old.keys() | new.keys()
    return [
        _Project(comparison, name) for name in sorted(differing) if name and not matches_any(name, ignored)
    ]


def _each_bound(requirements: list[Requirement]) -> set[Bounds]:
    return {bounds_of([each]) for each in requirements}


def _floor_move(name: str, before: Install, after: Install) -> str:
    """Empty if anything else changed as well."""
    if before.meaning is None or after.meaning is None:
        return ""
    (was, features), now = before.meaning, after.meaning[0]
    if now.floor is None or (was._replace(floor=now.floor), features) != after.meaning:
        return ""
    if was.floor and now.floor < was.floor:
        return f"admits {name} {'above ' * now.floor[1]}{now.floor[0]}"
    # `>=4.2` to `>=4.2.5` keeps most of 4.2.
    if was.floor and not was.floor[1] and not f"{now.floor[0]}.".startswith(f"{was.floor[0]}."):
        return f"drops {name} {was.floor[0]}"
    return f"drops {name} {'up to' if now.floor[1] else 'below'} {now.floor[0]}"
