"""Describes a network failure in one line. Library messages are never passed on: they can quote secrets."""

import http.client
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import requests
import urllib3

from wheelgate.errors import SourceError
from wheelgate.redaction import redact

# Up to the last `@` before the path, or else, if what follows a `:` is no port, up to the first.
_USER_INFO = re.compile(r"(?<=://)(?:[^/]*@|[^/:\[]*:(?!\d+/)[^@]*@(?:[^/]*@)?)")
_BAD_ADDRESS = "not a valid http or https address (percent-encode any `/`, `?` or `#` in a password)"


class BrokenTransferError(SourceError):
    """The connection broke part-way, so another try may work."""


class AccessError(SourceError):
    """The credentials are missing or wrong, or may be."""


@contextmanager
def network_errors(url: str) -> Iterator[None]:
    """Turns what the HTTP libraries raise into a SourceError that names `url`."""
    try:
        yield
    except (OSError, ValueError, urllib3.exceptions.HTTPError, http.client.HTTPException) as error:
        causes = list(_causes(error))
        broke = any(isinstance(cause, urllib3.exceptions.ProtocolError | ssl.SSLEOFError) for cause in causes)
        kind = BrokenTransferError if broke else SourceError
        raise kind(f"cannot fetch {display_url(url)}: {_reason(causes)}") from None


def status_error(response: requests.Response) -> SourceError:
    """The error for an answer whose status is not the one wanted."""
    response.close()
    status = response.status_code
    asked = (response.history or [response])[0]
    hint = ""
    if status in (401, 403):
        sent = "Authorization" in response.request.headers
        hint = "; the credentials were not accepted" if sent else "; no credentials were given for that host"
    answer = f"HTTP {status} {http.client.responses.get(status, '')}".rstrip()
    return (AccessError if hint else SourceError)(f"cannot fetch {display_url(asked.url)}: {answer}{hint}")


def display_url(url: str) -> str:
    """The address without credentials, even if a `/`, `?` or space in the password was left unescaped."""
    return redact(_USER_INFO.sub("", url, count=1)).partition("#")[0]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _reason(causes: list[BaseException]) -> str:
    proxied = any(isinstance(cause, requests.exceptions.ProxyError) for cause in causes)
    unknown = _BAD_ADDRESS if isinstance(causes[0], ValueError) else type(causes[0]).__name__
    reason = next(filter(None, map(_known_reason, reversed(causes))), unknown)
    return f"the proxy failed ({reason})" if proxied else reason


def _known_reason(error: BaseException) -> str | None:
    match error:
        case ssl.SSLCertVerificationError():
            remedy = "for a private CA, point SSL_CERT_FILE or PIP_CERT at a file that holds it"
            return f"its certificate is not trusted ({error.verify_message}); {remedy}"
        case ssl.SSLError():
            return f"TLS failed ({error.reason})"
        case socket.gaierror():
            return "the host name was not found"
        case TimeoutError():
            return "timed out (WHEELGATE_TIMEOUT sets the seconds to wait)"
        case ConnectionResetError() | http.client.IncompleteRead() | urllib3.exceptions.ProtocolError():
            return "the connection broke before the answer was complete"
        case requests.TooManyRedirects():
            return "too many redirects"
        case requests.exceptions.InvalidHeader():
            return "a header, such as a token, holds characters that HTTP does not allow"
        case OSError() if error.strerror:
            return error.strerror.lower()
    return None
