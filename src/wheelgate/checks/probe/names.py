"""Names as loaded: they confirm or drop what `check` suspects, and show what it cannot read at all."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.memo import once
from wheelgate.probe_results import Probed
from wheelgate.python.index.index import index_of
from wheelgate.python.index.presence import presence
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, all_rules
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import Module, parents_of

REMOVAL_RULES = ("module-removed", "export-removed", "name-removed")


@once
def _read_removals(comparison: Comparison) -> dict[str, tuple[str, Violation]]:
    """What `check` finds, by subject."""
    return {
        each.subject: (rule, each) for rule in REMOVAL_RULES for each in all_rules()[rule].check(comparison)
    }


@once
def suspects_of(comparison: Comparison) -> dict[str, str]:
    """The target for each subject that `check` is unsure of."""
    suspects = {}
    for subject, (rule, violation) in _read_removals(comparison).items():
        module = next(
            (each for each in reversed(parents_of(subject)) if each in comparison.new.modules), None
        )
        if violation.uncertain and rule == "module-removed":
            suspects[subject] = subject
        elif violation.uncertain and module:
            suspects[subject] = f"{module}:{subject.removeprefix(module + '.')}"
    return suspects


def modules_to_list(comparison: Comparison, modules: list[str]) -> list[str]:
    """Those of `modules` whose source, in either wheel, does not show all their names."""
    old, new = comparison.old, comparison.new
    if not any(not path.startswith(".") for path in (*comparison.changed, *comparison.removed)):
        return []
    return [
        each for each in modules if each in old.modules and (_is_opaque(old, each) or _is_opaque(new, each))
    ]


def _is_opaque(contents: Contents, module: str) -> bool:
    if contents.modules[module].compiled:
        return True
    space = index_of(contents).namespace(module)
    starred = _starred(contents, module)
    return bool(space.lazy or space.dynamic_means) or any(each.compiled for each in starred)


def _starred(contents: Contents, module: str) -> Iterator[Module]:
    return filter(None, map(contents.modules.get, index_of(contents).stars.imported_by(module)))


def present_names(comparison: Comparison, probed: Probed) -> set[str]:
    """The suspects that load wherever they were tried."""
    return {
        subject
        for subject, target in suspects_of(comparison).items()
        if (answers := [each.new.answers[target] for each in probed.trials if target in each.new.answers])
        and all(each is None or each.on_instances for each in answers)
    }


def removals(comparison: Comparison, probed: Probed) -> Iterator[tuple[str, Violation]]:
    """Each with its rule: what loads in the baseline, and is not there in the candidate."""
    gone = {
        target: trial
        for trial in probed.trials
        for target, failure in trial.new.answers.items()
        if failure
        and failure.on_instances is False
        and trial.old.loaded(target)
        and ("AttributeError" in failure.bases or failure.missing == target)
    }
    for target, trial in gone.items():
        module, _, name = target.partition(":")
        subject, (outer, _, member) = target.replace(":", "."), name.partition(".")
        if member and f"{module}:{outer}" in gone:
            continue
        if subject in (read := _read_removals(comparison)):
            rule, violation = read[subject]
            yield rule, confirmed(violation)
        elif _is_unread(comparison.old, module, outer):
            is_export = not member and ("." not in module or module in trial.old.with_all)
            yield from _loaded_removal(comparison, module, subject, is_export)


def _loaded_removal(
    comparison: Comparison, module: str, subject: str, is_export: bool
) -> Iterator[tuple[str, Violation]]:
    old, path = comparison.old, comparison.new.modules[module].path
    if is_public(old, subject, old.modules[module].path):
        # The name may have come from another version of a dependency.
        is_borrowed = any(each not in old.modules for each in index_of(old).stars.imported_by(module))
        message = f"`{subject}` is gone from the loaded module."
        violation = Violation(
            subject,
            message,
            path=path,
            uncertain=is_borrowed,
            audience="exported" if is_export else "public",
            deprecated=False,
        )
        yield "export-removed" if is_export else "name-removed", violation


def confirmed(suspect: Violation) -> Violation:
    if not suspect.runtime_doubt:
        return suspect
    message = suspect.message.replace(suspect.runtime_doubt, "Loading both wheels confirms it.")
    return replace(suspect, message=message, uncertain=False)


def _is_unread(contents: Contents, module: str, name: str) -> bool:
    """If a statement binds the name, `check` has already judged whether it was API."""
    space = index_of(contents).namespace(module)
    sources = [origin.name for origin in _starred(contents, module) if origin.source]
    is_bound = space.bound(name) or any(presence(contents, each, name) == "yes" for each in sources)
    return not (contents.modules[module].source and is_bound)
