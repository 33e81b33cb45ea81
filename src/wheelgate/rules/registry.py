"""How a rule is declared, and the list of all of them."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple, get_args

from msgspec import Struct

from wheelgate.model import Finding, ReleaseNote, Severity
from wheelgate.python.versions.environments import Environments
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Audience, Kind, MarginalKind

# The folders in checks/. Findings of one severity are listed in this order.
SUBJECTS = (
    "dependencies",
    "database",
    "api",
    "imports",
    "native",
    "interfaces",
    "probe",
    "packaging",
    "watch",
    "release",
)


class LoadSite(NamedTuple):
    """Where reading expects a failure, so that a probe can confirm or disprove it.

    `path` is a file or an entry point's target. That it loads shows nothing outside `environments`.
    """

    path: str
    line: int | None = None
    environments: Environments = 0
    # What the probe's finding says, for a failure that has no frame at `path`.
    says: str = ""


class Violation(Struct, frozen=True):
    """What a rule found, before the policy gives it a severity and a status. `backticks` mark code."""

    subject: str
    # Says what changed, and makes sense on its own.
    message: str
    # Tells this change from another to the same subject, for the fingerprint. No version or line number.
    change: str = ""
    path: str | None = None
    line: int | None = None
    details: tuple[str, ...] = ()
    # Only likely, so never an error, whatever the policy says of the rule.
    uncertain: bool = False
    # For a removal whose only doubt is that running code may supply the name: the sentence that says so.
    runtime_doubt: str = ""
    sites: tuple[LoadSite, ...] = ()
    # A probe loaded every site.
    is_disproved: bool = False
    # Tells apart the cases of one rule that do more or less harm.
    kind: Kind | None = None
    audience: Audience | None = None
    # The version in which the baseline's deprecation said that it would go.
    promised: str | None = None
    # These replace the rule's own.
    effect: str = ""
    fix: str = ""
    # An earlier finding, with which this one is shown: under that one's cause, else both under this one's.
    caused_by: Finding | None = None
    # These are copied to the `Finding`, which explains them.
    cause: str = ""
    deprecated: bool | None = None
    baseline_line: int | None = None
    follows: tuple[str, ...] = ()

    @property
    def is_marginal(self) -> bool:
        return self.audience == "internal" or self.kind in get_args(MarginalKind)


class Note(Struct, frozen=True):
    """Something that the reader should know, and that is no finding."""

    text: str
    # It is dropped unless every pair of the run gives it.
    needs_every_pair: bool = False


Check = Callable[[Comparison], Iterable[Violation]]
NoteSource = Callable[[Comparison], Iterable[Note]]
ReleaseNoteSource = Callable[[Comparison], Iterable[ReleaseNote]]


class Rule(Struct, frozen=True):
    id: str
    severity: Severity
    subject: str
    effect: str
    fix: str
    check: Check
    # It reports on the work of the others.
    runs_last: bool = False
    # The policy itself names the files that it looks at, so `files.ignore` does not hide them.
    despite_ignore: bool = False
    # It finds nothing unless the wheels were installed.
    needs_probe: bool = False


_RULES: list[Rule] = []
_NOTE_SOURCES: list[NoteSource] = []
_RELEASE_NOTE_SOURCES: list[ReleaseNoteSource] = []


def rule(
    rule_id: str, severity: Severity, *, subject: str, effect: str, fix: str, **traits: bool
) -> Callable[[Check], Check]:
    """Declare a rule. The function's docstring is its section in the manual, and opens with a summary line.

    `subject` says what the subjects are, `effect` whom a violation hurts and `fix` how to mend it.
    Findings are listed in the order in which the function yields them.
    """

    def declare(check: Check) -> Check:
        _RULES.append(Rule(rule_id, severity, subject, effect, fix, check, **traits))
        return check

    return declare


def note(source: NoteSource) -> NoteSource:
    """Declare a source of notes. It runs after the rules."""
    _NOTE_SOURCES.append(source)
    return source


def release_note(source: ReleaseNoteSource) -> ReleaseNoteSource:
    """Declare a source of release notes, for changes that are no finding, such as what was added."""
    _RELEASE_NOTE_SOURCES.append(source)
    return source


@cache
def _modules() -> list[str]:
    """Loads every module that declares rules, and gives their names in order."""
    packages = [import_module(f"wheelgate.checks.{subject}") for subject in SUBJECTS]
    found = (
        each.name for package in packages for each in iter_modules(package.__path__, f"{package.__name__}.")
    )
    return [import_module(name).__name__ for name in found if name.endswith("rules")]


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by id, subject by subject."""
    return {each.id: each for module in _modules() for each in _RULES if each.check.__module__ == module}


def note_sources() -> list[NoteSource]:
    return [each for module in _modules() for each in _NOTE_SOURCES if each.__module__ == module]


def release_note_sources() -> list[ReleaseNoteSource]:
    return [each for module in _modules() for each in _RELEASE_NOTE_SOURCES if each.__module__ == module]
