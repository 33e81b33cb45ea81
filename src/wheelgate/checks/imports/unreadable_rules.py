"""The rule that keeps an unreadable file from passing in silence."""

import re
import sys
from collections.abc import Iterator

from wheelgate.checks.imports.changed_files import changed_code
from wheelgate.checks.imports.loading import loading_of, runs_ungated
from wheelgate.plaintext import count, some_of
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import pythons_in
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.archive import DIST_INFO
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.entry_points import ENTRY_POINTS
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import claim_of, dotted, running_pythons, tagged_pythons

_RUNNING = sys.version_info[:2]
_PLACEHOLDER = rb"\{\{|\{%|\$\{|<%|%\(\w+\)s"


@rule(
    "not-analysed",
    "error",
    subject="path",
    effect="The rules could not look at it, so a break in it would go unnoticed.",
    fix="Mend the file, or list it under `files.ignore` if nothing needs it checked.",
    runs_last=True,
)
def not_analysed(comparison: Comparison) -> Iterator[Violation]:
    """A file that a rule needs could not be read.

    It does not parse, cannot be decoded, or is over a limit. New and changed Python code is always needed.
    An unchanged file is needed only when a new or changed one imports it on load. The other findings stand.

    Source is parsed by the interpreter that runs wheelgate, so run it on a Python at least as new as the
    wheel's syntax. The action's image has the newest. If the wheel needs a newer Python than the one that
    runs, one finding stands for all the files that this one cannot parse.

    It is only a warning if the baseline's copy could not be read, whether or not the candidate's can, and
    if no error could depend on the file: a stub beside its source, a stray template, or a module that is
    only imported on other Pythons. Tests, examples and templates that nothing imports are not needed at all.
    """
    old, new = comparison.old, comparison.new
    is_metadata = all(path.startswith(DIST_INFO) for path in comparison.touched)
    needed = [] if is_metadata else _needed_python(comparison)
    paths = sorted({*needed, *new.unreadable}.difference(comparison.unchanged if is_metadata else ()))
    errors = {path: error for path in paths if (error := _error_in(new, path))}
    if too_new := [path for path in errors if _needs_newer_interpreter(new, path)]:
        yield _python_too_old(new, too_new)
    for path, error in errors.items():
        if path in too_new:
            continue
        as_before = path in comparison.unchanged or _error_in(old, path)
        matters = not as_before and _matters(new, path, error)
        sentences = [f"`{path}` could not be read: {error.reason.rstrip('.')}."]
        sentences += ["Neither could the baseline's copy."] if as_before else []
        if error.line and path.endswith((".py", ".pyi")):
            sentences += _remedy(new, is_loaded=matters)
        sites = (LoadSite(path, error.line),) if error.line else ()
        yield Violation(
            path, " ".join(sentences), path=path, line=error.line, uncertain=not matters, sites=sites
        )
    removed = loading_of(old).code_among(comparison.removed)
    for path in sorted({*needed, *removed, *old.unreadable} - errors.keys() - comparison.unchanged):
        if not (earlier := _error_in(old, path)) or (too_new and _needs_newer_interpreter(old, path)):
            continue
        message = f"The baseline's `{path}` could not be read: {earlier.reason.rstrip('.')}."
        fix = "Compare the two by hand. Later baselines will not have this copy."
        yield Violation(path, message, "baseline", path, uncertain=True, fix=fix)


def _needed_python(comparison: Comparison) -> list[str]:
    """The changed code, stubs and migrations, and the files that those import."""
    new, index = comparison.new, index_of(comparison.new)
    code, stubs = changed_code(comparison), [path for path in comparison.arrived if path.endswith(".pyi")]
    stubs = [path for path in stubs if module_name(path) and not is_auxiliary_file(new, path)]
    sites = (site for path in code for site in index.graph.imports_of(path))
    targets = {site.target for site in sites if site.statement.condition.possible}
    imported = (next(index.graph.files_loaded(target), "") for target in targets)
    return [*code, *stubs, *filter(None, imported), *migration_paths(new).intersection(comparison.arrived)]


def _error_in(contents: Contents, path: str) -> UnreadableError | None:
    if path not in contents or path in contents.unreadable:
        return contents.unreadable.get(path)
    if path.endswith((".py", ".pyi")):
        return index_of(contents).summary(path).error
    return outcome if isinstance(outcome := contents.outcome(path, len), UnreadableError) else None


def _needs_newer_interpreter(contents: Contents, path: str) -> bool:
    """Whether it has a syntax error, in a wheel that is not meant for the running Python."""
    is_syntax = (error := _error_in(contents, path)) and error.line is not None
    return bool(is_syntax) and min(running_pythons(contents)) > _RUNNING


def _python_too_old(contents: Contents, paths: list[str]) -> Violation:
    """One finding for the one cause. It takes the first file's place, so that a waiver for each still holds."""
    needed = dotted(min(running_pythons(contents)))
    message = (
        f"wheelgate runs on Python {dotted(_RUNNING)} and the wheel needs {needed}, "
        f"so {count(len(paths), 'file')} could not be read: {some_of([f'`{path}`' for path in paths], 3)}."
    )
    is_needed = bool(loading_of(contents).code_among(paths))
    fix = f"Run wheelgate on Python {needed} or newer."
    return Violation(paths[0], message, path=paths[0], uncertain=not is_needed, fix=fix)


def _remedy(contents: Contents, *, is_loaded: bool) -> Iterator[str]:
    running, claim = dotted(_RUNNING), claim_of(contents)
    yield f"If its syntax is newer than Python {running}, run wheelgate on a newer Python."
    if is_loaded and _RUNNING in claim.pythons:
        yield f"It fails on {running} either way, which {claim.origin} allows."


def _matters(contents: Contents, path: str, error: UnreadableError) -> bool:
    """Whether a rule whose findings are errors needs the file."""
    if path == ENTRY_POINTS or path in migration_paths(contents):
        return True
    if path.endswith(".pyi") and (name := module_name(path)):  # All that shows a compiled module's names.
        return not contents.modules[name].source and is_public(contents, name, path)
    if not loading_of(contents).code_among([path]) or max(tagged_pythons(contents)) < (3, 0):
        return False
    loading = loading_of(contents)
    if error.line and not loading.is_reached(path):
        lines = contents.read(path).splitlines()[error.line - 1 : error.line]
        if any(re.search(_PLACEHOLDER, line) for line in lines):
            return False
    return _RUNNING in pythons_in(loading.environments_loading(path, runs_ungated))
