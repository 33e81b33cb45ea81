"""Keeps a wheel's secrets out of its diff, which ends up in logs and uploaded pages."""

import re

from wheelgate.diff.pairing import PathPair
from wheelgate.plaintext import encodable, redact
from wheelgate.roles.file_kinds import holds_private_key, secret_by_name
from wheelgate.wheel.archive import METADATA

_FIELD_WITH_ADDRESS = re.compile(r"(?:Requires-Dist|Project-URL|Download-URL|Home-page):", re.IGNORECASE)


def is_secret(pair: PathPair, lines: list[str]) -> bool:
    """Python and metadata are always shown, or a sample key in them would hide all their changes."""
    if pair.path.endswith(".py") or pair.path == METADATA:
        return False
    is_named_so = any(map(secret_by_name, filter(None, (pair.old, pair.new))))
    return is_named_so or holds_private_key(encodable("".join(lines)).encode())


def without_credentials(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Both sides of METADATA. Hidden values are numbered, so that a changed token still shows."""
    numbers: dict[str, int] = {}

    def hidden(line: str) -> str:
        if not _FIELD_WITH_ADDRESS.match(line) or (bare := redact(line)) == line:
            return line
        return f"{bare.rstrip()} [login or query {numbers.setdefault(line, len(numbers) + 1)} hidden]\n"

    return list(map(hidden, old)), list(map(hidden, new))
