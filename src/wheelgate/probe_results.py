"""What a probe saw. The rules in checks/probe judge it."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct, field

from wheelgate.model import Finding, PlainInstall, ProbeGround, Rehearsal, SkippedModules
from wheelgate.plaintext import some_of
from wheelgate.redaction import without_logins
from wheelgate.wheel.modules import lineage
from wheelgate.wheel.tags import Python

# A target is `module` or `module:attribute`. With these endings, the package is set up as a Django app, or
# imported where Django is installed and has no settings.
AS_APP = ":(app)"
WITHOUT_DJANGO = ":(without Django)"
# Stands for the code that runs before the targets.
PRELUDE = "(prelude)"


def steps_to(target: str) -> list[str]:
    """`a`, `a.b` and `a.b:c` for `a.b:c`."""
    module, _, attribute = target.partition(":")
    return [*reversed(list(lineage(module))), *([target] if attribute else [])]


class Failure(Struct, frozen=True, kw_only=True):
    """Why a target did not load or a command failed. `kind` is an exception's name, `Timeout` or `Exit`."""

    kind: str
    message: str
    # The built-in exceptions that it descends from.
    bases: tuple[str, ...] = ()
    # The module that was not found, by this exception or one that led to it.
    missing: str = ""
    # Whether that module would be a package of its own, and not part of one that is installed.
    lacks_package: bool = False
    # The innermost frame in the wheel.
    path: str | None = None
    line: int | None = None
    # The path and line of each frame in an installed package, from the wheel's first on.
    frames: tuple[tuple[str, int], ...] = ()
    # Whether it arose while a module of another project was loading.
    in_dependency: bool = False
    # The projects that it names or passes through, and those that its frame uses.
    projects: tuple[str, ...] = ()
    # For a command, its last lines.
    output: tuple[str, ...] = ()
    # The code that set Django up.
    prelude: str = ""
    # Whether the code of the innermost frame uses the name `settings`.
    reads_settings: bool = False
    # For a member that a class lacks, whether its instances have it. None if that cannot be told.
    on_instances: bool | None = False

    @property
    def text(self) -> str:
        return f"{self.kind}: {self.message}" if self.message and self.bases else self.message or self.kind

    @property
    def lacks_name(self) -> bool:
        return "ImportError" in self.bases and self.message.startswith("cannot import name")

    @property
    def cause(self) -> str:
        """Equal for failures that one fix mends, on any Python. It goes into fingerprints."""
        if self.missing:
            return f"missing {self.missing}"
        if self.lacks_name:
            return self.message.partition(" from ")[0]
        return f"{self.kind} in {self.path}" if self.path else self.text


class Setup(Struct, frozen=True):
    """How an environment is made. With `floors`, each requirement that has a floor is at it, unless `spared`.

    The wheel's `hosts` and what the policy `requires` are installed beside it.
    """

    python: str
    floors: bool = False
    extras: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()

    @property
    def added(self) -> list[str]:
        """To be shown, so without logins."""
        return list(map(without_logins, (*self.hosts, *self.requires)))

    @property
    def host_projects(self) -> tuple[str, ...]:
        """Without their caps."""
        return tuple(each.partition("<")[0] for each in self.hosts)

    def __str__(self) -> str:
        extras = (
            f" and the extra{'s' * (len(self.extras) > 1)} {', '.join(self.extras)}" if self.extras else ""
        )
        spared = f" but for {', '.join(self.spared)}" if self.spared else ""
        age = "oldest" if self.floors else "newest"
        added = f", beside {some_of(self.added)}" if self.added else ""
        return f"Python {self.python} with the {age} dependencies{spared}{extras}{added}"


class Observed(Struct, kw_only=True):
    """One wheel in one environment. An outcome of None is success; what was not reached has no outcome."""

    install_error: str = ""
    # Installed versions by project.
    versions: dict[str, str] = field(default_factory=dict)
    # By `module` or `module:attribute`.
    targets: dict[str, Failure | None] = field(default_factory=dict)
    commands: dict[str, Failure | None] = field(default_factory=dict)
    has_django: bool = False
    # The wheel's files that loaded to their end, private ones too.
    files: set[str] = field(default_factory=set)
    # Those that took much of the time that they were given.
    slow: set[str] = field(default_factory=set)
    # Outcomes for names that may be gone.
    answers: dict[str, Failure | None] = field(default_factory=dict)
    # The public names of compiled and lazy modules, and those of the modules that have an `__all__`.
    names: dict[str, list[str]] = field(default_factory=dict)
    with_all: set[str] = field(default_factory=set)

    @property
    def apps(self) -> dict[str, Failure | None]:
        """The targets that stand for Django apps."""
        return {target: failure for target, failure in self.targets.items() if target.endswith(AS_APP)}

    def failure_of(self, target: str) -> Failure | None:
        """An entry point also fails with its module. A module's package has a finding of its own."""
        steps = lineage(target.partition(":")[0]) if ":" in target else ()
        return next(filter(None, map(self.targets.get, (target, *steps))), None)

    def loaded(self, target: str) -> bool:
        return target in self.targets and self.targets[target] is None


