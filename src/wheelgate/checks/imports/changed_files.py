"""The candidate's files that the rules about one file look at, and the baseline's copy of each."""

from wheelgate.checks.imports.loading import loading_of
from wheelgate.memo import once
from wheelgate.python.versions.environments import supported_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.pythons import claim_of


@once
def changed_code(comparison: Comparison) -> list[str]:
    """The added and changed files that something is meant to load."""
    return loading_of(comparison.new).code_among(comparison.arrived)


@once
def more_widely_loaded(comparison: Comparison) -> set[str]:
    """The files that now run where they did not. A baseline with no claim installed on every Python."""
    old, new = comparison.old, comparison.new
    now, before = (min(claim_of(side).pythons, default=None) for side in (new, old))
    if now and before and now < before:
        return set(loading_of(new).code)
    if not comparison.has_other_code:
        return set()
    earlier, later = loading_of(old).with_root, loading_of(new).with_root
    wider = (path for path in later if later[path] & supported_environments(new) & ~earlier.get(path, 0))
    return set(loading_of(new).code_among(wider))


def shipped_as(comparison: Comparison, path: str) -> str | None:
    """The baseline's copy of a file, which may have had another path."""
    return path if path in comparison.old else _removed_sources(comparison).get(comparison.new.digest(path))


@once
def _removed_sources(comparison: Comparison) -> dict[bytes, str]:
    return {comparison.old.digest(path): path for path in comparison.removed if path.endswith(".py")}
