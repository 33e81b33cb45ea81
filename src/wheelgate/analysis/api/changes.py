"""A breaking change, under the one path by which users should hear of it."""

from msgspec import Struct

from wheelgate.analysis.api.classes import lineage
from wheelgate.analysis.api.differences import Alteration, Difference, Loss
from wheelgate.analysis.api.offers import Offer
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import Definition


class Change(Struct, frozen=True):
    """A difference as users meet it, through `name` in `module`. `widest` is its most exported path."""

    module: str
    name: str
    offer: Offer
    difference: Difference
    widest: str

    @property
    def subject(self) -> str:
        return f"{self.module}.{self.name}{self.difference.member}"

    @property
    def audience(self) -> tuple[int, bool, int, str]:
        """Sorts the most exported first."""
        return self.widest.count("."), self.offer.standing == "plain", self.module.count("."), self.subject


def one_path_each(resolver: Resolver, changes: list[Change]) -> list[Change]:
    """A lost name is news on each of its paths. A member or a signature is news once."""
    best: dict[tuple[str, ...], Change] = {}
    for change in sorted(changes, key=_preference):
        best.setdefault(_identity(change), change)
    return [change for change in best.values() if not _is_inherited_loss(resolver, change, best)]


def _identity(change: Change) -> tuple[str, ...]:
    match change.difference:
        case Alteration(old=old, new=new):
            return "altered", old.dotted, new.dotted
        case Loss(old=Definition() as old, owner=Definition() as owner):
            return "lost", owner.dotted, old.dotted
    return "lost", change.subject


def _preference(change: Change) -> tuple[bool, int, int, str]:
    """Where it is defined, else the shortest path."""
    difference, subject = change.difference, change.subject
    if isinstance(difference, Loss):
        is_home = difference.owner is not None and difference.owner.dotted == subject.rpartition(".")[0]
    else:
        is_home = difference.old.dotted == subject
    return not is_home, subject.count("."), len(subject), subject


def _is_inherited_loss(resolver: Resolver, change: Change, reported: dict[tuple[str, ...], Change]) -> bool:
    match change.difference:
        case Loss(old=Definition() as old, owner=Definition() as owner):
            return any(("lost", each.dotted, old.dotted) in reported for each in lineage(resolver, owner)[1:])
    return False
