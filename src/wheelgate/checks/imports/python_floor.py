"""The oldest Python that the candidate's new code runs on, where the wheel claims an older one."""

from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.checks.imports.changed_files import changed_code, more_widely_loaded, shipped_as
from wheelgate.checks.imports.lacking import python_lacks, soften_for_python
from wheelgate.checks.imports.loading import loading_of, runs_ungated
from wheelgate.memo import once, once_each
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import pythons_in
from wheelgate.python.versions.forms import Form
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import claim_of, dotted
from wheelgate.wheel.tags import PYTHONS, Python


class NewSyntax(NamedTuple):
    """`hurt` are the claimed Pythons that newly fail on it, and `doubt` says why that may not matter."""

    path: str
    form: Form
    hurt: list[Python]
    doubt: str


@once
def new_syntax(comparison: Comparison) -> list[NewSyntax]:
    new, found = comparison.new, []
    pythons = claim_of(new).pythons
    for path in sorted({*changed_code(comparison), *more_widely_loaded(comparison)}) if pythons else ():
        if (form := index_of(new).summary(path).syntax) and form.since > pythons[0]:
            failing = _failing(new, path, form, pythons)
            if failing and (hurt := sorted(failing - _failed_before(comparison, path))):
                doubt = soften_for_python(comparison, path, hurt, by_syntax=True)
                found.append(NewSyntax(path, form, hurt, doubt))
    return found


@once_each
def floor_cause(comparison: Comparison, is_doubted: bool) -> str:
    """One sentence for all the files that are certainly too new, and another for those that are in doubt."""
    needs = [
        (since, oldest)
        for path, since, oldest, doubt in _needs(comparison)
        if bool(doubt) == is_doubted and not comparison.new.is_ignored(path)
    ]
    if not needs:
        return ""
    newest, oldest = max(since for since, _ in needs), min(oldest for _, oldest in needs)
    return (
        f"{'Some of the' if is_doubted else 'The'} code needs Python {dotted(newest)}, "
        f"but {claim_of(comparison.new).origin} allows {dotted(oldest)}."
    )


def _needs(comparison: Comparison) -> Iterator[tuple[str, tuple[int, ...], Python, str]]:
    for each in new_syntax(comparison):
        yield each.path, each.form.since, each.hurt[0], each.doubt
    for path, (first, *_) in python_lacks(comparison).items():
        if first.feature.since:
            hurt = pythons_in(first.where)
            yield path, first.feature.since, hurt[0], soften_for_python(comparison, path, hurt)


def _failing(contents: Contents, path: str, form: Form, pythons: tuple[Python, ...]) -> set[Python]:
    loading = pythons_in(loading_of(contents).environments_loading(path, runs_ungated))
    return {python for python in pythons if form.fails_on(python) and python in loading}


def _failed_before(comparison: Comparison, path: str) -> set[Python]:
    old = comparison.old
    before = shipped_as(comparison, path)
    if before is None or (form := index_of(old).summary(before).syntax) is None:
        return set()
    return _failing(old, before, form, claim_of(old).pythons or PYTHONS)
