"""Decides which environments are made for one Python."""

from collections.abc import Sequence

from packaging.utils import canonicalize_name

from wheelgate.checks.probe.hosts import hosts_of
from wheelgate.probe.installing import Package, has_floor, requirements_of
from wheelgate.probe.pythons import minor_of
from wheelgate.probe_results import Setup
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.pythons import dotted
from wheelgate.wheel.requirements import Need, extras_of


def setups_for(comparison: Comparison, python: str, old: list[Package], new: list[Package]) -> list[Setup]:
    """Extras get environments of their own, since they would hide what the plain install lacks.

    So does the host of a library's plugin.
    """
    release, requires = f"{dotted(minor_of(python))}.99", comparison.settings.probe.requires
    named = {Need(each).name for each in requires} | {each.contents.metadata.project for each in new}
    before, after = (requirements_of(each, release, ()) for each in (old, new))
    hosts = {
        each.project + ("" if each.project in after else each.cap): each
        for each in hosts_of(comparison.new)
        if each.project not in named and not (each.project in before and each.project in after)
    }
    needed = tuple(line for line, each in hosts.items() if each.is_needed_by(comparison.old))
    setups = []
    for extras, added in dict.fromkeys([((), needed), (offered_extras(comparison, new), tuple(hosts))]):
        has_floors = any(map(has_floor, requirements_of(new, release, extras).values()))
        setups += [Setup(python, floors, extras, added, requires) for floors in sorted({False, has_floors})]
    return setups


def offered_extras(comparison: Comparison, packages: Sequence[Package]) -> tuple[str, ...]:
    """Those of `probe.extras` that one of the wheels has."""
    asked = dict.fromkeys(map(canonicalize_name, comparison.settings.probe.extras))
    return tuple(name for name in asked if any(name in extras_of(each.contents) for each in packages))
