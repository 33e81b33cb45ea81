"""The rule about syntax that the Pythons which the wheel claims cannot parse."""

from collections.abc import Iterator

from wheelgate.checks.imports.changed_files import changed_code, more_widely_loaded, shipped_as
from wheelgate.checks.imports.lacking import soften_for_python
from wheelgate.checks.imports.loading import loading_of, runs_ungated
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import on_pythons, pythons_in
from wheelgate.python.versions.forms import Form
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import claim_of, dotted
from wheelgate.wheel.tags import PYTHONS, Python


@rule(
    "syntax-too-new",
    "error",
    subject="path",
    effect="It installs on that Python, and raises SyntaxError on import.",
    fix="Use older syntax, or raise `Requires-Python`.",
)
def syntax_too_new(comparison: Comparison) -> Iterator[Violation]:
    """Source does not parse on the oldest Python that the wheel claims.

    The claim is `Requires-Python`, else the oldest classifier. With neither, the rule is silent. Without
    `Requires-Python` the baseline's claim stands too, since installers ignore classifiers. A `py3`
    wheel never claims Python 2. When the claim is lowered, unchanged files count too.

    A module is exempt if it is only imported under a version guard or a `try` that catches `SyntaxError`.
    Tests, examples, templates and vendored code count only if the rest of the wheel imports them, and stubs
    never do. It is only a warning if this wheel's own tag rules that Python out, or if the baseline's
    top-level package could not be imported there either.

    The rule knows the syntax that Python 3.0 to 3.15 added. What parses and then fails is
    `feature-too-new`. A file that the interpreter running wheelgate cannot parse is
    `not-analysed`.
    """
    new = comparison.new
    claim = claim_of(new)
    if not claim.pythons:
        return
    for path in sorted({*changed_code(comparison), *more_widely_loaded(comparison)}):
        if (form := index_of(new).summary(path).syntax) and form.since > claim.pythons[0]:
            failing = _failing(new, path, form, claim.pythons)
            if failing and (hurt := sorted(failing - _failed_before(comparison, path))):
                yield _too_new(comparison, path, form, hurt)


def _failing(contents: Contents, path: str, form: Form, pythons: tuple[Python, ...]) -> set[Python]:
    loading = pythons_in(loading_of(contents).environments_loading(path, runs_ungated))
    return {python for python in pythons if form.fails_on(python) and python in loading}


def _failed_before(comparison: Comparison, path: str) -> set[Python]:
    old = comparison.old
    before = shipped_as(comparison, path)
    if before is None or (form := index_of(old).summary(before).syntax) is None:
        return set()
    return _failing(old, before, form, claim_of(old).pythons or PYTHONS)


def _too_new(comparison: Comparison, path: str, form: Form, hurt: list[Python]) -> Violation:
    message = (
        f"`{path}` uses {form.name}, which needs Python {dotted(form.since)}, "
        f"but {claim_of(comparison.new).origin} allows {dotted(hurt[0])}."
    )
    doubt = soften_for_python(comparison, path, hurt, by_syntax=True)
    site = LoadSite(path, None, on_pythons(hurt))
    return Violation(path, message + doubt, form.name, path, form.line, uncertain=bool(doubt), sites=(site,))
