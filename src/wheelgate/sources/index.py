"""A package index, over its JSON or HTML API."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

import requests
from packaging.utils import canonicalize_name, parse_sdist_filename
from packaging.version import Version

from wheelgate.errors import SourceError
from wheelgate.memo import once_each
from wheelgate.net.failures import AccessError, BrokenTransferError, display_url, status_error
from wheelgate.net.session import Session, body_chunks, read_body, retrying
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing, parse_name
from wheelgate.sources.index_page import (
    IncompletePageError,
    ListedFile,
    NewerApiError,
    is_project_list,
    listed_files,
)
from wheelgate.sources.parse_source import OnIndex
from wheelgate.sources.same_project import SUFFIX

MAX_PAGE_BYTES = 50_000_000
# Tags in HTML, objects in JSON: about three to a file. Parsing costs by these, not by bytes.
MAX_PAGE_ELEMENTS = 250_000

_OPENING_BYTES = 20_000
_HEADERS = {
    "Accept": "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.5, text/html;q=0.01",
    "Cache-Control": "max-age=0",
}


class PackageIndex:
    """`may_be_private` says that credentials may be needed, although none were given."""

    def __init__(self, session: Session, url: str | None, *, may_be_private: bool = False) -> None:
        if url and not re.match(r"https?://", url, re.IGNORECASE):
            raise SourceError("the index URL must start with http:// or https://; name a folder as a source")
        self._url = url or _default_index()
        self._session = session
        self._may_be_private = may_be_private and bool(url)
        # The files of each page that are no wheels.
        self._others: dict[str, list[ListedFile]] = {}
        # Projects whose 404 may be the index's way of refusing the credentials.
        self._doubtful: set[str] = set()
        self._has_access = False

    def listing(self, wanted: OnIndex) -> WheelListing:
        """Yanked wheels are listed too. A failed request raises, and never gives an empty listing."""
        wheels = self._page(wanted.project)
        if wheels is None:
            self._confirm_absence(wanted.project)
            return WheelListing([], why_empty=f"the index has no project {wanted.project}")
        sdists = _sdist_versions(self._others[wanted.project], with_yanked=wanted.is_exact)
        versions = {
            version
            for version in {entry.name.version for entry in wheels} | sdists
            if wanted.specifier.contains(version, prereleases=True)
            and not (wanted.stable_only and version.is_prerelease)
        }
        entries = [entry for entry in wheels if entry.name.version in versions]
        why_empty = f"the index has no wheel of {wanted}"
        return WheelListing(entries, wanted.is_exact, why_empty, str(wanted), sdists=sdists & versions)

    @once_each
    def _page(self, project: str) -> list[AvailableWheel] | None:
        return retrying(lambda: self._wheels(project))

    def _address(self, path: str) -> str:
        root, mark, query = self._url.partition("?")
        return f"{root.rstrip('/')}/{path}{mark}{query}"

    def _wheels(self, project: str) -> list[AvailableWheel] | None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", project):
            return None  # The name came from a wheel's metadata, and must not change the URL's path.
        url = self._address(f"{project}/")
        with self._session.get(url, headers=_HEADERS) as response:
            # A 404 at the end of a redirect to somewhere else, such as a login page, is not about the project.
            if response.status_code == 404 and _last_segment(response.url) == project:
                if _was_authenticated(response) or (self._may_be_private and not response.history):
                    self._doubtful.add(project)
                return None
            if response.status_code != 200:
                raise status_error(response)
            body = read_body(response, MAX_PAGE_BYTES)
        files = _parse(body, response, display_url(url), project)
        # A page that another host served, as a fallback, says nothing about this one.
        self._has_access |= urlsplit(response.url).hostname == urlsplit(url).hostname
        self._others[project] = [each for each in files if not each[0].filename.endswith(".whl")]
        return list(_available_wheels(files, project))

    def _confirm_absence(self, project: str) -> None:
        """GitLab and Artifactory can answer 404 to an expired token, so some other page has to open."""
        if project not in self._doubtful or self._has_access or os.environ.get("WHEELGATE_TRUST_404") == "1":
            return
        self._has_access = retrying(self._lists_projects)
        if not self._has_access:
            self._page(project.removesuffix(SUFFIX) if project.endswith(SUFFIX) else project + SUFFIX)
        if not self._has_access:
            raise AccessError(
                f"{display_url(self._address(''))} answered 404 for {project} and shows no list of projects, "
                "so the credentials may be missing, wrong or expired. If they are right and "
                f"{project} is not published yet, set WHEELGATE_TRUST_404=1"
            )

    def _lists_projects(self) -> bool:
        url, opening = self._address(""), b""
        with self._session.get(url, headers=_HEADERS) as response:
            if response.status_code >= 500:
                raise status_error(response)
            if response.status_code != 200 or _last_segment(response.url) != _last_segment(url):
                return False
            for chunk in body_chunks(response, MAX_PAGE_BYTES):
                if len(opening := opening + chunk) > _OPENING_BYTES:
                    break
        return is_project_list(opening)


def _default_index() -> str:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT  # Slow to import.

    return PYPI_SIMPLE_ENDPOINT


def _last_segment(url: str) -> str:
    return canonicalize_name(urlsplit(url).path.rstrip("/").rpartition("/")[2])


def _was_authenticated(response: requests.Response) -> bool:
    """An index's query can only be a token."""
    return "Authorization" in response.request.headers or bool(urlsplit(response.url).query)


def _parse(body: bytes, response: requests.Response, shown: str, project: str) -> list[ListedFile]:
    if body.count(b"<") + body.count(b"{") + body.count(b"[") > MAX_PAGE_ELEMENTS:
        raise SourceError(f"{shown} is too large: over the limit of {MAX_PAGE_ELEMENTS:,} elements")
    try:
        return listed_files(body, response.headers.get("Content-Type", ""), response.url, project)
    except NewerApiError:
        raise SourceError(f"{shown} uses a newer index API than wheelgate can read") from None
    except IncompletePageError:
        raise BrokenTransferError(
            f"{shown} is cut short: it ends inside a link, or before the `</body>` or `</html>` that it needs"
        ) from None
    except Exception:  # Whatever the parsers raise quotes the page, which may hold signed links.
        raise AccessError(
            f"{shown} did not answer with a list of files. It may be a login page: "
            "check the index URL and its credentials"
        ) from None


def _sdist_versions(files: list[ListedFile], *, with_yanked: bool) -> frozenset[Version]:
    versions = set()
    for remote, yanked in files:
        with suppress(ValueError):
            versions |= {parse_sdist_filename(remote.filename)[1]} if with_yanked or not yanked else set()
    return frozenset(versions)


def _available_wheels(files: list[ListedFile], project: str) -> Iterator[AvailableWheel]:
    for remote, yanked in files:
        if (name := parse_name(remote.filename)) and name.project == project:
            source = f"{project}=={name.version}"
            yield AvailableWheel(remote.filename, name, remote, source, remote.published, yanked)
