"""Finds the policy file and reads it."""

import os
import posixpath
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from wheelgate.errors import PolicyError
from wheelgate.policy.document import MAX_POLICY_BYTES, PolicyValue, policy_text, read_toml, read_yaml
from wheelgate.policy.schema import Policy, Waiver
from wheelgate.settings import Profile

POLICY_PATHS = (
    ".github/wheelgate.yml",
    ".github/wheelgate.yaml",
    "wheelgate.yml",
    "wheelgate.yaml",
    "pyproject.toml",
)
WAIVER_FOLDER = ".github/wheelgate.d"

# Each gives None for what is not there.
ReadFile = Callable[[str], bytes | None]
ListFolder = Callable[[str], list[str] | None]


class PolicyFile(Struct, frozen=True):
    """A policy and where it was found. With no path, the defaults."""

    policy: Policy = field(default_factory=Policy)
    path: str | None = None
    # The folder that takes new waivers, one to a file.
    folder: str | None = None
    # The waivers of each such file, which `policy.waivers` ends with.
    waiver_files: dict[str, tuple[Waiver, ...]] = field(default_factory=dict)

    def under(self, profile: Profile | None) -> Policy:
        """The policy, with the profile that a flag or an input names in place of its own."""
        return replace(self.policy, profile=profile) if profile else self.policy


def read_from_disk(path: str) -> bytes | None:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_POLICY_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PolicyError(f"cannot read the policy {path}: {error.strerror}") from error


def list_on_disk(folder: str) -> list[str] | None:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PolicyError(f"cannot read the waivers in {folder}: {error.strerror}") from error


def load_policy(
    path: str | None = None, read: ReadFile = read_from_disk, list_folder: ListFolder = list_on_disk
) -> PolicyFile:
    """The policy at `path`, else the one in a usual place, with the waivers that have their own files."""
    return with_waiver_files(read_policy(path, read), read, list_folder)


def waiver_folders(policy_path: str | None) -> list[str]:
    """A project in a subfolder keeps its waivers beside its policy, and that folder comes last."""
    beside = [Path(policy_path).with_name("wheelgate.d").as_posix()] if policy_path else []
    return list({os.path.abspath(each): each for each in [WAIVER_FOLDER, *beside]}.values())


def is_waiver_file(path: str, folders: list[str]) -> bool:
    folder, name = posixpath.split(path)
    return folder in folders and name.lower().endswith((".yml", ".yaml")) and not name.startswith(".")


def with_waiver_files(
    found: PolicyFile, read: ReadFile = read_from_disk, list_folder: ListFolder = list_on_disk
) -> PolicyFile:
    listed = {each: names for each in waiver_folders(found.path) if (names := list_folder(each)) is not None}
    if not listed:
        return found
    from wheelgate.policy.conform import conform_waivers

    files = {
        path: conform_waivers(read_yaml(policy_text(read(path) or b"", path), path), path)
        for folder, names in listed.items()
        for name in sorted(names)
        if is_waiver_file(path := f"{folder}/{name}", [folder])
    }
    waivers = (*found.policy.waivers, *(waiver for some in files.values() for waiver in some))
    return PolicyFile(replace(found.policy, waivers=waivers), found.path, list(listed)[-1], files)


def read_policy(path: str | None, read: ReadFile = read_from_disk) -> PolicyFile:
    """The policy file alone."""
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


def _document(content: bytes, path: str) -> PolicyValue | None:
    text = policy_text(content, path)
    if not is_toml(path):
        return read_yaml(text, path)
    # A pyproject.toml without a policy is not parsed, so that its syntax errors do not fail a check.
    return read_toml(text, path) if "wheelgate" in text.lower() else None


def _conformed(document: PolicyValue, path: str) -> PolicyFile:
    from wheelgate.policy.conform import conform

    return PolicyFile(conform(document, path), path)
