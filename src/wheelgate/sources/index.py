"""A package index, over its JSON or HTML API."""

import re
import warnings
from collections.abc import Iterator
from datetime import UTC
from urllib.parse import urlsplit

import pypi_simple
from packaging.utils import canonicalize_name
from pypi_simple import DistributionPackage

from wheelgate.errors import SourceError
from wheelgate.net.failures import refusal, shown
from wheelgate.net.remote import RemoteFile, best_digest
from wheelgate.net.session import Session, read_body, retrying
from wheelgate.sources.index_page import listed_files
from wheelgate.sources.offers import Listing, Offer, name_from
from wheelgate.sources.spelling import OnIndex

MAX_PAGE_BYTES = 50_000_000
# Tags in HTML, objects in JSON: about three to a file. Parsing costs by these, not by bytes.
MAX_PAGE_ELEMENTS = 250_000

_HEADERS = {"Accept": pypi_simple.ACCEPT_JSON_PREFERRED, "Cache-Control": "max-age=0"}


class Index:
    def __init__(self, session: Session, url: str | None) -> None:
        if url and not re.match(r"https?://", url, re.IGNORECASE):
            raise SourceError("the index URL must start with http:// or https://; name a folder as a source")
        self._url = url or pypi_simple.PYPI_SIMPLE_ENDPOINT
        self._session = session
        self._pages: dict[str, list[Offer] | None] = {}

    def listing(self, wanted: OnIndex) -> Listing:
        """Yanked wheels are listed too. Only the index's own word makes a listing empty, never a failure."""
        if wanted.project not in self._pages:
            self._pages[wanted.project] = retrying(lambda: self._wheels(wanted.project))
        wheels = self._pages[wanted.project]
        if wheels is None:
            return Listing([], lacking=f"the index has no project {wanted.project}")
        versions = {
            version
            for version in {offer.name.version for offer in wheels}
            if wanted.specifier.contains(version, prereleases=True)
            and not (wanted.stable_only and version.is_prerelease)
        }
        offers = [offer for offer in wheels if offer.name.version in versions]
        lacking = f"the index has no wheel of {wanted}"
        return Listing(offers, wanted.is_exact, lacking, str(wanted))

    def _wheels(self, project: str) -> list[Offer] | None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", project):
            return None  # It came from a wheel's metadata, and must not steer the request.
        root, mark, query = self._url.partition("?")
        url = f"{root.rstrip('/')}/{project}/{mark}{query}"
        with self._session.get(url, headers=_HEADERS) as response:
            # A 404 at the end of a redirect to somewhere else, such as a login page, is not about the project.
            landed_on = canonicalize_name(urlsplit(response.url).path.rstrip("/").rpartition("/")[2])
            if response.status_code == 404 and landed_on == project:
                return None
            if response.status_code != 200:
                raise refusal(response)
            body = read_body(response, MAX_PAGE_BYTES)
        if body.count(b"<") + body.count(b"{") + body.count(b"[") > MAX_PAGE_ELEMENTS:
            raise SourceError(f"{shown(url)} is too large: over the limit of {MAX_PAGE_ELEMENTS:,} elements")
        try:
            with warnings.catch_warnings(action="ignore"):
                files = listed_files(body, response.headers.get("Content-Type", ""), response.url, project)
        except pypi_simple.UnsupportedRepoVersionError:
            raise SourceError(f"{shown(url)} uses a newer index API than wheelgate can read") from None
        except Exception:  # Whatever the parsers raise quotes the page, which may hold signed links.
            raise SourceError(
                f"{shown(url)} did not answer with a list of files. It may be a login page: "
                "check the index URL and its credentials"
            ) from None
        return list(_offers(files, project))


def _offers(packages: list[DistributionPackage], project: str) -> Iterator[Offer]:
    for package in packages:
        filename = package.filename.rpartition("/")[2]
        name = name_from(filename)
        if name is None or name.project != project:
            continue
        published = package.upload_time
        if published and published.tzinfo is None:
            published = published.replace(tzinfo=UTC)
        remote = RemoteFile(filename, package.url, digest=best_digest(package.digests), size=package.size)
        yield Offer(filename, name, remote, f"{project}=={name.version}", published, package.is_yanked)
