"""Rules about commands and plugins."""

import re
from collections.abc import Iterator

from wheelgate.checks.imports.own_code import Gap, OwnCode
from wheelgate.checks.imports.providers import providers_of
from wheelgate.plaintext import some_of
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.versions.stdlib import standard_name
from wheelgate.roles.file_kinds import is_folder
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.archive import METADATA
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import ENTRY_POINTS, EntryPoint, entry_points_of
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.requirements import needs_of


@rule(
    "entry-point-removed",
    "error",
    subject="entry name",
    effect="Scripts that run the command fail, and programs no longer find the plugin.",
    fix="Keep the old name beside the new one, at least for a release.",
)
def entry_point_removed(comparison: Comparison) -> Iterator[Violation]:
    """A script or plugin entry point is gone.

    A plugin that moves to another group is gone from the old one. A command is the same command whether it
    is in `console_scripts`, in `gui_scripts` or a file in `.data/scripts`. A new target is no finding,
    nor is the removal of one whose target the baseline certainly lacked.
    """
    before, after = entry_points_of(comparison.old), entry_points_of(comparison.new)
    if ENTRY_POINTS in comparison.new.unreadable:
        return
    kept = {each.key for each in after}
    gone: dict[str, dict[str, EntryPoint]] = {}
    for each in before:
        if each.key not in kept and not _was_broken(comparison, each):
            gone.setdefault(each.name, {})[each.title] = each
    for name, by_title in sorted(gone.items()):
        message = f"The {some_of(list(by_title))} {'are' if len(by_title) > 1 else 'is'} gone."
        first = next(iter(by_title.values()))
        cause = "" if first.is_script else f"Entry points of the group `{first.group}` are gone."
        yield Violation(name, message, repr(list(by_title)), first.path, cause=cause)


@rule(
    "entry-point-broken",
    "error",
    subject="entry name",
    effect="The command or plugin installs, and fails as soon as it is used.",
    fix="Point it at where the code is now, or ship the module.",
)
def entry_point_broken(comparison: Comparison) -> Iterator[Violation]:
    """An entry point's target is not in the wheel.

    Every entry point is resolved against the candidate, changed or not, through re-exports and down to a
    class's methods. A command needs a `module:function` target, or installers refuse the wheel. A target in
    the standard library or in a requirement is fine, as is a plugin that names a data file. A name that a
    compiled module or a `__getattr__` may supply is no finding.
    """
    old, new = comparison.old, comparison.new
    if not any(path in (ENTRY_POINTS, METADATA) or module_name(path) for path in comparison.touched):
        return
    before = {(each.key, each.target) for each in entry_points_of(old)}
    for each in entry_points_of(new):
        if each.path != ENTRY_POINTS or (gap := _gap(new, old, each)) is None:
            continue
        if (each.key, each.target) in before and _gap(old, new, each):
            continue
        fault = f"but `{gap.name}` is not in the wheel" if gap.name else "which is not `module:function`"
        message = f"The {each.title} points at `{each.target}`, {fault}."
        site = LoadSite(each.target, None, EVERYWHERE, says=f"{each.title} does not load")
        yield Violation(each.name, message, each.target, each.path, uncertain=not gap.certain, sites=(site,))


def _was_broken(comparison: Comparison, entry: EntryPoint) -> bool:
    gap = _gap(comparison.old, comparison.new, entry) if entry.path == ENTRY_POINTS else None
    return gap is not None and gap.certain


def _gap(contents: Contents, other: Contents, entry: EntryPoint) -> Gap | None:
    """A gap with no name is a command whose target is malformed."""
    module, _, attribute = entry.target.partition(":")
    if entry.is_script and not (module and attribute):
        return Gap("")
    if not re.fullmatch(r"[\w.]+(?::[\w.]+)?", entry.target):
        # Plugin hosts give values meanings of their own, and a command may sit in a folder with a hyphen.
        is_path = f"{module.replace('.', '/')}.py" in contents or not entry.is_script
        return None if is_path else Gap(module)
    own = OwnCode(contents, other)
    if not own.owns(module):
        return _foreign_gap(contents, module, entry)
    if gap := own.module_gap(module):
        return gap if _names_code(contents, entry) else None
    if attribute and own.presence(module, attribute) == "no" and _names_code(contents, entry):
        return Gap(f"{module}.{attribute}")
    return None


def _foreign_gap(contents: Contents, module: str, entry: EntryPoint) -> Gap | None:
    providers = providers_of(contents)
    if standard_name(module) or providers.of(module) or not _names_code(contents, entry):
        return None
    top = module.partition(".")[0]
    unseen = any(providers.may_provide(project, top) for project in needs_of(contents))
    # A plugin may name its host's code, which is there whenever the plugin is asked for.
    is_hosts = not entry.is_script and (entry.group.startswith(top) or ":" not in entry.target)
    return Gap(module, certain=not (unseen or is_hosts or top in contents.modules))


def _names_code(contents: Contents, entry: EntryPoint) -> bool:
    """Some plugins name a data file or folder, as `pkg:manifest.yaml` does."""
    module, _, attribute = entry.target.partition(":")
    place = "/".join(filter(None, [module.replace(".", "/"), attribute]))
    return entry.is_script or not (place in contents or is_folder(contents.paths, place))
