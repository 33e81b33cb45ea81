"""A GitHub API client that pages and waits out rate limits. A POST that may have worked is not retried."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.client import responses
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec
import requests

from wheelgate.errors import SourceError
from wheelgate.net.failures import display_url
from wheelgate.net.session import RETRIED_STATUSES, Session, read_body, timeout_seconds
from wheelgate.plaintext import shorten
from wheelgate.redaction import MASK, redact

API_VERSION = "2022-11-28"
MAX_WAIT_SECONDS = 90
MAX_PAGES = 100
MAX_ANSWER_BYTES = 50_000_000
TRIES = 4
# GitHub itself ends a request after ten seconds.
_TIMEOUT = 15
_TIMEOUT_WHEN_DOWN = 3
_RATE_LIMITED = "GitHub's rate limit is used up; run the job again later"

T = TypeVar("T")
Query = Mapping[str, str]


class GitHubError(SourceError):
    """A request failed. `status` is None if no usable answer came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_transient(self) -> bool:
        """Whether another try may work. For the same reason, the request may have taken effect."""
        return self.status is None or self.status >= 500

    @property
    def timed_out(self) -> bool:
        return self.status is None and "timed out" in str(self)

    @property
    def is_refusal(self) -> bool:
        """Whether the token may not do this. GitHub answers 404 for what a token may not see."""
        return self.status in (401, 403, 404)


class _ErrorBody(msgspec.Struct):
    message: str = ""


class _Waits:
    """The time that one client may spend waiting."""

    def __init__(self) -> None:
        self._spent = 0.0

    def wait(self, seconds: float) -> bool:
        """False, at once, if there is not that much time left."""
        if self._spent + seconds > MAX_WAIT_SECONDS:
            return False
        self._spent += seconds
        time.sleep(seconds)
        return True


class _Downloads(Session):
    """Fetches assets and artifacts. Their requests count against the rate limit like any other."""

    def __init__(self, waits: _Waits) -> None:
        super().__init__([status for status in RETRIED_STATUSES if status != 429])
        self._waits = waits

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        for attempt in range(TRIES):
            response = super().request(method, url, **options)
            if response.status_code not in (403, 429):
                return response
            message = read_body(response, MAX_ANSWER_BYTES).decode(errors="replace")
            if (pause := _rate_limit_pause(response, message, attempt)) is None:
                return response
            if attempt + 1 == TRIES or not self._waits.wait(pause):
                break
        raise GitHubError(f"cannot fetch {display_url(url)}: {_RATE_LIMITED}", 429)


class GitHubClient:
    """Talks to GITHUB_API_URL. Without a `token`, it takes GITHUB_TOKEN or GH_TOKEN."""

    def __init__(self, token: str | None = None) -> None:
        self.api_url = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self.token = (token or os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        self._session = Session(retried_statuses=())
        self._waits = _Waits()
        self.downloads = _Downloads(self._waits)
        # After one request has failed for good, later ones get a short time-out and no retry.
        self._is_down = False

    def close(self) -> None:
        self._session.close()
        self.downloads.close()

    def headers(self, accept: str = "application/vnd.github+json") -> dict[str, str]:
        authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return {"Accept": accept, "X-GitHub-Api-Version": API_VERSION, **authorization}

    def is_own(self, url: str) -> bool:
        """Whether the address is on the API's host, and so may be given the token."""
        return urlsplit(url)[:2] == urlsplit(self.api_url)[:2]

    def get(self, path: str, shape: type[T], query: Query | None = None) -> T:
        return _decoded(self._request("GET", self._url(path, query))[1], shape)

    def pages(self, path: str, shape: type[T], query: Query | None = None) -> Iterator[T]:
        """Follows `Link` alone, since Gitea ignores `page` for some lists."""
        url = self._url(path, {**(query or {}), "per_page": "100"})
        for _ in range(MAX_PAGES):
            response, body = self._request("GET", url)
            yield _decoded(body, shape)
            if not (following := response.links.get("next", {}).get("url")):
                return
            # Behind a proxy, the link may name another host.
            url = following if self.is_own(following) else f"{self._url(path)}?{urlsplit(following).query}"
        raise GitHubError(f"GitHub's list is longer than the limit of {MAX_PAGES} pages")

    def send(self, method: str, path: str, shape: type[T], content: object = None) -> T:
        return _decoded(self._request(method, self._url(path), content)[1], shape)

    def graphql(self, query: str, shape: type[T]) -> T:
        url = f"{self.api_url.removesuffix('/v3')}/graphql"
        return _decoded(self._request("POST", url, {"query": query})[1], shape)

    def _url(self, path: str, query: Query | None = None) -> str:
        # Not urljoin, which drops the /api/v3 of GitHub Enterprise Server.
        return f"{self.api_url}{path}" + (f"?{urlencode(query)}" if query else "")

    def _request(self, method: str, url: str, content: object = None) -> tuple[requests.Response, bytes]:
        attempt = 0
        while True:
            response, body = self._exchange(method, url, content)
            if response.status_code < 300:
                self._is_down = False
                return response, body
            message = self._message_in(body)
            if (pause := _rate_limit_pause(response, message, attempt)) is not None:
                failure = GitHubError(_RATE_LIMITED, 429)
            else:
                answer = f"{response.status_code} {message or responses.get(response.status_code, '')}"
                failure = GitHubError(f"GitHub answered {answer}".rstrip(" ."), response.status_code)
                if not failure.is_transient or method == "POST" or self._is_down:
                    raise failure
                pause = 0.5 * 2**attempt
            attempt += 1
            if attempt == TRIES or not self._waits.wait(pause):
                self._is_down = True
                raise failure

    def _exchange(self, method: str, url: str, content: object) -> tuple[requests.Response, bytes]:
        try:
            timeout = (
                min(timeout_seconds(), _TIMEOUT_WHEN_DOWN) if self._is_down else timeout_seconds(_TIMEOUT)
            )
            response = self._session.request(
                method, url, headers=self.headers(), json=content, timeout=timeout
            )
            return response, read_body(response, MAX_ANSWER_BYTES)
        except SourceError as error:
            # The session has retried what is safe to retry. Without the URL, an outage is reported once.
            failure = GitHubError(f"GitHub did not answer: {str(error).split(': ', 1)[-1]}")
            self._is_down |= failure.timed_out
            raise failure from error

    def _message_in(self, body: bytes) -> str:
        with suppress(GitHubError):
            message = redact(_decoded(body, _ErrorBody).message)
            return shorten(message.replace(self.token, MASK) if self.token else message, 200)
        return ""


def _rate_limit_pause(response: requests.Response, message: str, attempt: int) -> float | None:
    """The seconds that GitHub asks for, or None if this answer is not a rate limit."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    is_limited = response.status_code == 429 or "rate limit" in message.lower()
    return 60.0 * 2**attempt if is_limited else None


def _decoded(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body or b"null", type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise GitHubError(
            f"the answer is not that of GitHub's API ({error}); check GITHUB_API_URL"
        ) from error
