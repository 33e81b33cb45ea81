"""METADATA, read leniently: judging it is the rules' job."""

import re
from dataclasses import dataclass
from email.parser import HeaderParser

from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.errors import BadWheelError
from wheelgate.memo import once
from wheelgate.wheel.archive import METADATA, Wheel


@dataclass(frozen=True)
class Metadata:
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
    fields = header_fields(wheel.read(METADATA))
    name, _, rest = wheel.dist_info.removesuffix(".dist-info").partition("-")
    return Metadata(fields.get("name", [name])[0], fields.get("version", [rest])[0], fields)


def header_fields(content: bytes) -> dict[str, list[str]]:
    """The headers of METADATA or WHEEL, by lower-case name."""
    head = re.split(r"\r?\n\r?\n", content.decode("utf-8-sig", "replace"), maxsplit=1)[0]
    fields: dict[str, list[str]] = {}
    for name, value in HeaderParser().parsestr(head).raw_items():
        fields.setdefault(name.lower(), []).append(re.sub(r"\r?\n[ \t]+", " ", value).strip())
    return fields
