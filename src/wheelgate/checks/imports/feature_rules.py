"""Rules about what code evaluates on load, and some Python or system lacks."""

from collections.abc import Iterator

from wheelgate.checks.imports.lacking import Lack, new_unavailable_features, python_lacks, soften_for_python
from wheelgate.checks.imports.python_floor import floor_cause
from wheelgate.plaintext import some_of
from wheelgate.python.versions.environments import members, pythons_in
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.pythons import claim_of, classified_pythons, dotted


@rule(
    "feature-too-new",
    "error",
    subject="path",
    effect="It installs on that Python, and fails on import.",
    fix="Use what that Python has, guard it with `sys.version_info`, or change `Requires-Python`.",
)
def feature_too_new(comparison: Comparison) -> Iterator[Violation]:
    """Code evaluates, on load, what a Python that the wheel claims lacks.

    That is `X | Y` between types before 3.10, `tuple[int]` and its like before 3.9, and a standard module,
    name or built-in that came later or has been removed, such as `typing.Self`, `ExceptionGroup` or `ast.Num`.
    So is a later keyword of `dataclass`, `field` or `zip`, such as `slots=True`.
    Additions are dated by vermin and removals by typeshed. Annotations count unless they are postponed or
    quoted. Function bodies, version guards, branches that cannot be decided, and a `try` that catches the
    error do not, nor does what follows an import that may fail in the same `try`. A module that a requirement
    provides is no finding, nor is a name that the wheel patches in. Outside annotations, neither is `|` between
    classes with a base from another file, since their metaclass may define it.

    The claim, the exempt files and the cases that are only a warning are those of `syntax-too-new`. It is also
    only a warning if no classifier names a Python that has removed it, or if the file needs an optional package.
    """
    claim = claim_of(comparison.new)
    for path, lacks in python_lacks(comparison).items():
        first, pythons = lacks[0].feature, pythons_in(lacks[0].where)
        if first.since:
            allowed = f"{claim.origin} allows {dotted(pythons[0])}"
            fault = f"which needs Python {dotted(first.since)}, but {allowed}"
        else:
            fault = f"which Python {dotted(first.removed or ())} removed, but the wheel installs there"
        doubt = soften_for_python(comparison, path, pythons)
        if not (doubt or first.since or set(pythons) & set(classified_pythons(comparison.new))):
            doubt = " No classifier names such a Python."
        if doubt and first.removed and first.name.startswith("the module"):
            continue  # `import-undeclared` warns of it.
        others = list(dict.fromkeys(f"Line {each.feature.line}: {each.feature.name}" for each in lacks[1:]))
        message = f"On load, `{path}` uses {first.name}, {fault}.{doubt}"
        yield Violation(
            path,
            message,
            first.name,
            path,
            first.line,
            tuple(others[:10]),
            uncertain=bool(doubt),
            sites=_sites(lacks),
            cause=floor_cause(comparison, bool(doubt)) if first.since else "",
        )


@rule(
    "import-unportable",
    "warning",
    subject="import name",
    effect="It installs on that system, and fails on import.",
    fix="Guard it with `sys.platform` or `try`, import it where it is used, or say which systems you support.",
)
def import_unportable(comparison: Comparison) -> Iterator[Violation]:
    """A wheel for every system newly needs, on load, what only some have.

    That is a standard module such as `fcntl` or `winreg`, or a name such as `os.fork` or `signal.SIGHUP`, in a
    file that the top-level package loads or that the baseline shipped. There is no finding if that file, or
    the baseline's top-level package, already failed on that system, or if it is only loaded on others.
    Where the tags or classifiers name systems, a missing module is `import-undeclared`.
    """
    by_name: dict[str, list[Lack]] = {}
    for each in new_unavailable_features(comparison):
        if not (each.feature.since or each.feature.removed):
            by_name.setdefault(each.feature.name.strip("`"), []).append(each)
    for name, (first, *others) in sorted(by_name.items()):
        systems = some_of(sorted({system.title for _, system in members(first.where)}))
        paths = sorted({f"`{each.path}`" for each in others if each.path != first.path})
        message = f"On load, `{first.path}` needs `{name}`, which is missing on {systems}."
        yield Violation(
            name,
            message,
            "",
            first.path,
            first.feature.line,
            (f"Also {some_of(paths)}.",) if paths else (),
            sites=_sites([first, *others]),
        )


def _sites(lacks: list[Lack]) -> tuple[LoadSite, ...]:
    return tuple(LoadSite(each.path, each.feature.line, each.where) for each in lacks)
