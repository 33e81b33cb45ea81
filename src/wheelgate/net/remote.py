"""A file on a server, as its host describes it. Importing this loads no HTTP library."""

from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import NamedTuple

_STRONGEST_FIRST = ("sha256", "sha512", "sha384", "sha224", "sha1", "md5")


class Digest(NamedTuple):
    algorithm: str
    hex: str


class RemoteFile(NamedTuple):
    """`url` and `headers` may hold credentials, so messages show `filename` or a redacted `url`."""

    filename: str
    url: str
    headers: Mapping[str, str] = MappingProxyType({})
    digest: Digest | None = None
    size: int | None = None
    published: datetime | None = None
    # Served by GitHub's API, whose rate limits are waited out.
    is_on_github: bool = False
    # Listed, but its upload has not finished.
    is_uploading: bool = False

    @property
    def sha256(self) -> str | None:
        return self.digest.hex if self.digest and self.digest.algorithm == "sha256" else None

    def __repr__(self) -> str:
        return f"RemoteFile({self.filename!r})"


def best_digest(digests: Mapping[str, str]) -> Digest | None:
    """The one to verify, from hexadecimal digests by algorithm."""
    offered = {algorithm.lower(): value.lower() for algorithm, value in digests.items() if value}
    return next((Digest(name, offered[name]) for name in _STRONGEST_FIRST if name in offered), None)
