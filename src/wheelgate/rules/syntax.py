"""Rules about source that cannot be parsed: by the Pythons that the wheel claims, or by wheelgate."""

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
from wheelgate.analysis.syntax.forms import Form
from wheelgate.analysis.syntax.needs import changed_need, likely_too_new, whole_need
from wheelgate.analysis.tags import PYTHONS, Python
from wheelgate.compare import Comparison
from wheelgate.rules.import_changes import newly_loaded_files
from wheelgate.rules.registry import Violation, rule

_RUNNING = sys.version_info[:2]
_PLACEHOLDER = rb"\{\{|\{%|\$\{|<%|%\(\w+\)s"


@rule(
    "syntax-too-new",
    "error",
    subject="path",
    effect="It installs on that Python, and raises SyntaxError on import.",
    fix="Use older syntax, or raise `Requires-Python`.",
)
def syntax_too_new(comparison: Comparison) -> Iterator[Violation]:
    """Source does not parse on the oldest Python that the wheel claims.

    The claim is `Requires-Python`, else the oldest classifier. With neither, the rule is silent. A `py3`
    wheel never claims Python 2. When the claim is lowered, unchanged files count too.

    A module is exempt if it is only imported under a version guard or a `try` that catches `SyntaxError`.
    Tests, examples, templates and vendored code count only if the rest of the wheel imports them, and stubs
    never do. It is only a warning if this wheel's own tag rules that Python out, or if the baseline's
    top-level package could not be imported there either.

    The rule knows the syntax that Python 3.0 to 3.15 added. It does not know library features, such as
    `int | None` evaluated on 3.9. A file that the interpreter running wheelgate cannot parse is
    `not-analysed`.
    """
    old, new = comparison.old, comparison.new
    claim = claim_of(new)
    if not claim.pythons:
        return
    # With no claim before, its users had no promise to break, but the new promise must hold.
    lowered = claim.pythons[0] < min(claim_of(old).pythons, default=claim.pythons[0])
    whole = set(new.python_paths if lowered else newly_loaded_files(comparison))
    for path in code_among(new, sorted({*comparison.added, *comparison.changed, *whole})):
        form = whole_need(new, path) if path in whole else changed_need(old, new, path)
        if form and form.since > claim.pythons[0] and (form := whole_need(new, path)):
            failing = _failing(new, path, form, claim.pythons)
            if failing and (hurt := sorted(failing - _failed_before(comparison, path))):
                yield _too_new(comparison, path, form, hurt)


def _failing(contents: Contents, path: str, form: Form, pythons: tuple[Python, ...]) -> set[Python]:
    loading = pythons_in(graph_of(contents).audience(path, runs_ungated))
    return {python for python in pythons if form.fails_on(python) and python in loading}


def _failed_before(comparison: Comparison, path: str) -> set[Python]:
    old, new = comparison.old, comparison.new
    if path not in old:
        alike = (each for each in comparison.removed if old.size(each) == new.size(path))
        path = next(
            (each for each in alike if each.endswith(".py") and old.digest(each) == new.digest(path)), ""
        )
    if not path:
        return set()
    if (form := whole_need(old, path)) is None:
        return set()
    return _failing(old, path, form, claim_of(old).pythons or PYTHONS)


def _too_new(comparison: Comparison, path: str, form: Form, hurt: list[Python]) -> Violation:
    message = (
        f"`{path}` uses {form.name}, which needs Python {dotted(form.since)}, "
        f"but {claim_of(comparison.new).origin} allows {dotted(hurt[0])}."
    )
    doubt = ""
    if tagged_pythons(comparison.new).isdisjoint(hurt):
        doubt = " This wheel's tag rules that out, but the same source would fail there."
    elif _unusable_before(comparison.old, hurt[-1]):
        doubt = " The baseline could not be imported there either."
    return Violation(path, message + doubt, form.name, path, form.line, uncertain=bool(doubt))


def _unusable_before(old: Contents, python: Python) -> bool:
    """Whether importing the baseline's top-level package met a syntax error on that Python."""
    if python not in claim_of(old).pythons:
        return False
    return any(
        (form := whole_need(old, path))
        and form.fails_on(python)
        and python in pythons_in(graph_of(old).loaded_with_root(path))
        for path in likely_too_new(old, python)
    )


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
    if no error could depend on the file: test data, templates, and modules that are only imported on Pythons
    other than the running one.
    """
    old, new = comparison.old, comparison.new
    touched = code_among(new, [*comparison.added, *comparison.changed])
    for path in touched:
        changed_need(old, new, path)
    if not any(
        not path.startswith(".dist-info/")
        for path in (*comparison.added, *comparison.changed, *comparison.removed)
    ):
        needed = [path for path in new.unreadable if path not in comparison.unchanged]
    else:
        needed = list(new.unreadable)
    for path in sorted(needed):
        error = new.unreadable[path]
        as_before = path in comparison.unchanged or _is_unreadable(old, path)
        message = f"`{path}` could not be read: {error.reason.rstrip('.')}."
        yield Violation(
            path,
            message + (" Neither could the baseline's copy." if as_before else _remedy(new, path, error)),
            path=path,
            line=error.line,
            uncertain=as_before or not _matters(new, path, error),
        )
    for path in sorted(old.unreadable.keys() - new.unreadable.keys() - comparison.unchanged):
        message = f"The baseline's `{path}` could not be read: {old.unreadable[path].reason.rstrip('.')}."
        fix = "Compare the two by hand. Later baselines will not have this copy."
        yield Violation(path, message, "baseline", path, uncertain=True, fix=fix)


def _is_unreadable(contents: Contents, path: str) -> bool:
    if path in contents and path.endswith((".py", ".pyi")) and path not in contents.unreadable:
        whole_need(contents, path)
    return path in contents.unreadable


def _remedy(contents: Contents, path: str, error: UnreadableError) -> str:
    if error.line is None or not path.endswith((".py", ".pyi")):
        return ""
    running = dotted(_RUNNING)
    remedy = f" If its syntax is newer than Python {running}, run wheelgate on a newer Python."
    claim = claim_of(contents)
    if _RUNNING in claim.pythons and _matters(contents, path, error):
        remedy += f" It fails on {running} either way, which {claim.origin} allows."
    return remedy


def _matters(contents: Contents, path: str, error: UnreadableError) -> bool:
    """Whether a rule whose findings are errors needs the file."""
    if path == ENTRY_POINTS or path in migration_paths(contents):
        return True
    if not code_among(contents, [path]) or max(tagged_pythons(contents)) < (3, 0):
        return False
    graph = graph_of(contents)
    if error.line and not graph.is_imported(path) and not graph.is_root(path):
        lines = contents.read(path).splitlines()[error.line - 1 : error.line]
        if any(re.search(_PLACEHOLDER, line) for line in lines):
            return False
    return _RUNNING in pythons_in(graph.audience(path, runs_ungated))
