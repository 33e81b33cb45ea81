"""Keeps the secrets that a run knows of out of its reports, diffs and messages."""

import netrc
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

MASK = "***"

# Masking a shorter secret would garble ordinary words. So would a variable's value that is one, like `postgres`.
_SHORTEST_SECRET = 6
_ORDINARY_WORD = r"[A-Za-z]?[a-z]{0,7}|[A-Z]{0,8}"
_URL = re.compile(
    r"(?P<scheme>\b[a-z][a-z0-9+]{1,15}://)(?:(?P<login>[^/\s]*)@)?(?P<rest>[^\s?]*)(?:\?(?P<query>\S*))?",
    re.I,
)
_SECRET_NAME = re.compile(
    r"TOKEN|PASSW|PASSPHRASE|SECRET|CREDENTIAL|WEBHOOK|CONNECTION_STRING|(?:^|[_-])(?:PASS|PAT|JWT|AUTH)(?:$|[_-])"
    r"|_PWD|KEY(?:$|[_-])",
    re.I,
)
_HARMLESS_NAME = re.compile(
    r"(?:FILE|PATH|DIR|SOCK|USER|NAME|TYPE|METHOD|PROVIDER|BACKEND|ENV|MODE)$|(?:COMMENT|CACHE|CONFIG)[_-]KEY",
    re.I,
)
_INDEX_NAME = re.compile(r"INDEX(?:[_-]URL)?$|FIND_LINKS$|TWINE_REPOSITORY_URL$", re.I)
FORGE_TOKEN = r"\b(?:gh[pousr]_|github_pat_|glpat-)[\w-]{20,}"
# These say what they are, as do a forge's tokens.
_MARKED_TOKEN = r"\bpypi-AgE[\w-]{20,}|\bnpm_[A-Za-z0-9]{36}|(?<=_authToken=)[^\s$'\"{<][^\s'\"]*"
# Any other part of an index's path may be its token.
_PUBLIC_SEGMENT = (
    r".{0,5}|\d{1,12}|(?:[+_-]?(?:simple|pypi|python|artifactory|artifacts|repository|repositories|projects|groups"
    r"|packages|packaging|public|private|internal|nightly|nightlies|stable|release|releases|staging|wheels|local"
    r"|remote|virtual|hosted|proxy|mirror|group|index|all|dev|test))+"
)

# What arguments and settings have told of, each with what is shown in its place.
_remembered: dict[str, str] = {}


def remember_secret(secret: str | None) -> None:
    _remembered.update(_spellings(secret or ""))


def remember_index(url: str | None) -> None:
    _remembered.update(_secrets_in_urls(url or "", are_indexes=True))


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable)) and not _HARMLESS_NAME.search(variable)


def looks_like_token(segment: str) -> bool:
    """Of a URL's path: letters, digits and capitals that keep changing places, or a run too long for a word."""
    changes = re.findall(r"[a-z](?=[A-Z])|[a-zA-Z](?=\d)|\d(?=[a-zA-Z])", segment)
    return (len(segment) >= 8 and len(changes) >= 3) or bool(re.search(r"[A-Za-z0-9]{16}", segment))


def without_logins(text: str) -> str:
    """Drops the credentials and the query, where signed links keep theirs, from every URL.

    It gives the same on every machine, so a fingerprint may hold its result.
    """
    return _URL.sub(r"\g<scheme>\g<rest>", text)


def redact(text: str) -> str:
    """For a message: without any URL's credentials, and without the secrets that this run knows of."""
    return masker()(without_logins(text))


def masker() -> Callable[[str], str]:
    """Replaces the secrets that are known by now. One serves for many texts."""
    known = {**dict(_in_environment()), **dict(_in_netrc()), **_remembered}
    whole = map(re.escape, sorted(known, key=len, reverse=True))
    # A message may have shortened a long one.
    cut = (rf"{re.escape(each[:12])}\S*…" for each in known if len(each) > 12 and known[each] == MASK)
    pattern = re.compile("|".join([*whole, *cut, FORGE_TOKEN, _MARKED_TOKEN]))
    return lambda text: pattern.sub(lambda found: known.get(found[0], MASK), text)


def _in_environment() -> Iterator[tuple[str, str]]:
    for name, value in os.environ.items():
        yield from _secrets_in_urls(value, are_indexes=bool(_INDEX_NAME.search(name)))
        if is_secret_name(name) and not (re.fullmatch(_ORDINARY_WORD, value) or os.path.isfile(value)):
            yield from _spellings(value.strip())


def _in_netrc() -> Iterator[tuple[str, str]]:
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        path = os.path.expanduser(os.environ.get("NETRC") or "~/.netrc")
        for _, _, password in netrc.netrc(path).hosts.values():
            yield from _spellings(password or "")


def _secrets_in_urls(text: str, *, are_indexes: bool) -> Iterator[tuple[str, str]]:
    for url in _URL.finditer(text):
        user, _, password = (url["login"] or "").partition(":")
        if are_indexes or not re.fullmatch(_ORDINARY_WORD, password):
            # A token may stand in the place of the user.
            yield from _spellings(unquote(password))
            yield from _spellings(unquote(user) if not password or looks_like_token(user) else "")
        if are_indexes and url["scheme"].lower().startswith("http"):
            for pair in (url["query"] or "").split("&"):
                yield from _spellings(unquote(pair.rpartition("=")[2]))
            yield from _secrets_in_path(url["rest"])


def _secrets_in_path(address: str) -> Iterator[tuple[str, str]]:
    """A segment that may only be a name, such as that of a company, is hidden in that address alone."""
    host, *segments = address.split("/")
    written = shown = host.lower()
    for segment in segments:
        is_public = re.fullmatch(_PUBLIC_SEGMENT, segment)
        written, shown = f"{written}/{segment}", f"{shown}/{segment if is_public else MASK}"
        if not is_public:
            yield from ((each + written[len(host) :], shown) for each in (host, host.lower()))
            yield from _spellings(unquote(segment) if looks_like_token(segment) else "")


def _spellings(secret: str) -> Iterator[tuple[str, str]]:
    """As it is, in a URL and in a Python string, and line by line, as a log shows a private key."""
    if len(secret) >= _SHORTEST_SECRET:
        lines = (line.strip() for line in secret.splitlines() if len(line.strip()) >= 16)
        quoted = quote(secret, safe="", errors="surrogateescape")
        yield from ((each, MASK) for each in (secret, quoted, repr(secret)[1:-1], *lines))
