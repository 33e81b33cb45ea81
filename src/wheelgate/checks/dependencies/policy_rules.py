"""Says when the policy's globs of requirements and extras do nothing."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from wheelgate.globs import matches
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, note
from wheelgate.settings import DependencySettings
from wheelgate.wheel.requirements import extras_of, needs_of


@note
def _unmatched_dependency_globs(comparison: Comparison) -> Iterator[Note]:
    old, new, settings = comparison.old, comparison.new, comparison.settings.dependencies
    defaults, extras = set(DependencySettings().ignore_extras), set(settings.ignore_extras)
    for key, patterns, names in (
        ("ignore", settings.ignore, {*needs_of(old), *needs_of(new)}),
        (
            "ignore-extras",
            extras - defaults if extras >= defaults else extras,
            extras_of(old) | extras_of(new),
        ),
    ):
        for pattern in sorted(patterns):
            if not any(matches(name, canonicalize_name(pattern)) for name in names):
                text = f"`dependencies.{key}` has `{pattern}`, which matches nothing in the wheels."
                yield Note(text, needs_every_pair=True)
