"""The files that a project's page lists, in the JSON or the HTML form of the index API."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.utils import canonicalize_name

from wheelgate.decoding import decode
from wheelgate.net.remote import RemoteFile, best_digest

_MAX_TAG_LENGTH = 100_000
_LOGIN = re.compile(r"(?i)<(form|input|script|iframe)|http-equiv=.?refresh|\b(log|sign) (in|on)\b")
_ARCHIVES = (".whl", ".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tgz", ".egg")


class NewerApiError(ValueError):
    """The page is in a later major version of the API."""


class IncompletePageError(ValueError):
    """The page ends before its list does."""


class ListedFile(NamedTuple):
    remote: RemoteFile
    yanked: bool


def listed_files(body: bytes, content_type: str, url: str, project: str) -> list[ListedFile]:
    """Raises for any other kind of page, so that it is not taken for a project without files."""
    if "json" in content_type.lower():
        page = json.loads(body)
        _require_version_1(str((page.get("meta") or {}).get("api-version", "1.0")))
        if not isinstance(page["files"], list):
            raise ValueError("not a list of files")
        files = [_json_file(entry, url) for entry in page["files"] if entry.get("url")]
        is_project_page = canonicalize_name(page.get("name") or "") == project
    else:
        text = decode(body)
        links = _parse_links(text, url)
        files = [_html_file(link) for link in links.found]
        is_project_page = links.declares_version or _is_empty_project_page(text, project)
        if links.is_unfinished:
            raise IncompletePageError
    if not (is_project_page or any(_is_file_of(file.remote.filename, project) for file in files)):
        raise ValueError("not a project page")
    return files


def is_project_list(opening: bytes) -> bool:
    """Whether a page that starts like this is an index's list of projects, and no error or login page."""
    text = opening.decode(errors="replace").lstrip()
    if text.startswith("{"):
        return '"projects"' in text
    return "<" in text and not _LOGIN.search(text)


def _require_version_1(version: str) -> None:
    if version.partition(".")[0] != "1":
        raise NewerApiError


def _json_file(entry: dict[str, Any], base: str) -> ListedFile:
    """As lenient as pip: an optional field that is null or malformed counts as absent."""
    size = entry.get("size")
    remote = _remote(
        entry.get("filename") or "",
        urljoin(base, entry["url"]),
        entry.get("hashes") or {},
        entry.get("upload-time"),
    )
    return ListedFile(remote._replace(size=size if type(size) is int else None), bool(entry.get("yanked")))


def _html_file(link: dict[str, str]) -> ListedFile:
    return ListedFile(
        _remote(link[""], link["href"], {}, link.get("data-upload-time")), "data-yanked" in link
    )


def _remote(name: str, link: str, hashes: dict[str, str], upload_time: object) -> RemoteFile:
    url, fragment = urldefrag(link)
    algorithm, _, value = fragment.partition("=")
    # A web server's own folder listing cuts long names short.
    path = name if name.endswith(_ARCHIVES) else unquote(urlsplit(url).path)
    published = None
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(upload_time))
        published = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    digest = best_digest({algorithm: value, **hashes})
    return RemoteFile(path.rpartition("/")[2], url, digest=digest, published=published)


def _is_file_of(filename: str, project: str) -> bool:
    return filename.endswith(_ARCHIVES) and bool(re.match(rf"{project}-v?\d", canonicalize_name(filename)))


class _LinkParser(HTMLParser):
    """Used in place of pypi-simple's reader, whose Beautiful Soup took over 60 s on a page of 80,000 files."""

    def __init__(self, url: str) -> None:
        super().__init__()
        # Each link's attributes, with its text under the empty name.
        self.found: list[dict[str, str]] = []
        self.declares_version = False
        self._base = url
        self._in_link = False
        self._in_document = False

    @property
    def is_unfinished(self) -> bool:
        """A body without a length, or one that a proxy has framed anew, can end anywhere without an error."""
        return self._in_document or self._in_link or self.rawdata.startswith("<")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "a" and "href" in values:
            self.found.append({**values, "": "", "href": urljoin(self._base, values["href"].strip())})
            self._in_link = True
        elif tag == "base":
            self._base = urljoin(self._base, values.get("href", ""))
        elif tag == "meta" and values.get("name") == "pypi:repository-version":
            self.declares_version = True
            _require_version_1(values.get("content", ""))
        elif tag in ("html", "body"):
            self._in_document = True

    def handle_endtag(self, tag: str) -> None:
        self._in_link &= tag not in ("a", "body", "html")
        self._in_document &= tag not in ("body", "html")

    def handle_data(self, data: str) -> None:
        if self._in_link:
            self.found[-1][""] = (self.found[-1][""] + data.strip())[:1000]


def _parse_links(text: str, url: str) -> _LinkParser:
    parser = _LinkParser(url)
    for start in range(0, len(text), _MAX_TAG_LENGTH):
        parser.feed(text[start : start + _MAX_TAG_LENGTH])
        if len(parser.rawdata) > _MAX_TAG_LENGTH:
            raise ValueError("a tag does not end")
    return parser


def _is_empty_project_page(text: str, project: str) -> bool:
    """A project with no files has a page with a heading at most."""
    if len(text) > 2000 or not re.search(r"</\w", text) or _LOGIN.search(text):
        return False
    words = re.sub(r"<[^>]*>", " ", text).split()
    return {canonicalize_name(word) for word in words} <= {"links", "for", project}
