"""RECORD: the digests and sizes that a wheel claims for its files."""

import base64
import csv
import io
from typing import NamedTuple

from wheelgate.errors import BadWheelError
from wheelgate.memo import once
from wheelgate.wheel.archive import RECORD, Wheel
from wheelgate.wheel.zip import MAX_MEMBERS

MAX_RECORD_ROWS = 2 * MAX_MEMBERS


class RecordEntry(NamedTuple):
    """A RECORD row. Parts that the row leaves out are empty."""

    algorithm: str
    encoded_digest: str
    size: str

    def vouches_for(self, sha256: bytes) -> bool:
        return self.algorithm == "sha256" and self.encoded_digest == encode_digest(sha256)


def encode_digest(digest: bytes) -> str:
    return base64.urlsafe_b64encode(digest).rstrip(b"=").decode()


@once
def record_of(wheel: Wheel) -> dict[str, RecordEntry] | None:
    """The rows by installed path, or None if RECORD is missing or is not CSV."""
    if RECORD not in wheel.members:
        return None
    content = wheel.read(RECORD)
    if max(content.count(b"\n"), content.count(b"\r"), content.count(b",") // 4) > MAX_RECORD_ROWS:
        raise BadWheelError(f"{wheel.filename} has a RECORD over the limit of {MAX_RECORD_ROWS:,} rows")
    entries = {}
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace", newline="")
    try:
        for row in filter(None, csv.reader(lines)):
            name, claim, size, *_ = [*row, "", ""]
            algorithm, _equals, digest = claim.partition("=")
            entries[wheel.installed_path(name)] = RecordEntry(algorithm, digest.rstrip("="), size)
    except csv.Error:
        return None
    return entries
