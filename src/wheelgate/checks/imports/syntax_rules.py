"""The rule about syntax that the Pythons which the wheel claims cannot parse."""

from collections.abc import Iterator

from wheelgate.checks.imports.python_floor import floor_cause, new_syntax
from wheelgate.python.versions.environments import on_pythons
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.pythons import claim_of, dotted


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
    for path, form, hurt, doubt in new_syntax(comparison):
        yield Violation(
            path,
            f"`{path}` uses {form.name}, which needs Python {dotted(form.since)}, "
            f"but {claim_of(comparison.new).origin} allows {dotted(hurt[0])}.{doubt}",
            form.name,
            path,
            form.line,
            uncertain=bool(doubt),
            sites=(LoadSite(path, None, on_pythons(hurt)),),
            cause=floor_cause(comparison, bool(doubt)),
        )
