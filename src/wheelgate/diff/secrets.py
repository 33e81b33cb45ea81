"""Keeps a wheel's secrets out of its diff, which ends up in logs and uploaded pages."""

import re
from collections.abc import Callable

from wheelgate.diff.pairing import PathPair
from wheelgate.plaintext import encodable
from wheelgate.redaction import MASK, without_logins
from wheelgate.roles.file_kinds import holds_private_key, secret_by_name
from wheelgate.wheel.archive import METADATA

_FIELD_WITH_ADDRESS = re.compile(r"(?:Requires-Dist|Project-URL|Download-URL|Home-page):", re.IGNORECASE)
# The settings of package managers, which are harmless until somebody logs in.
_MAY_HOLD_LOGIN = re.compile(
    r"(?:npmrc|yarnrc|condarc|dockercfg|s3cfg)[^/]*$"
    r"|(?:^|/)(?:pip\.(?:conf|ini)|(?:uv|auth|bunfig|credentials)\.toml|nuget\.config|credentials|\.boto)$",
    re.IGNORECASE,
)
# A password, or a token in the place of the user. A placeholder such as `${TOKEN}` is neither.
_PASSWORD_IN_URL = re.compile(r"(://[^\s/:@]*+:(?![${<%])|://(?=[\w-]{12,}+@))[^\s/@]++(?=@)")


def is_secret(pair: PathPair, lines: list[str]) -> bool:
    """Python and metadata are always shown, or a sample key in them would hide all their changes."""
    if pair.path.endswith(".py") or pair.path == METADATA:
        return False
    paths = filter(None, (pair.old, pair.new))
    is_named_so = any(secret_by_name(each) or _MAY_HOLD_LOGIN.search(each) for each in paths)
    return is_named_so or holds_private_key(encodable("".join(lines)).encode())


def without_credentials(
    path: str, old: list[str], new: list[str], mask: Callable[[str], str]
) -> tuple[list[str], list[str]]:
    """Both sides of a file. Hidden values are numbered, so that a changed token still shows."""
    numbers: dict[str, int] = {}

    def masked(text: str) -> str:
        # In Python, an address with a password is an example in a docstring more often than not.
        return mask(text if path.endswith((".py", ".pyi")) else _PASSWORD_IN_URL.sub(rf"\1{MASK}", text))

    def hidden(line: str) -> str:
        is_address = path == METADATA and _FIELD_WITH_ADDRESS.match(line)
        if (bare := masked(without_logins(line) if is_address else line)) == line:
            return line
        what = "login or query" if is_address else "secret"
        return f"{bare.rstrip()} [{what} {numbers.setdefault(line, len(numbers) + 1)} hidden]\n"

    if path != METADATA and masked(whole := "".join(old + new)) == whole:
        return old, new
    return list(map(hidden, old)), list(map(hidden, new))
