"""Finds the policy file and reads it."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, field

from wheelgate.errors import PolicyError
from wheelgate.policy.document import MAX_POLICY_BYTES, Value, decode, read_toml, read_yaml
from wheelgate.policy.schema import Policy

POLICY_PATHS = (
    ".github/wheelgate.yml",
    ".github/wheelgate.yaml",
    "wheelgate.yml",
    "wheelgate.yaml",
    "pyproject.toml",
)


class PolicyFile(Struct, frozen=True):
    """A policy and where it was found. With no path, the defaults."""

    policy: Policy = field(default_factory=Policy)
    path: str | None = None


def read_from_disk(path: str) -> bytes | None:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_POLICY_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PolicyError(f"cannot read the policy {path}: {error.strerror}") from error


def load_policy(path: str | None = None, read: Callable[[str], bytes | None] = read_from_disk) -> PolicyFile:
    """The policy at `path`, else the one in a usual place. `read` gives None for a file that is not there."""
    if path is not None:
        if (content := read(path)) is None:
            raise PolicyError(f"the policy {path} does not exist")
        if (document := _document(content, path)) is None:
            raise PolicyError(f"{path} has no [tool.wheelgate] table")
        return _conformed(document, path)
    found = {
        place: document
        for place in POLICY_PATHS
        if (content := read(place)) is not None and (document := _document(content, place)) is not None
    }
    if len(found) > 1:
        raise PolicyError(f"there are policies in {' and '.join(found)}; keep one, or choose with --policy")
    return next((_conformed(document, place) for place, document in found.items()), PolicyFile())


def is_toml(path: str) -> bool:
    return path.lower().endswith(".toml")


def _document(content: bytes, path: str) -> Value | None:
    text = decode(content, path)
    if not is_toml(path):
        return read_yaml(text, path)
    # A pyproject.toml that never mentions us is not ours to find fault with.
    return read_toml(text, path) if "wheelgate" in text.lower() else None


def _conformed(document: Value, path: str) -> PolicyFile:
    from wheelgate.policy.conform import conform

    return PolicyFile(conform(document, path), path)
