"""Rules about imports that run on load."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.imports.changes import new_faults
from wheelgate.checks.imports.faults import ImportFault
from wheelgate.checks.imports.lacking import python_lacks
from wheelgate.checks.imports.providers import providers_of
from wheelgate.checks.imports.siblings import is_shipped_elsewhere, sibling_faults
from wheelgate.globs import matches
from wheelgate.model import Finding
from wheelgate.plaintext import count, some_of
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import described, supported_environments
from wheelgate.python.versions.stdlib import standard_name
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Note, Violation, note, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage


@rule(
    "import-missing",
    "error",
    subject="missing dotted name",
    effect="Importing that file raises ImportError.",
    fix="Ship what is missing (check package discovery and `.gitignore`), or mend the import.",
)
def import_missing(comparison: Comparison) -> Iterator[Violation]:
    """Code imports, on load, an own module or name that the wheel lacks.

    Imports are resolved against the candidate, relative ones too, so an unchanged file counts when what it
    imports has gone. So does a star import of a module whose `__all__` lists a missing name, and
    a name that loading is sure to take from an imported module, as in `class Job(base.Task)`.

    Only what runs on load counts: not function bodies, `TYPE_CHECKING`, `__main__` blocks, `lazy` imports, or
    a `try` that carries on after the failure. A version or platform branch counts if a supported interpreter
    takes it, and so does a module that is only imported under one. Tests, examples, templates and vendored
    code count only if the rest of the wheel imports them. A namespace package may be completed by other
    distributions, and a module's `__getattr__` or a compiled module may supply any name.

    Wheels of several projects that are checked together are each other's dependents, as for `dependent-broken`,
    and an import on load that fails between them is reported here, on the importer. A module that any of them
    ships is not missing. If it has moved from one to another, or lies in the importer's own package, the
    importer's requirements must lead there.

    It is only a warning if the import runs under a condition that cannot be worked out, if every import of
    the broken module is inside a `try`, or if an import hook or a requirement may supply the module.
    So it is for a name that is taken with a dot, unless the baseline's module had it.
    `imports.ignore` takes globs of dotted names to overlook.
    """
    for faults in new_faults(comparison):
        first = faults[0]
        if first.kind == "missing" and not is_shipped_elsewhere(
            comparison, first.name, comparison.new, comparison
        ):
            if first.name.startswith("."):
                lack = "which lies above the top-level package"
            elif first.name in comparison.old.modules:
                lack = "which is no longer in the wheel"
            else:
                lack = "which is not in the wheel"
            yield _violation(comparison, faults, lack)
    for fault, project in sibling_faults(comparison):
        yield _violation(comparison, [fault], f"which the candidate of `{project}` lacks")


@rule(
    "import-undeclared",
    "warning",
    subject="import name",
    effect="On a fresh install, importing that file raises ImportError unless something else brings the package.",
    fix="Require it or guard the import. If a requirement does provide it, say so in `imports.names`.",
)
def import_undeclared(comparison: Comparison) -> Iterator[Violation]:
    """Code imports, on load, a package that no requirement provides.

    The import may be new, or its requirement dropped, moved to an extra or narrowed by a marker. The
    standard library is that of each supported Python, so `tomllib` is missing on 3.10 and `distutils` on
    3.12. A wheel that claims no Python is taken to support 3.11 and later. What runs on load is decided as
    for `import-missing`.

    What the top-level package loads must be in the base install on every supported Python and system.
    Elsewhere an extra will do, and a module that is plainly an optional integration needs nothing: one that
    is named after the package, as `pkg/contrib/django.py` is, explains its absence, or is only imported
    inside a `try`.

    No requirement is downloaded, so its import names are guessed from its name, with a built-in table for
    the likes of `PyYAML` and `Pillow`. What a requirement installs in turn counts only where the table knows
    the two to be inseparable, as `boto3` and `botocore` are. An unknown import that arrives with an unknown
    requirement is taken to belong to it. The policy can say more:

    ```yaml
    imports:
      names: {acme-sdk-python: [acme, acme_protos]}
      ignore: [maya, "bpy*"]   # supplied by the program that loads the package
    ```
    """
    for faults in new_faults(comparison):
        if (first := faults[0]).kind == "undeclared":
            violation = _violation(comparison, faults, _lack_of_provider(comparison, first))
            yield replace(violation, caused_by=_too_new_finding(comparison, first))


def _too_new_finding(comparison: Comparison, fault: ImportFault) -> Finding | None:
    """A standard module that came in a later Python is reported as too new as well."""
    lacks = python_lacks(comparison).get(fault.path, ())
    if not any(each.feature.since and f"`{fault.name}`" in each.feature.name for each in lacks):
        return None
    too_new = (each for each in comparison.findings if each.rule == "feature-too-new")
    return next((each for each in too_new if each.path == fault.path), None)


def _lack_of_provider(comparison: Comparison, fault: ImportFault) -> str:
    needs = providers_of(comparison.new).of(fault.name)
    if any(not need.extras for need in needs):
        return "where a marker leaves its requirement out"
    if extras := sorted({f"`{extra}`" for need in needs for extra in need.extras}):
        return f"which comes only with the extra{'s' * (len(extras) > 1)} {some_of(extras, 3)}"
    if standard_name(fault.name):
        return "where the standard library lacks it"
    if dropped := sorted({f"`{need.name}`" for need in providers_of(comparison.old).of(fault.name)}):
        return f"but the requirement {dropped[0]} was dropped"
    return "which no requirement provides"


def _violation(comparison: Comparison, faults: list[ImportFault], lack: str) -> Violation:
    first = faults[0]
    others = sorted({f"`{fault.path}`" for fault in faults if fault.path != first.path})
    where = described(first.environments, supported_environments(comparison.new))
    use = f"uses `{first.name}` on load" if first.is_attribute else f"imports `{first.name}`"
    message = f"`{first.path}` {use}{where}, {lack}."
    if first.at_root:
        message += " That runs when the top-level package is imported."
    details = (f"{count(len(others), 'other file')} too: {some_of(others)}.",) if others else ()
    effect = "Importing that file raises AttributeError." if first.is_attribute else ""
    return Violation(
        first.name,
        message,
        "",
        first.path,
        first.line,
        details,
        uncertain=not first.certain,
        effect=effect,
        sites=tuple(LoadSite(each.path, each.line, each.environments) for each in faults),
    )


@note
def _unmatched_import_globs(comparison: Comparison) -> Iterator[Note]:
    for pattern in comparison.settings.imports.ignore:
        if not any(_is_imported(side, pattern) for side in (comparison.new, comparison.old)):
            text = f"`imports.ignore` has `{pattern}`, which matches no import on load."
            yield Note(text, needs_every_pair=True)


def _is_imported(contents: Contents, pattern: str) -> bool:
    graph = index_of(contents).graph
    targets = {site.target for path in contents.python_paths for site in graph.imports_of(path)}
    return any(matches(name, pattern) for target in targets for name in lineage(target))
