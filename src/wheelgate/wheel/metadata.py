"""METADATA, read leniently: judging it is the rules' job."""

import re
from typing import NamedTuple

from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.errors import BadWheelError
from wheelgate.memo import once
from wheelgate.wheel.archive import METADATA, Wheel

MAX_FIELDS = 20_000
_HEADER = re.compile(r"([!-9;-~]*+):(.*+(?:\n[ \t].*+)*+)\n?")


class Metadata(NamedTuple):
    """Fields as written. `name` and `version` fall back on the folder name; `fields` never does."""

    name: str
    version: str
    fields: dict[str, list[str]]

    @property
    def project(self) -> NormalizedName:
        return canonicalize_name(self.name)

    def all(self, field: str) -> list[str]:
        return self.fields.get(field.lower(), [])

    def first(self, field: str) -> str | None:
        return next(iter(self.all(field)), None)


@once
def metadata_of(wheel: Wheel) -> Metadata:
    if METADATA not in wheel.members:
        raise BadWheelError(f"{wheel.filename} has no {wheel.dist_info}/METADATA")
    fields = header_fields(wheel, METADATA)
    name, _, rest = wheel.dist_info.removesuffix(".dist-info").partition("-")
    return Metadata(fields.get("name", [name])[0], fields.get("version", [rest])[0], fields)


def header_fields(wheel: Wheel, path: str) -> dict[str, list[str]]:
    """The headers of METADATA or WHEEL by lower-case name, as `email` reads them, which is slow to import."""
    text = wheel.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    fields: dict[str, list[str]] = {}
    position = 0
    for _ in range(MAX_FIELDS + 1):
        if (header := _HEADER.match(text, position)) is None:
            return fields
        fields.setdefault(header[1].lower(), []).append(re.sub(r"\n[ \t]+", " ", header[2]).strip())
        position = header.end()
    raise BadWheelError(f"{wheel.filename} has more than the limit of {MAX_FIELDS:,} fields in {path}")
