"""Whether a dependent's requirement keeps its users from the candidate."""

from packaging.specifiers import Specifier
from packaging.version import Version

from wheelgate.checks.imports.upstream import upstream_change
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.available_wheels import name_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.requirements import Need, floor_of, is_ignored_extra, needs_of


def excluding_need(dependent: Contents, comparison: Comparison) -> Need | None:
    """The line whose cap or pin leaves the candidate out. A floor never does."""
    old, new = (name_of(side.wheel).version for side in (comparison.old, comparison.new))
    # A placeholder stands for a later version than the last release, except to a wheel that was built with it.
    least = old if new < old and not old.is_devrelease and dependent in comparison.dependents else new
    projects = upstream_change(comparison).new.projects
    lines = [need.mended for name, each in needs_of(dependent).items() if name in projects for need in each]
    in_extras = [it for it in lines if not all(is_ignored_extra(dependent, extra) for extra in it.extras)]
    needs = [each for each in lines if not each.extras] or in_extras
    excluding = {
        need: requirement.marker
        for need in needs
        if (requirement := need.requirement)
        and any(_leaves_out(it, new if it.operator == "!=" else least) for it in requirement.specifier)
    }
    # Lines with markers are alternatives.
    is_excluded = len(excluding) == len(needs) or None in excluding.values()
    return next(iter(excluding), None) if is_excluded else None


def _leaves_out(specifier: Specifier, version: Version) -> bool:
    if specifier.operator in (">", ">=") or specifier.contains(version, prereleases=True):
        return False
    return (floor := floor_of(specifier)) is None or version > floor[0]
