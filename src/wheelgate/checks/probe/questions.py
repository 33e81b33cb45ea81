"""What to try in each environment. A target is `module` or `module:attribute`."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from wheelgate.checks.probe.names import modules_to_list, suspects_of
from wheelgate.globs import matches_any
from wheelgate.memo import once
from wheelgate.probe_results import AS_APP, WITHOUT_DJANGO, steps_to
from wheelgate.python.index.index import index_of
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.django_apps import django_apps
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.visibility import is_public, is_special, policy_on
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import DjangoSettings
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import EntryPoint, entry_points_of
from wheelgate.wheel.modules import lineage


class WheelParts(NamedTuple):
    """The files of one wheel, and its Django apps."""

    paths: frozenset[str]
    apps: list[str]


class Questions(Struct, frozen=True, kw_only=True):
    """Plain data, since environments are tried on several threads."""

    modules: list[str]
    roots: list[str]
    # The modules and the entry points' targets.
    targets: list[str]
    # The modules whose names are compared as loaded.
    listed: frozenset[str]
    # What `check` suspects to be gone.
    suspects: list[str]
    commands: list[str]
    # The commands that only the other candidates install.
    other_scripts: set[str]
    # For a target of the candidate, what to try in the baseline.
    counterparts: dict[str, str]
    old: WheelParts
    new: WheelParts
    django: DjangoSettings


def questions_about(comparison: Comparison, candidates: Sequence[Contents]) -> Questions:
    """`candidates` are all the wheels of the run."""
    old, new = comparison.old, comparison.new
    modules, before = public_modules(new), loadable_entries(old)
    counterparts = {each: each for each in known_targets(old)}
    for key, entry in loadable_entries(new).items():
        if key in before:
            counterparts.setdefault(entry.target, before[key].target)
    others = {name for each in candidates for name in _scripts(each)} - _scripts(new)
    return Questions(
        modules=modules,
        roots=roots_of(new),
        targets=list(dict.fromkeys([*modules, *(each.target for each in loadable_entries(new).values())])),
        listed=frozenset(modules_to_list(comparison, modules)),
        suspects=[each for each in suspects_of(comparison).values() if not is_left_out(new, each)],
        commands=[each for each in new.settings.probe.commands if shlex.split(each)[0] not in others],
        other_scripts=others,
        counterparts=counterparts,
        old=WheelParts(frozenset(old.paths), probed_apps(old)),
        new=WheelParts(frozenset(new.paths), probed_apps(new)),
        django=new.settings.probe.django,
    )


@once
def known_targets(contents: Contents) -> frozenset[str]:
    """What the wheel can be asked to load, apart from attributes."""
    modules = [name for name, module in contents.modules.items() if module.path != module.stub]
    plain = [each + WITHOUT_DJANGO for each in roots_of(contents)]
    return frozenset([*modules, *plain, *(each + AS_APP for each in probed_apps(contents))])


@once
def roots_of(contents: Contents) -> list[str]:
    """The top-level imports that are tried. Inside a namespace, they are the first packages with code."""
    index, entries = index_of(contents), [each.target for each in loadable_entries(contents).values()]
    roots = set()
    for target in (*public_modules(contents), *entries):
        own = (each for each in steps_to(target) if each in contents.modules)
        roots.add(next((each for each in own if not index.namespace(each).is_shared), ""))
    return sorted(roots - {""})


@once
def probed_apps(contents: Contents) -> list[str]:
    packages = {name for each in public_modules(contents) for name in lineage(each)}
    return [each for each in django_apps(contents) if each in packages]


@once
def public_modules(contents: Contents) -> list[str]:
    return [
        name for name, it in contents.modules.items() if it.has_code and name not in reasons_to_skip(contents)
    ]


@once
def reasons_to_skip(contents: Contents) -> dict[str, str]:
    """By module. `__main__` runs a program, and only its framework loads a migration."""
    reasons = {}
    for name, module in contents.modules.items():
        if not module.has_code:
            continue
        if is_left_out(contents, name):
            reasons[name] = "in `probe.ignore`"
        elif module.path in migration_paths(contents):
            reasons[name] = "among the migrations"
        elif is_auxiliary_file(contents, module.path) and not policy_on(contents, name):
            reasons[name] = "among tests, examples or vendored code"
        elif not is_public(contents, name, module.path) or any(map(is_special, name.split("."))):
            reasons[name] = "not public"
    return reasons


@once
def loadable_entries(contents: Contents) -> dict[tuple[str, str], EntryPoint]:
    return {
        each.key: each
        for each in entry_points_of(contents)
        if re.fullmatch(r"\w[\w.-]*(?::[\w.]+)?", each.target)
        and not is_left_out(contents, each.target)
        and not matches_any(each.name, contents.settings.probe.ignore)
    }


def is_left_out(contents: Contents, target: str) -> bool:
    return any(
        matches_any(name, contents.settings.probe.ignore) for name in lineage(target.partition(":")[0])
    )


def _scripts(contents: Contents) -> set[str]:
    return {each.name for each in entry_points_of(contents) if each.is_script}
