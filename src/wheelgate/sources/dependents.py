"""Which releases a source under `dependents` names."""

from wheelgate.errors import SourceError
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.parse_source import Built, Files, OnIndex, parse_source
from wheelgate.sources.releases import Release, newest, releases
from wheelgate.sources.sdist import split_sdists


def dependent_releases(catalogue: Catalogue, text: str) -> tuple[list[Release], str]:
    """Every local one, or the one that an installer would take. If that has no wheel, its name instead."""
    wheels, sdists = split_sdists([text])
    if not wheels:
        return [], sdists[0].name
    if isinstance(source := parse_source(text), Built):
        raise SourceError(f"{text} would be built, which runs its code; name its wheel")
    listing = catalogue.listing(source)
    entries = listing.installable
    if isinstance(source, OnIndex):
        versions = {*(each.name.version for each in entries), *listing.sdists}
        if not versions:
            raise SourceError(f"every wheel of {source} is yanked" if listing.entries else listing.why_empty)
        latest = max(versions, key=lambda version: (not version.is_prerelease, version))
        release = [each for each in entries if each.name.version == latest]
        return ([release], "") if release else ([], f"{source.project} {latest}")
    if not entries:
        raise SourceError(listing.why_empty)
    projects = [listing.of(project).entries for project in listing.projects]
    return [
        it for each in projects for it in (releases(each) if isinstance(source, Files) else [newest(each)])
    ], ""
