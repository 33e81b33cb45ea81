"""The rule about syntax that the Pythons which the wheel claims cannot parse."""

from collections.abc import Iterator

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.imports.changes import code_among
from wheelgate.analysis.imports.graph import graph_of, runs_ungated
from wheelgate.analysis.imports.worlds import pythons_in
from wheelgate.analysis.pythons import claim_of, dotted, tagged_pythons
from wheelgate.analysis.syntax.forms import Form
from wheelgate.analysis.syntax.needs import changed_need, likely_too_new, whole_need
from wheelgate.analysis.tags import PYTHONS, Python
from wheelgate.compare import Comparison
from wheelgate.memo import once
from wheelgate.rules.import_changes import newly_loaded_files
from wheelgate.rules.registry import Violation, rule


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
    # A baseline with no claim installed on every Python, so a first claim lowers nothing.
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
    old = comparison.old
    before = path if path in old else _removed_sources(comparison).get(comparison.new.digest(path))
    if before is None or (form := whole_need(old, before)) is None:
        return set()
    return _failing(old, before, form, claim_of(old).pythons or PYTHONS)


@once
def _removed_sources(comparison: Comparison) -> dict[bytes, str]:
    return {comparison.old.digest(path): path for path in comparison.removed if path.endswith(".py")}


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
    known = _unusable_on(old)
    if python not in known:
        known[python] = any(
            (form := whole_need(old, path))
            and form.fails_on(python)
            and python in pythons_in(graph_of(old).loaded_with_root(path))
            for path in likely_too_new(old, python)
        )
    return known[python]


@once
def _unusable_on(_: Contents) -> dict[Python, bool]:
    return {}
