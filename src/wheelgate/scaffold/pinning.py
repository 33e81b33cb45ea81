"""Chooses `dependencies.pin` by how a project bounds its requirements today."""

from collections.abc import Collection, Sequence

from packaging.requirements import Requirement

from wheelgate.checks.dependencies.bounds import bounds_of
from wheelgate.globs import matches_any
from wheelgate.plaintext import count
from wheelgate.scaffold.project_metadata import ProjectMetadata
from wheelgate.scaffold.publishing import Publishing
from wheelgate.settings import DependencySettings, Pin
from wheelgate.wheel.requirements import Need

# The strictest first.
BOUNDS: dict[Pin, str] = {
    "exact": "an exact version",
    "upper-bound": "an upper bound",
    "lower-bound": "a lower bound",
}


def choose_pin(projects: Sequence[ProjectMetadata], publishing: Publishing) -> tuple[Pin, str]:
    """The strictest that most requirements meet, else the mildest, and a sentence that says why."""
    own = {each.name or "" for each in projects} | {each.project for each in publishing.found.values()}
    needs: list[list[Need]] = []
    origins = set()
    for project in projects:
        release = publishing.found.get(project.name or "")
        needs += _by_name((release or project).requirements, own)
        origins.add("the last release" if release else "the source tree")
    where = " and ".join(sorted(origins))
    if not needs:
        return "lower-bound", f"`pin` is lower-bound, the mildest, as no requirement was found in {where}."
    # Many pinned extras must not outvote the base install.
    base = [lines for lines in needs if not all(each.extras for each in lines)] or needs
    usual = [pin for pin in BOUNDS if all(_pinned(group, pin) * 2 > len(group) for group in (needs, base))]
    chosen: Pin = usual[0] if usual else "lower-bound"
    said = f"`pin` is {chosen}. In {where}, of {_counts(needs)}."
    if base != needs:
        said += f" Without extras, of {_counts(base)}."
    if not usual:
        said += " No value asks less; to let requirements without a floor in, lower `dependency-unpinned`."
    return chosen, said


def _counts(needs: list[list[Need]]) -> str:
    exact, capped, floored = (_pinned(needs, pin) for pin in BOUNDS)
    return f"{count(len(needs), 'requirement')}: {exact:,} exact, {capped:,} capped, {floored:,} with a floor"


def _by_name(lines: Sequence[str], own: Collection[str]) -> list[list[Need]]:
    """The lines for each other project that users get."""
    ignored = DependencySettings().ignore_extras
    by_name: dict[str, list[Need]] = {}
    for need in (Need(line).mended for line in lines):
        is_for_developers = need.extras and all(matches_any(extra, ignored) for extra in need.extras)
        if need.requirement and need.name not in own and not is_for_developers:
            by_name.setdefault(need.name, []).append(need)
    return list(by_name.values())


def _pinned(needs: list[list[Need]], pin: Pin) -> int:
    return sum(_is_pinned([each.requirement for each in lines if each.requirement], pin) for lines in needs)


def _is_pinned(lines: list[Requirement], pin: Pin) -> bool:
    """Under each of its markers. A line without one holds under all."""
    together = ([other for other in lines if other.marker in (None, line.marker)] for line in lines)
    return all(bounds_of(group).is_pinned(pin) for group in together)
