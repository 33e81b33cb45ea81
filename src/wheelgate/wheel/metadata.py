"""METADATA, read leniently: the rules report what is wrong with it."""

import re
from email.parser import HeaderParser
from typing import NamedTuple

from packaging.utils import NormalizedName, canonicalize_name

from wheelgate.errors import BadWheelError
from wheelgate.memo import once
from wheelgate.wheel.archive import METADATA, Wheel

MAX_FIELDS = 20_000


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


def description_of(wheel: Wheel) -> str:
    """The project's README. Old tools put it in a header, with a bar before each line."""
    in_header = metadata_of(wheel).first("Description") or ""
    return _text(wheel, METADATA).partition("\n\n")[2] or in_header.replace("|", "\n")


def _text(wheel: Wheel, path: str) -> str:
    return wheel.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def header_fields(wheel: Wheel, path: str) -> dict[str, list[str]]:
    """The headers of METADATA or WHEEL by lower-case name, each on one line."""
    text = _text(wheel, path)
    # Unfolded and counted first, since the parser's time and memory grow with the number of lines.
    headers = re.sub(r"\n[ \t]+", " ", text.partition("\n\n")[0]).removesuffix("\n")
    if headers.count("\n") >= MAX_FIELDS:
        raise BadWheelError(f"{wheel.filename} has more than the limit of {MAX_FIELDS:,} fields in {path}")
    fields: dict[str, list[str]] = {}
    for name, value in HeaderParser().parsestr(headers).items():
        fields.setdefault(name.lower(), []).append(value.strip())
    return fields
