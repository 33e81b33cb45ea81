"""Rules that guard what the policy names under `watch`."""

from collections.abc import Iterator

from wheelgate.checks.watch.comments import differs_only_in_comments
from wheelgate.globs import matches, matches_any
from wheelgate.plaintext import shorten, some_of
from wheelgate.python.index.constants import Constant, constant_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, Violation, all_rules, note, rule
from wheelgate.settings import Watch


@rule(
    "watched-changed",
    "warning",
    subject="path or dotted name",
    effect="The project's policy marks this as something that others depend on.",
    fix="Check that the previous version still works with it.",
    despite_ignore=True,
)
def watched_changed(comparison: Comparison) -> Iterator[Violation]:
    """Something under the policy's `watch` changed.

    A `constant` is a dotted name assigned in a module or a class. It is followed through imports and the
    constants that it is built from, and compared as code, so formatting is no change. A file under
    `paths` changes when it is added or removed, or when its bytes differ. With `ignore-comments`, a
    Python, `.proto` or `.sql` file does not change by its comments, docstrings or layout.
    """
    for watch in comparison.settings.watch:
        yield from _changes(comparison, watch)


@rule(
    "bump-missing",
    "error",
    subject="dotted name",
    effect="Code that compares this constant takes the two versions for the same.",
    fix="Change the constant.",
    despite_ignore=True,
)
def bump_missing(comparison: Comparison) -> Iterator[Violation]:
    """Watched files changed or a watched rule fired, and the constant tied to them did not change.

    `bump` in an entry of `watch` names the constant. Any new value will do. A constant that the candidate
    does not define has not been bumped. Under `rules`, every finding counts, waived or not and at any level in
    the policy, except one that its rule lowers to a notice.
    """
    for name in dict.fromkeys(watch.bump for watch in comparison.settings.watch if watch.bump):
        tied = [watch for watch in comparison.settings.watch if watch.bump == name]
        changes = {each.subject: each.change for watch in tied for each in _changes(comparison, watch)}
        fired = {found: each.change for watch in tied for found, each in _fired(comparison, watch)}
        if not (changes or fired):
            continue
        old, new = constant_of(comparison.old, name), constant_of(comparison.new, name)
        causes = [f"{some_of([f'`{subject}`' for subject in changes], 4)} changed"] if changes else []
        changed = " and ".join([*causes, some_of([*fired], 3)] if fired else causes)
        changes |= fired
        if new is None:
            fix = "Define the constant, or correct `bump` in the policy."
            yield Violation(name, f"{changed}, and `{name}` is not in the wheel.", repr(changes), fix=fix)
        elif old and new.value is not None and old.value == new.value:
            message = f"{changed}, and `{name}` is still {_shown(new)}."
            yield Violation(name, message, repr(changes), new.path, new.line)


@note
def _unmatched_watches(comparison: Comparison) -> Iterator[Note]:
    """A misspelled `watch` would otherwise pass in silence for ever."""
    sides, watches = (comparison.new, comparison.old), comparison.settings.watch
    names = {name for watch in watches for name in (watch.constant, watch.bump) if name}
    unmatched = {name for name in names if not any(constant_of(side, name) for side in sides)}
    for pattern in {pattern for watch in watches for pattern in watch.paths}:
        if not any(matches(path, pattern) for side in sides for path in side.paths):
            unmatched.add(pattern)
    for name in sorted(unmatched):
        yield Note(f"The policy watches `{name}`, which is in none of the wheels.", needs_every_pair=True)


def _changes(comparison: Comparison, watch: Watch) -> Iterator[Violation]:
    if name := watch.constant:
        old, new = constant_of(comparison.old, name), constant_of(comparison.new, name)
        readable = all(side.value is not None for side in (old, new) if side)
        if readable and (where := new or old) and (old and old.value) != (new and new.value):
            message = f"`{name}` went {_shown(old)} → {_shown(new)}."
            yield Violation(name, message, repr(new and new.value), where.path, new.line if new else None)
    kinds = {"was added": comparison.added, "changed": comparison.changed, "was removed": comparison.removed}
    for happened, paths in kinds.items():
        for path in (path for path in paths if matches_any(path, watch.paths)):
            if happened == "changed" and watch.ignore_comments and differs_only_in_comments(comparison, path):
                continue
            content = comparison.new.digest(path).hex() if path in comparison.new else ""
            yield Violation(path, f"The watched file `{path}` {happened}.", content, path)


def _fired(comparison: Comparison, watch: Watch) -> Iterator[tuple[str, Violation]]:
    for each in (all_rules()[name] for name in watch.rules):
        for found in each.check(comparison):
            is_ignored = found.path and not each.despite_ignore and comparison.new.is_ignored(found.path)
            if not found.is_marginal and not is_ignored:
                yield f"`{each.id}` fired on `{found.subject}`", found


def _shown(constant: Constant | None) -> str:
    if constant is None or constant.value is None:
        return "undefined"
    return constant.value if constant.value.isdecimal() else f"`{shorten(constant.value, 200)}`"
