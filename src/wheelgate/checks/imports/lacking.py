"""What the candidate newly needs on load that some of its environments lack."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from wheelgate.checks.imports.changed_files import changed_code, more_widely_loaded, shipped_as
from wheelgate.checks.imports.loading import is_counted_on, loading_of, runs_ungated
from wheelgate.checks.imports.providers import providers_of
from wheelgate.memo import once, once_each
from wheelgate.python.features import Feature, missing_features
from wheelgate.python.index.index import index_of
from wheelgate.python.index.module_aliases import registrations
from wheelgate.python.summary.model import ANY_NAME, StandardUse
from wheelgate.python.versions.environments import (
    EVERYWHERE,
    SYSTEMS,
    Environments,
    claimed_systems,
    on_pythons,
    on_systems,
    pythons_in,
    supported_environments,
)
from wheelgate.python.versions.stdlib import standard_name
from wheelgate.roles.tests import is_test_code
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import claim_of, tagged_pythons
from wheelgate.wheel.tags import Python


class Lack(NamedTuple):
    path: str
    feature: Feature
    where: Environments


@once
def new_unavailable_features(comparison: Comparison) -> list[Lack]:
    """Not where the baseline's copy of the file failed too."""
    old, new, found = comparison.old, comparison.new, []
    wider = more_widely_loaded(comparison)
    for path in sorted({*changed_code(comparison), *wider}):
        summary, earlier = index_of(new).summary(path), shipped_as(comparison, path)
        before = index_of(old).summary(None if path in wider else earlier)
        shipped = set(map(_without_place, before.standard_uses))
        uses = [use for use in summary.standard_uses if _without_place(use) not in shipped]
        lacking = missing_features(summary, uses, _judged_in(new))
        if features := [each for each in lacking if not _is_supplied(new, each)]:
            failed = _failing(old, earlier) & _relied_on(old, earlier) if earlier else 0
            open_to = _relied_on(new, path) & ~failed
            found += [Lack(path, each, each.lack & open_to) for each in features if each.lack & open_to]
    return [it for it in found if it.feature.since or it.feature.removed or _is_unportable(comparison, it)]


@once
def python_lacks(comparison: Comparison) -> dict[str, list[Lack]]:
    """By file, the one that needs the newest Python first."""
    by_path: dict[str, list[Lack]] = {}
    for each in new_unavailable_features(comparison) if claim_of(comparison.new).pythons else ():
        if each.feature.since or each.feature.removed:
            by_path.setdefault(each.path, []).append(each)
    for lacks in by_path.values():
        lacks.sort(key=lambda lack: lack.feature.since or (), reverse=True)
    return by_path


def soften_for_python(
    comparison: Comparison, path: str, hurt: list[Python], *, by_syntax: bool = False
) -> str:
    """Why a failure on those Pythons may hurt nobody, as a sentence. Empty if there is no such reason."""
    if tagged_pythons(comparison.new).isdisjoint(hurt):
        return " This wheel's tag rules that out, but the same source would fail there."
    if _does_not_parse(comparison.old, hurt[-1]) or (
        not by_syntax and _lacks_at_root(comparison.old, hurt[-1])
    ):
        return " The baseline could not be imported there either."
    if not by_syntax and (package := _optional_package(comparison.new, path)):
        return f" It also needs the optional `{package}`, which may not run there."
    return ""


def _without_place(use: StandardUse) -> object:
    return use.kind, use.name, use.detail, use.condition


@once
def _judged_in(contents: Contents) -> Environments:
    pythons = claim_of(contents).pythons or pythons_in(supported_environments(contents))
    return on_pythons(pythons) & on_systems(claimed_systems(contents) or SYSTEMS)


def _is_supplied(contents: Contents, feature: Feature) -> bool:
    """A backport, or the wheel itself, may provide a standard module, and the wheel may patch a name in."""
    name = feature.name.partition("`")[2].partition("`")[0].partition("[")[0]
    if standard_name(name) and name.partition(".")[0] in contents.modules:
        return True
    if feature.name.startswith("the module"):
        if providers_of(contents).of(name):
            return True
        return any(registration.name == name for registration in registrations(index_of(contents)))
    if feature.error == "TypeError" or standard_name(name) == name:
        return False
    *_, owner, member = f"builtins.{name}".split(".")
    setters = (path for each in (member, ANY_NAME) for path in index_of(contents).files.setters(owner, each))
    return not all(is_test_code(contents, path) for path in setters)


def _relied_on(contents: Contents, path: str) -> Environments:
    loading = loading_of(contents)
    return loading.environments_loading(path, runs_ungated) & loading.environments_loading(
        path, is_counted_on
    )


@once_each
def _failing(contents: Contents, path: str) -> Environments:
    """Where loading the file meets something that is lacking, whatever the wheel claims."""
    summary = index_of(contents).summary(path)
    features = missing_features(summary, summary.standard_uses, EVERYWHERE)
    where = reduce(or_, (each.lack for each in features if not _is_supplied(contents, each)), 0)
    return where & _judged_in(contents) if claim_of(contents).pythons else where


def _is_unportable(comparison: Comparison, lack: Lack) -> bool:
    new = comparison.new
    if claimed_systems(new) or not (lack.path in comparison.old or lack.path in loading_of(new).with_root):
        return False
    systems = filter(None, (lack.where & on_systems([system]) for system in SYSTEMS))
    return not all(_lacks_at_root_in(comparison.old, where) for where in systems)


def _lacks_at_root(old: Contents, python: Python) -> bool:
    return python in claim_of(old).pythons and _lacks_at_root_in(old, on_pythons([python]) & _judged_in(old))


def _lacks_at_root_in(contents: Contents, environments: Environments) -> bool:
    """Whether importing the top-level package fails in all of them."""
    for path, where in loading_of(contents).with_root.items():
        if not (environments := environments & ~(where & _failing(contents, path))):
            break
    return not environments


@once_each
def _does_not_parse(old: Contents, python: Python) -> bool:
    """Whether importing the baseline's top-level package met a syntax error on that Python."""
    return python in claim_of(old).pythons and any(
        python in pythons_in(where) and (form := index_of(old).summary(path).syntax) and form.fails_on(python)
        for path, where in loading_of(old).with_root.items()
    )


def _optional_package(contents: Contents, path: str) -> str | None:
    """One that the file imports on load, and that the base install does not bring."""
    is_optional = path not in loading_of(contents).with_root
    for each in index_of(contents).summary(path).imports if is_optional else ():
        top = each.module.partition(".")[0]
        is_foreign = top and each.condition.sure and top not in contents.modules and not standard_name(top)
        if is_foreign and all(need.extras for need in providers_of(contents).of(each.module)):
            return top
    return None
