"""The rule that keeps an unreadable file from passing in silence."""

import re
import sys
from collections.abc import Iterator

from wheelgate.checks.imports.loading import loading_of, runs_ungated
from wheelgate.checks.imports.suspects import changed_code
from wheelgate.plaintext import count, some_of
from wheelgate.python.environments import pythons_in
from wheelgate.python.reader import needed_models
from wheelgate.python.syntax.needs import changed_need, read_both_ahead, start_reading, whole_need
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, on_start, rule
from wheelgate.wheel.archive import DIST_INFO
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.entry_points import ENTRY_POINTS
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import claim_of, dotted, running_pythons, tagged_pythons

_RUNNING = sys.version_info[:2]
_PLACEHOLDER = rb"\{\{|\{%|\$\{|<%|%\(\w+\)s"


@on_start
def _parse_ahead(comparison: Comparison) -> None:
    new, touched = comparison.new, [*comparison.added, *comparison.changed]
    # Telling which of the others are code takes a while.
    sources = (path for path in touched if path.endswith(".py") and not new.is_ignored(path))
    read_both_ahead(new, [path for path in sources if not is_auxiliary_file(new, path)])
    start_reading(new, changed_code(comparison))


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
    An unchanged file is needed only when the change leads a rule to it. The other findings stand.

    Source is parsed by the interpreter that runs wheelgate, so run it on a Python at least as new as the
    wheel's syntax. The action's image has the newest. If the wheel needs a newer Python than the one that
    runs, one finding stands for all the files that this one cannot parse.

    It is only a warning if the baseline's copy could not be read, whether or not the candidate's can, and
    if no error could depend on the file: a stub beside its source, a stray template, or a module that is
    only imported on other Pythons. Tests, examples and templates that nothing imports are not needed at all.
    """
    old, new = comparison.old, comparison.new
    touched = [*comparison.added, *comparison.changed]
    for path in changed_code(comparison):
        changed_need(new, path)  # It parses whatever is new.
    for side in (old, new):
        for path, model in needed_models(side).items():
            if model.source.error:
                whole_need(side, path)
    only_metadata = all(path.startswith(DIST_INFO) for path in (*touched, *comparison.removed))
    paths = sorted(new.unreadable.keys() - (comparison.unchanged if only_metadata else set()))
    if too_new := [path for path in paths if _is_beyond_us(new, path)]:
        yield _python_too_old(new, too_new)
    for path in (path for path in paths if path not in too_new):
        error = new.unreadable[path]
        as_before = path in comparison.unchanged or _is_unreadable(old, path)
        matters = not as_before and _matters(new, path, error)
        sentences = [f"`{path}` could not be read: {error.reason.rstrip('.')}."]
        sentences += ["Neither could the baseline's copy."] if as_before else []
        if error.line and path.endswith((".py", ".pyi")):
            sentences += _remedy(new, is_loaded=matters)
        yield Violation(path, " ".join(sentences), path=path, line=error.line, uncertain=not matters)
    for path in sorted(old.unreadable.keys() - new.unreadable.keys() - comparison.unchanged):
        if too_new and _is_beyond_us(old, path):
            continue
        message = f"The baseline's `{path}` could not be read: {old.unreadable[path].reason.rstrip('.')}."
        fix = "Compare the two by hand. Later baselines will not have this copy."
        yield Violation(path, message, "baseline", path, uncertain=True, fix=fix)


def _is_beyond_us(contents: Contents, path: str) -> bool:
    """Whether it has a syntax error, in a wheel that is not meant for the running Python."""
    is_syntax = contents.unreadable[path].line is not None and path.endswith((".py", ".pyi"))
    return is_syntax and min(running_pythons(contents)) > _RUNNING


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


def _is_unreadable(contents: Contents, path: str) -> bool:
    if path in contents and path.endswith((".py", ".pyi")) and path not in contents.unreadable:
        whole_need(contents, path)
    return path in contents.unreadable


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
    return _RUNNING in pythons_in(loading.audience(path, runs_ungated))
