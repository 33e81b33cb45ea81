"""A breaking change, under the one path by which users should hear of it."""

from msgspec import Struct

from wheelgate.checks.api.differences import Alteration, Difference, Loss
from wheelgate.checks.api.drifts import Drift
from wheelgate.checks.api.exposure import Exposure
from wheelgate.python.index.classes import ancestors_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.rules.facts import Audience


class ApiChange(Struct, frozen=True, eq=False):
    """A difference as users meet it, through `name` in `module`. `widest` is its most exported path.

    `offer` is how openly the project offers what changed.
    """

    module: str
    name: str
    exposure: Exposure
    difference: Difference
    widest: str
    offer: Audience

    @property
    def subject(self) -> str:
        return f"{self.module}.{self.name}{self.difference.member}"

    @property
    def unlisted(self) -> str:
        """A sentence, if that is why it is only a notice."""
        return f"`{self.module}.__all__` leaves `{self.name}` out." if self.offer == "internal" else ""

    @property
    def prominence(self) -> tuple[int, bool, int, str]:
        """Sorts the most exported first."""
        return self.widest.count("."), self.exposure.standing == "plain", self.module.count("."), self.subject


def one_path_each(index: Index, changes: list[ApiChange]) -> list[ApiChange]:
    """A lost name is reported on each of its paths, and a member or a signature on one."""
    best: dict[tuple[str, ...], ApiChange] = {}
    for change in sorted(changes, key=_preference):
        best.setdefault(_identity(change), change)
    return [change for change in best.values() if not _is_inherited_loss(index, change, best)]


def _identity(change: ApiChange) -> tuple[str, ...]:
    match change.difference:
        case Alteration(old=old, new=new):
            return "altered", old.dotted, new.dotted
        case Drift(aspect="base", old=old):
            return "base", old.dotted
        case Drift(old=old, new=new, aspect=aspect):
            return aspect, old.dotted, new.dotted
        case Loss(old=Definition() as old, owner=Definition() as owner):
            return "lost", owner.dotted, old.dotted
    return "lost", change.subject


def _preference(change: ApiChange) -> tuple[bool, bool, int, int, str]:
    """Where it was defined, else where it is now, else the shortest path."""
    difference, subject = change.difference, change.subject
    if isinstance(difference, Loss):
        was_here = is_here = getattr(difference.owner, "dotted", "") == subject.rpartition(".")[0]
    else:
        was_here, is_here = difference.old.dotted == subject, difference.new.dotted == subject
    return not was_here, not is_here, subject.count("."), len(subject), subject


def _is_inherited_loss(index: Index, change: ApiChange, reported: dict[tuple[str, ...], ApiChange]) -> bool:
    match change.difference:
        case Loss(old=Definition() as old, owner=Definition() as owner):
            return any(("lost", it.dotted, old.dotted) in reported for it in ancestors_of(index, owner)[1:])
        case Drift(aspect="base", old=old, shifts=shifts):
            above = (reported.get(("base", each.dotted)) for each in ancestors_of(index, old)[1:])
            drifts = (each.difference for each in above if each and isinstance(each.difference, Drift))
            return {*shifts} <= {shift for each in drifts for shift in each.shifts}
    return False
