"""RECORD: the digests and sizes that a wheel claims for its files."""

import base64
import csv
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.wheel.archive import RECORD, Wheel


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
    try:
        rows = list(csv.reader(wheel.read(RECORD).decode("utf-8-sig", "replace").splitlines()))
    except csv.Error:
        return None
    entries = {}
    for row in filter(None, rows):
        name, claim, size, *_ = [*row, "", ""]
        algorithm, _equals, digest = claim.partition("=")
        entries[wheel.installed_path(name)] = RecordEntry(algorithm, digest.rstrip("="), size)
    return entries
