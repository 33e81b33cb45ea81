"""The parts of the policy that analysis and rules read. Keys are spelled with hyphens in the file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Pin = Literal["upper-bound", "exact", "lower-bound"]


class Section(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    """Base of every table in the policy file."""


class DependencySettings(Section, frozen=True):
    """What counts as pinned (`pin`), requirements to overlook (`ignore`) and extras that need no pins."""

    pin: Pin = "upper-bound"
    ignore: tuple[str, ...] = ()
    ignore_extras: tuple[str, ...] = ("dev", "test", "tests", "testing", "doc", "docs", "lint")


class PublicSettings(Section, frozen=True):
    """Globs of dotted names that are public (`include`) or not (`exclude`), whatever they look like."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class MigrationSettings(Section, frozen=True):
    """Globs of paths that are migrations (`paths`) or are not (`ignore`), whatever they look like."""

    paths: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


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


class Watch(Section, frozen=True):
    """A `constant` or `paths` to watch. With `bump`, that constant must change whenever they do."""

    constant: str | None = None
    paths: tuple[str, ...] = ()
    bump: str | None = None


class Settings(Section, frozen=True):
    dependencies: DependencySettings = DependencySettings()
    public: PublicSettings = PublicSettings()
    migrations: MigrationSettings = MigrationSettings()
    files: FileSettings = FileSettings()
    imports: ImportSettings = ImportSettings()
    size: SizeSettings = SizeSettings()
    platforms: PlatformSettings = PlatformSettings()
    watch: tuple[Watch, ...] = ()
