"""The HTTP session for indexes, downloads and GitHub."""

import base64
import os
import ssl
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from wheelgate.errors import SourceError
from wheelgate.net.failures import BrokenTransferError, display_url, network_errors
from wheelgate.net.minimum_speed import with_minimum_speed
from wheelgate.plaintext import byte_size

Result = TypeVar("Result")

RETRIED_STATUSES = (408, 429, 500, 502, 503, 504, 520, 522, 524)
DEFAULT_TIMEOUT_SECONDS = 25.0
# A request that the server refused is not repeated later than this after its first try.
RETRY_WINDOW_SECONDS = 20
_TRANSFER_TRIES = 3
_CA_VARIABLES = ("PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")
_first_try: ContextVar[float] = ContextVar("first_try")


class Session(requests.Session):
    """Times out, retries GET and HEAD, keeps credentials to their host, and raises only SourceError.

    Bodies are streamed: read them with `read_body` or `body_chunks`, which bound their size.
    """

    def __init__(self, retried_statuses: Collection[int] = RETRIED_STATUSES) -> None:
        super().__init__()
        self.headers["User-Agent"] = f"wheelgate {requests.utils.default_user_agent()}"
        self.stream = True
        self.max_redirects = 10
        # With any `auth` set, requests no longer lets netrc overwrite an Authorization header.
        self.auth = self._authorize
        self._logins: dict[tuple[str, str | None, int], tuple[str, str]] = {}
        retry = _BoundedRetry(
            total=3,
            connect=1,
            read=1,
            other=0,
            allowed_methods=("GET", "HEAD"),
            status_forcelist=retried_statuses,
            respect_retry_after_header=429 in retried_statuses,
            backoff_factor=0.4,
            raise_on_status=False,
        )
        for prefix in ("http://", "https://"):
            self.mount(prefix, _Adapter(max_retries=retry))

    def log_in(self, url: str, username: str | None = None, password: str | None = None) -> str:
        """Use these credentials, or else those in `url`, for its host and port alone. Returns it without them."""
        with network_errors(url):
            parts, (scheme, host, port) = urlsplit(url), _origin(url)
        url_username, url_password = _login_in(url) or ("", "")
        if any(login := (username or url_username, password or url_password)):
            self._logins[scheme, host, port] = login
            if (scheme, port) == ("http", 80):
                self._logins["https", host, 443] = login
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        seconds = timeout_seconds()
        options.setdefault("timeout", (seconds / 2, seconds))  # Connecting is tried twice.
        _first_try.set(time.monotonic())
        with network_errors(url):
            return super().request(method, url, **options)

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        if self.should_strip_auth(response.request.url, prepared_request.url):  # type: ignore[no-untyped-call]
            prepared_request.headers.pop("Authorization", None)
        self._authorize(prepared_request)

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        url = request.url or ""
        if "Authorization" not in request.headers:
            login = _login_in(url) or self._logins.get(_origin(url)) or requests.utils.get_netrc_auth(url)
            if login:
                request.headers["Authorization"] = (
                    f"Basic {base64.b64encode(':'.join(login).encode()).decode()}"
                )
        return request


def timeout_seconds(default: float = DEFAULT_TIMEOUT_SECONDS) -> float:
    text = os.environ.get("WHEELGATE_TIMEOUT") or default
    with suppress(ValueError):
        if 0 < float(text) < 86_400:
            return float(text)
    raise SourceError(f"WHEELGATE_TIMEOUT is a number of seconds, not {text!r}")


def body_chunks(response: requests.Response, limit: int) -> Iterator[bytes]:
    """The body as it arrives. Raises SourceError if it is over `limit` bytes, cut short, or too slow."""
    url = (response.history or [response])[0].url
    received = 0
    with response, network_errors(url):
        # Unlike `read`, `read1` returns whatever has arrived, which keeps a progress bar moving.
        while chunk := response.raw.read1(1 << 18, decode_content=True):
            received += len(chunk)
            if received > limit:
                raise SourceError(f"cannot fetch {display_url(url)}: it is larger than {byte_size(limit)}")
            yield chunk


def read_body(response: requests.Response, limit: int) -> bytes:
    return b"".join(body_chunks(response, limit))


def retrying(transfer: Callable[[], Result]) -> Result:
    """urllib3 retries until the headers arrive. This covers a connection that breaks after them."""
    for _ in range(_TRANSFER_TRIES - 1):
        with suppress(BrokenTransferError):
            return transfer()
    return transfer()


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _login_in(url: str) -> tuple[str, str] | None:
    parts = urlsplit(url)
    login = unquote(parts.username or ""), unquote(parts.password or "")
    return login if any(login) else None


class _BoundedRetry(urllib3.Retry):
    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        try:
            return super().get_retry_after(response)
        except urllib3.exceptions.InvalidHeader:
            return None

    def increment(self, *arguments: Any, **options: Any) -> "_BoundedRetry":
        response, error = options.get("response"), options.get("error")
        if isinstance(error, urllib3.exceptions.ReadTimeoutError):
            raise error  # A read time-out is not retried.
        following = super().increment(*arguments, **options)
        if response is not None:
            spent = int(time.monotonic() - _first_try.get())
            if spent + (self.get_retry_after(response) or 0) > RETRY_WINDOW_SECONDS:
                raise urllib3.exceptions.MaxRetryError(options["_pool"], "")
            response.close()  # Or urllib3 would read its body, with no bound.
        return following


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, True, cert)
        if host["scheme"] == "https":
            pool["ssl_context"] = _tls_context(tuple(filter(None, map(os.environ.get, _CA_VARIABLES))))
        return host, pool

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        pool.ConnectionCls = with_minimum_speed(type(pool).ConnectionCls)
        return pool

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """The pool's TLS context already holds every CA."""

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> requests.Response:
        response = super().build_response(req, resp)
        if response.is_redirect:
            response.close()  # Or requests would read its body, with no bound.
        return response


@cache
def _tls_context(locations: tuple[str, ...]) -> ssl.SSLContext:
    """Named CAs add to the public ones, since one run may reach both a private index and GitHub."""
    context = urllib3.util.create_urllib3_context()
    for location in {requests.utils.DEFAULT_CA_BUNDLE_PATH, *locations}:
        # A job's variables reach a container whether or not the files that they name do.
        with suppress(OSError):
            context.load_verify_locations(*((None, location) if os.path.isdir(location) else (location,)))
    return context
