"""The files that a project's page lists, in the JSON or the HTML form of the index API."""

import json
import re
from contextlib import suppress
from datetime import datetime
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

from packaging.utils import canonicalize_name
from pypi_simple import (
    SUPPORTED_REPOSITORY_VERSION,
    DistributionPackage,
    Link,
    ProjectPage,
    UnsupportedRepoVersionError,
)

_MAX_TAG_LENGTH = 100_000


def listed_files(body: bytes, content_type: str, url: str, project: str) -> list[DistributionPackage]:
    """Raises ValueError for any other kind of page, which must not pass for a project without files."""
    if "json" in content_type.lower():
        return ProjectPage.from_json_data(json.loads(body), url).packages
    text, page = body.decode("utf-8-sig", "replace"), _Links(url)
    for start in range(0, len(text), _MAX_TAG_LENGTH):
        page.feed(text[start : start + _MAX_TAG_LENGTH])
        if len(page.rawdata) > _MAX_TAG_LENGTH:
            raise ValueError("a tag does not end")
    files = [_file(link, project) for link in page.links]
    lists_own = any(canonicalize_name(file.project or "") == project for file in files)
    if not (lists_own or page.declares_version or _is_bare(text, project)):
        raise ValueError("not a project page")
    return files


class _Links(HTMLParser):
    """pypi-simple reads a page through Beautiful Soup, which takes over a minute on the largest."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.links: list[Link] = []
        self.declares_version = False
        self._base = url
        self._in_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "a" and "href" in values:
            self.links.append(Link("", urljoin(self._base, values["href"].strip()), {**values}))
            self._in_link = True
        elif tag == "base":
            self._base = urljoin(self._base, values.get("href", ""))
        elif tag == "meta" and values.get("name") == "pypi:repository-version":
            self.declares_version = True
            if not (version := values.get("content", "")).startswith("1."):
                raise UnsupportedRepoVersionError(version, SUPPORTED_REPOSITORY_VERSION)

    def handle_endtag(self, tag: str) -> None:
        self._in_link &= tag != "a"

    def handle_data(self, data: str) -> None:
        if self._in_link:
            self.links[-1].text = (self.links[-1].text + data.strip())[:1000]


def _file(link: Link, project: str) -> DistributionPackage:
    # A web server's own folder listing cuts long names short.
    if not link.text.endswith((".whl", ".tar.gz", ".zip")):
        link.text = unquote(urlsplit(link.url).path.rpartition("/")[2])
    file = DistributionPackage.from_link(link, project)
    with suppress(ValueError):
        file.upload_time = datetime.fromisoformat(link.get_str_attrib("data-upload-time") or "")
    return file


def _is_bare(text: str, project: str) -> bool:
    """A project with no files has a page with a heading at most."""
    if len(text) > 2000 or not text.strip() or re.search(r"(?i)<(form|input|script|iframe)|refresh", text):
        return False
    words = re.sub(r"<[^>]*>", " ", text).split()
    return {canonicalize_name(word) for word in words} <= {"links", "for", project}
