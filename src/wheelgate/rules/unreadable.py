"""The rule that keeps an unreadable file from passing in silence."""

import re
import sys
from collections.abc import Iterator

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.entry_points import ENTRY_POINTS
from wheelgate.analysis.imports.changes import code_among
from wheelgate.analysis.imports.graph import graph_of, runs_ungated
from wheelgate.analysis.imports.worlds import pythons_in
from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.analysis.pythons import claim_of, dotted, tagged_pythons
from wheelgate.analysis.source import UnreadableError
from wheelgate.analysis.syntax.needs import changed_need, whole_need
from wheelgate.analysis.visibility import is_public
from wheelgate.compare import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.archive import DIST_INFO
from wheelgate.wheel.modules import module_name

_RUNNING = sys.version_info[:2]
_PLACEHOLDER = rb"\{\{|\{%|\$\{|<%|%\(\w+\)s"


@rule(
    "not-analysed",
    "error",
    subject="path",
    effect="The rules could not look at it, so a break in it would go unnoticed.",
    fix="Mend the file, or list it under `files.ignore` if nothing needs it checked.",
)
def not_analysed(comparison: Comparison) -> Iterator[Violation]:
    """A file that a rule needs could not be read.

    It does not parse, cannot be decoded, or is over a limit. New and changed Python code is always needed.
    An unchanged file is needed only when the change leads a rule to it. The other findings stand.

    Source is parsed by the interpreter that runs wheelgate, so run it on a Python at least as new as the
    wheel's syntax. The action's image has the newest.

    It is only a warning if the baseline's copy could not be read, whether or not the candidate's can, and
    if no error could depend on the file: a stub beside its source, a stray template, or a module that is
    only imported on other Pythons. Tests, examples and templates that nothing imports are not needed at all.
    """
    old, new = comparison.old, comparison.new
    touched = [*comparison.added, *comparison.changed]
    for path in code_among(new, touched):
        changed_need(old, new, path)  # It parses whatever is new.
    only_metadata = all(path.startswith(DIST_INFO) for path in (*touched, *comparison.removed))
    for path in sorted(new.unreadable.keys() - (comparison.unchanged if only_metadata else set())):
        error = new.unreadable[path]
        as_before = path in comparison.unchanged or _is_unreadable(old, path)
        matters = not as_before and _matters(new, path, error)
        sentences = [f"`{path}` could not be read: {error.reason.rstrip('.')}."]
        sentences += ["Neither could the baseline's copy."] if as_before else []
        if error.line and path.endswith((".py", ".pyi")):
            sentences += _remedy(new, is_loaded=matters)
        yield Violation(path, " ".join(sentences), path=path, line=error.line, uncertain=not matters)
    for path in sorted(old.unreadable.keys() - new.unreadable.keys() - comparison.unchanged):
        message = f"The baseline's `{path}` could not be read: {old.unreadable[path].reason.rstrip('.')}."
        fix = "Compare the two by hand. Later baselines will not have this copy."
        yield Violation(path, message, "baseline", path, uncertain=True, fix=fix)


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
    if not code_among(contents, [path]) or max(tagged_pythons(contents)) < (3, 0):
        return False
    graph = graph_of(contents)
    if error.line and not graph.is_imported(path) and not graph.is_root(path):
        lines = contents.read(path).splitlines()[error.line - 1 : error.line]
        if any(re.search(_PLACEHOLDER, line) for line in lines):
            return False
    return _RUNNING in pythons_in(graph.audience(path, runs_ungated))
