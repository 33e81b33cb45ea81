"""Paths as the container sees them, and as the steps around it do."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePath

from wheelgate.errors import SourceError
from wheelgate.net.cache import Cache

_CONTAINER_MOUNTS = Path("/github")
_CONTAINER_TEMP = _CONTAINER_MOUNTS / "runner_temp"


def enter_workspace() -> None:
    if os.path.isdir(workspace := os.environ.get("GITHUB_WORKSPACE", "")):
        os.chdir(workspace)


def container_path(source: str) -> str:
    """Makes a host or container path inside the workspace relative. Other sources are left as they are.

    The runner translates a host path only at the very start of an input, so not on its later lines.
    """
    if not (path := PurePath(source)).is_absolute():
        return source
    for workspace in filter(None, (os.getcwd(), os.environ.get("GITHUB_WORKSPACE"), _host_workspace(source))):
        if path.is_relative_to(workspace):
            relative = path.relative_to(workspace).as_posix()
            # A bare name that turns out not to exist would be taken for a project on the index.
            return relative if "/" in relative or os.path.lexists(relative) else f"./{relative}"
    if (temp := _host_temp()) and path.is_relative_to(temp) and not os.path.isdir(temp):
        return str(_CONTAINER_TEMP / path.relative_to(temp))
    return source


def host_path(path: Path) -> str:
    """The path for later steps on the host. The runner does not translate paths in outputs."""
    if (temp := _host_temp()) and path.is_relative_to(_CONTAINER_TEMP):
        return str(temp / path.relative_to(_CONTAINER_TEMP))
    return path.as_posix()


def escapes_workspace(path: str | Path) -> bool:
    """Whether a path that looks to be in the workspace leads out of it. A pull request can commit links."""
    root = Path.cwd()
    looks_inside = Path(os.path.abspath(path)).is_relative_to(root)
    return looks_inside and not Path(os.path.realpath(path)).is_relative_to(root.resolve())


def chown_to_runner(path: Path) -> None:
    """The container runs as root, and root's files would break the next checkout on a self-hosted runner."""
    if hasattr(os, "chown"):  # Not on Windows.
        with suppress(OSError):
            owner = os.stat(".")
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def chown_cache_to_runner() -> None:
    """The same for the download cache, if it is in a folder that the runner mounted."""
    for mount in (Path.cwd(), _CONTAINER_MOUNTS):
        with suppress(OSError, SourceError):
            cache = Cache().folder.resolve()
            if cache.is_relative_to(mount):
                inside = [parent for parent in cache.parents if mount in parent.parents]
                for path in (*cache.iterdir(), cache, *inside):
                    chown_to_runner(path)


def _host_workspace(source: str) -> str | None:
    """The runner checks out into WORK/NAME/NAME, and tells the container only of WORK/NAME."""
    parent = os.environ.get("RUNNER_WORKSPACE") or os.environ.get("GITHUB_REPOSITORY", "")
    name = re.escape(PurePath(parent).name)
    found = re.match(rf".*?/{name}/{name}(?=/|$)", source) if name else None
    found = found or re.match(r".*?/_?work/([^/]+)/\1(?=/|$)", source)
    return found[0] if found and not os.path.isdir(found[0]) else None


def _host_temp() -> PurePath | None:
    parent = os.environ.get("RUNNER_WORKSPACE")
    return PurePath(parent).parent / "_temp" if parent else None
