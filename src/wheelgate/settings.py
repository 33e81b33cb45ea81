"""The parts of the policy that analysis and rules read. Keys are spelled with hyphens in the file."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Pin = Literal["upper-bound", "exact", "lower-bound"]
Profile = Literal["nightly", "library"]


class Section(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    """Base of every table in the policy file."""


class DependencySettings(Section, frozen=True):
    """What counts as pinned (`pin`), requirements to overlook (`ignore`) and extras that need no pins."""

    pin: Pin = "upper-bound"
    ignore: tuple[str, ...] = ()
    ignore_extras: tuple[str, ...] = (
        *("dev", "devel", "develop", "development", "dev-*", "devel-*", "*-dev"),
        *("test", "tests", "testing", "test-*", "tests-*", "testing-*", "*-test", "*-tests", "coverage"),
        *("doc", "docs", "documentation", "docs-*", "example", "examples"),
        *("lint", "linting", "lint-*", "typing", "bench", "benchmark", "benchmarks", "benchmarking"),
        *("check", "cover", "enabler", "type", "typecheck", "type-check", "typechecking", "type-checking"),
        *("cov", "ci", "qa", "linters", "pre-commit", "codestyle", "maintainer", "maintainers"),
        *("*-testing", "*-devel", "*-lint", "*-linting", "unittest", "unittests", "doctest", "doctests"),
        *("quality", "code-quality", "style", "code-style", "linter", "checking", "checks", "codecov"),
        *("mypy", "pyright", "pytype", "types", "typechecks", "tox", "nox"),
        *("ruff", "flake8", "pylint", "black", "isort", "release"),
    )


class PublicSettings(Section, frozen=True):
    """Globs of dotted names that are public (`include`) or not (`exclude`), whatever they look like."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class MigrationSettings(Section, frozen=True):
    """Globs of paths that are migrations (`paths`) or are not (`ignore`), and when a new one needs `approval`."""

    paths: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    approval: Literal["always", "unless-rehearsed"] = "always"


class FileSettings(Section, frozen=True):
    """Globs of paths that the rules overlook."""

    ignore: tuple[str, ...] = ()


class ImportSettings(Section, frozen=True):
    """The import names that a requirement provides (`names`), and import names to overlook (`ignore`)."""

    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()


class SizeSettings(Section, frozen=True):
    """`size-grew` fires when the wheel grows by more than both of these."""

    percent: Annotated[float, Meta(ge=0)] = 25
    megabytes: Annotated[float, Meta(ge=0)] = 1


class PlatformSettings(Section, frozen=True):
    """With `complete`, the candidates are the whole release, so a missing wheel is a dropped platform."""

    complete: bool = False


class DjangoSettings(Section, frozen=True):
    """Further `apps` and `settings` with which the probe sets Django up."""

    apps: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)


class UpgradeSettings(Section, frozen=True):
    """The rehearsal of the upgrade. The baseline runs `before` and `rollback`, and the candidate `after`."""

    database: Literal["sqlite", "postgresql"] | None = None
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    rollback: tuple[str, ...] = ()


class ProbeSettings(Section, frozen=True):
    """For `wheelgate probe`. `ignore` holds globs of modules, and `timeout` is the seconds for one import."""

    pythons: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    timeout: Annotated[float, Meta(ge=0)] = 30
    django: DjangoSettings = DjangoSettings()
    upgrade: UpgradeSettings | Literal["off"] | None = None


class Watch(Section, frozen=True):
    """A `constant`, `paths` or `rules` to watch. `bump` must change whenever they change or fire."""

    constant: str | None = None
    paths: tuple[str, ...] = ()
    bump: str | None = None
    rules: tuple[str, ...] = ()
    ignore_comments: bool = False


class Settings(Section, frozen=True):
    profile: Profile = "nightly"
    dependencies: DependencySettings = DependencySettings()
    public: PublicSettings = PublicSettings()
    migrations: MigrationSettings = MigrationSettings()
    files: FileSettings = FileSettings()
    imports: ImportSettings = ImportSettings()
    size: SizeSettings = SizeSettings()
    platforms: PlatformSettings = PlatformSettings()
    probe: ProbeSettings = ProbeSettings()
    watch: tuple[Watch, ...] = ()
