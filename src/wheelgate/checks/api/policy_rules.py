"""Notes on what counts as public: globs in the policy that do nothing, and packages taken for examples."""

import re
from collections.abc import Iterator

from wheelgate.globs import matches
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Class
from wheelgate.roles.examples import example_packages
from wheelgate.roles.visibility import policy_on
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, note
from wheelgate.wheel.contents import Contents


@note
def _unmatched_public_globs(comparison: Comparison) -> Iterator[Note]:
    settings = comparison.settings.public
    for key, patterns in (("include", settings.include), ("exclude", settings.exclude)):
        for pattern in patterns:
            if not any(_names_something(side, pattern) for side in (comparison.new, comparison.old)):
                text = f"`public.{key}` has `{pattern}`, which matches nothing in the wheels."
                yield Note(text, needs_every_pair=True)


@note
def _changed_examples(comparison: Comparison) -> Iterator[Note]:
    changed = {path.partition("/")[0] for path in comparison.touched}
    for name in sorted(changed & (example_packages(comparison.old) | example_packages(comparison.new))):
        if policy_on(comparison.new, name) is None:
            yield Note(
                f"`{name}` is taken for an example, since nothing in the wheel uses it, so its API and migrations "
                "were not checked. If users rely on it, list it under `public.include` and `migrations.paths`."
            )


def _names_something(contents: Contents, pattern: str) -> bool:
    if any(matches(module, pattern) for module in contents.modules):
        return True
    stem = re.split(r"[*?]", pattern)[0]
    for name in contents.modules:
        if stem.startswith(f"{name}.") or name.startswith(stem):
            space = index_of(contents).namespace(name)
            for local, bindings in (space.declared | space.summary.bound).items():
                classes = (owner for owner in bindings if isinstance(owner, Class))
                members = [f"{local}.{member}" for owner in classes for member in owner.block.bound]
                if any(matches(f"{name}.{each}", pattern) for each in (local, *members)):
                    return True
    return False
