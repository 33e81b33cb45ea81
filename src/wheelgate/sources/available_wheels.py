"""The wheels available from a source, described by their file names so that none has to be opened."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from packaging.tags import Tag, parse_tag
from packaging.utils import BuildTag, parse_wheel_filename
from packaging.version import Version

from wheelgate.net.remote import RemoteFile
from wheelgate.wheel.archive import WHEEL, Wheel
from wheelgate.wheel.metadata import header_fields, metadata_of


class WheelName(NamedTuple):
    project: str
    version: Version
    build: BuildTag
    tags: frozenset[Tag]


class AvailableWheel(NamedTuple):
    """`location` is the wheel itself if it had to be opened to be listed. `source` holds no credentials."""

    filename: str
    name: WheelName
    location: Path | RemoteFile | Wheel
    source: str
    published: datetime | None = None
    yanked: bool = False
    # For a wheel that is already open: whether it matched a published digest.
    verified: bool = False


class WheelListing(NamedTuple):
    """The wheels of one source. It is empty only if there certainly are none, and `why_empty` says why."""

    entries: list[AvailableWheel]
    # The source names one wheel or one version, so `--before` does not apply.
    exact: bool = False
    why_empty: str = ""
    # The requirement that was looked up, if the source is an index.
    wanted: str = ""
    # The wheels are built from a workspace's members, so a new member has no counterpart among them.
    is_workspace: bool = False
    # The versions for which the index has an sdist.
    sdists: frozenset[Version] = frozenset()

    def of(self, project: str) -> "WheelListing":
        return self._replace(entries=[entry for entry in self.entries if entry.name.project == project])

    @property
    def unyanked(self) -> list[AvailableWheel]:
        return [entry for entry in self.entries if not entry.yanked]

    @property
    def installable(self) -> list[AvailableWheel]:
        """A yanked wheel counts only if its version was named."""
        return self.entries if self.exact else self.unyanked

    @property
    def projects(self) -> list[str]:
        return sorted({entry.name.project for entry in self.entries})


def parse_name(filename: str) -> WheelName | None:
    try:
        return WheelName(*parse_wheel_filename(filename)) if len(filename) <= 255 else None
    except ValueError:
        return None


def name_of(wheel: Wheel) -> WheelName:
    """From the metadata where the file was renamed, as `old.whl` is."""
    metadata = metadata_of(wheel)
    if named := parse_name(wheel.filename):
        return named._replace(project=metadata.project)
    try:
        version = Version(metadata.version)
    except ValueError:
        version = Version("0")
    return WheelName(metadata.project, version, (), _declared_tags(wheel))


def _declared_tags(wheel: Wheel) -> frozenset[Tag]:
    lines = header_fields(wheel, WHEEL).get("tag", []) if WHEEL in wheel.members else []
    try:
        tags = frozenset(tag for line in lines[:20] if len(line) < 128 for tag in parse_tag(line))
    except ValueError:
        tags = frozenset()
    return tags or parse_tag("py3-none-any")
