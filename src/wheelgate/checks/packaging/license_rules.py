"""The rule about the wheel's licence."""

from collections.abc import Iterator

from wheelgate.checks.packaging.licenses import Declaration, licence_files, stated_by_files, statements_of
from wheelgate.plaintext import some_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.archive import METADATA

_FIELDS = ("License-Expression", "License", "Classifier")


@rule(
    "license-changed",
    "warning",
    subject="`License`",
    effect="Users who approved the old terms must review the new ones, or stay on the previous release.",
    fix="Restore the licence, or announce the change.",
)
def license_changed(comparison: Comparison) -> Iterator[Violation]:
    """The declared licence is another one, or its file is gone.

    The licence is `License-Expression`, else `License`, else the classifiers, else what the licence files
    say. Another spelling is no change: `MIT License` as a classifier or in full is `MIT`, and a plain `BSD`
    may become `BSD-3-Clause`. Neither is moving or renaming the file, or editing its copyright line. A file
    that now holds another well-known licence counts even if the metadata is unchanged. Two licences that
    are neither well known nor SPDX ids are not told apart.
    """
    old, new = comparison.old, comparison.new
    had, has = licence_files(old), licence_files(new)
    is_same_text = had == has and comparison.unchanged.issuperset(had)
    if is_same_text and all(old.metadata.all(field) == new.metadata.all(field) for field in _FIELDS):
        return
    old_text, new_text = (
        (None, None) if is_same_text else (stated_by_files(old, had), stated_by_files(new, has))
    )
    before = statements_of(old) or list(filter(None, [old_text or stated_by_files(old, had)]))
    after = statements_of(new) or list(filter(None, [new_text]))
    if before and after and not _is_restated(before, after[0]):
        yield _changed("The licence", before[0], after[0], METADATA)
    elif old_text and new_text and not old_text.agrees(new_text):
        yield _changed("The text of the licence", old_text, new_text, has[0])
    elif had and not has and not {*map(old.digest, had)} & {*map(new.digest, comparison.arrived)}:
        yield Violation(
            "License",
            f"The wheel no longer ships a licence file: it had {some_of([f'`{path}`' for path in had], 3)}.",
            "file",
            had[0],
            effect="Most licences require their text in every copy, so those who redistribute the wheel lack it.",
            fix="List the file under `license-files` in the build configuration.",
        )


def _is_restated(before: list[Declaration], now: Declaration) -> bool:
    """Any of the baseline's statements will do, but a vague classifier excuses no change of expression."""
    both_exact = before[0].operators is not None and now.operators is not None
    return any(each.agrees(now) for each in (before[:1] if both_exact else before))


def _changed(what: str, before: Declaration, after: Declaration, path: str) -> Violation:
    message = f"{what} went from `{before.shown}` to `{after.shown}`."
    return Violation("License", message, repr(sorted(map(tuple, after.licences))), path)