class Trial(Struct, frozen=True, kw_only=True):
    """The baseline is only asked what the candidate failed at, so `old` may be empty."""

    setup: Setup
    minor: Python
    old: Observed
    new: Observed
    # What was installed, as a user would name it: the candidates, and the projects that were lowered.
    wheels: tuple[str, ...]
    lowered: tuple[str, ...] = ()
    # Further arguments with which uv resolves the same way.
    options: tuple[str, ...] = ()
    # Nothing is installed but what the candidate requires.
    is_plain: bool = False

    @property
    def has_broken_host(self) -> bool:
        hosts = set(self.setup.host_projects)
        failures = (each for each in self.new.targets.values() if each and each.in_dependency)
        return any("ImportError" in each.bases and not hosts.isdisjoint(each.projects) for each in failures)

    @property
    def blockers(self) -> dict[str, str]:
        """Lowered projects that stop a package or every app through no change of the wheel's, with that target."""
        apps = self.new.apps
        tops = [
            *filter(str.isidentifier, self.new.targets),
            *(() if any(map(self.new.loaded, apps)) else apps),
        ]
        blockers: dict[str, str] = {}
        for target in tops:
            if (failure := self.new.targets[target]) and (
                failure.in_dependency or self.old.targets.get(target)
            ):
                for project in [each for each in failure.projects if each in self.lowered][:1]:
                    blockers.setdefault(project, target)
        return dict(sorted(blockers.items()))


class SdistBuild(Struct, frozen=True):
    """`paths` are the files of the wheel that it built."""

    source: str
    python: str
    error: str = ""
    paths: frozenset[str] = frozenset()
    sha256: str = ""


class SdistTrial(Struct, frozen=True):
    """`old` is None if the baseline has no sdist, or if the candidate's gave no reason to build it."""

    new: SdistBuild
    old: SdistBuild | None


class StepFailure(Struct, frozen=True, kw_only=True):
    """Why a step of a rehearsal failed. `step` is a command, or the table that the baseline used."""

    step: str
    is_table: bool = False
    # The exception, else how the process ended. `cause` is the first exception of the chain, else its last words.
    text: str
    cause: str
    is_exception: bool = False
    is_missing: bool = False
    output: tuple[str, ...] = ()
    # The path and line of each frame in the wheel, and the file of the migration that was running.
    frames: tuple[tuple[str, int], ...] = ()
    migration: str = ""
    # Why the wheel may not be at fault.
    doubt: str = ""

    @property
    def gist(self) -> str:
        """Without numbers, such as times and versions, which differ from run to run. It goes into fingerprints."""
        return re.sub(r"0x\w+|\d+", "", f"{self.step} {self.text} {self.cause}")

    def is_like(self, other: "StepFailure | None") -> bool:
        return other is not None and other.gist == self.gist


class TableDrift(NamedTuple):
    """How an upgraded table differs from the models, or from a fresh install's."""

    table: str
    words: str
    # `schema` if the migration that the models call for would change a table, `state` if not, `likely` if that
    # is in doubt, and `fresh` for a difference from a fresh install.
    kind: str
    path: str = ""


# What the baseline left, only that with generated rows, or a new database.
FailedOn = Literal["left", "rows", "fresh"]


class Rehearsed(Struct, frozen=True, kw_only=True):
    """What remains of a rehearsal's faults once the baseline's own are subtracted."""

    summary: Rehearsal
    failed_upgrades: list[tuple[StepFailure, FailedOn]]
    drifts: list[TableDrift]
    failed_uses: list[StepFailure]


class Probed(Struct, kw_only=True):
    """All that is known of one pair: from this run, or else from saved reports."""

    trials: list[Trial] = field(default_factory=list)
    sdists: list[SdistTrial] = field(default_factory=list)
    rehearsed: Rehearsed | None = None
    rehearsals: list[Rehearsal] = field(default_factory=list)
    # Whether the rules that only read wheels are left out.
    alone: bool = False
    environments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Dotted names that `check` suspects to be gone, and that load.
    present: set[str] = field(default_factory=set)
    saved: list[Finding] = field(default_factory=list)
    grounds: list[ProbeGround] = field(default_factory=list)
    imported: int = 0
    skipped: tuple[SkippedModules, ...] = ()
    plain_installs: list[PlainInstall] = field(default_factory=list)
    # For the rule and subject of what reading found, those of the saved findings that confirm it.
    confirmations: dict[tuple[str, str], list[tuple[str, str]]] = field(default_factory=dict)
