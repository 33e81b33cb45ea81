"""Reads a source tree's pyproject.toml, and finds the members of the uv workspace that it declares."""

import glob
import os
import tomllib
from pathlib import Path
from typing import Any

from wheelgate.decoding import decode
from wheelgate.errors import SourceError


def read_pyproject(folder: Path, top: Path | None = None) -> dict[str, Any]:
    """Empty if there is none. An error names the file as seen from `top`, or else the working folder."""
    path = folder / "pyproject.toml"
    try:
        return tomllib.loads(decode(path.read_bytes())) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise SourceError(f"{os.path.relpath(path, top)}: not valid TOML: {error}") from error


def table_at(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        data = inner if isinstance(inner := data.get(key), dict) else {}
    return data


def published_members(root: Path) -> list[Path]:
    """The folders of a workspace's packages, less the private ones. Empty if `root` is not a workspace's.

    The workflow that `init` writes makes the same choice, in templates/build_members.py.jinja.
    """
    settings = table_at(read_pyproject(root, root), "tool", "uv")
    if "workspace" not in settings:
        return []

    def matching(key: str) -> set[Path]:
        patterns = table_at(settings, "workspace").get(key)
        return {
            Path(os.path.normpath(root / match))
            for pattern in (patterns if isinstance(patterns, list) else ())
            for match in glob.glob(str(pattern), root_dir=root, recursive=True, include_hidden=True)
        }

    folders = sorted({root} | (matching("members") - matching("exclude")))
    return [folder for folder in folders if _is_published(folder, read_pyproject(folder, root))]


def _is_published(folder: Path, pyproject: dict[str, Any]) -> bool:
    settings = table_at(pyproject, "tool", "uv")
    is_member = bool(pyproject) and settings.get("managed", True)
    is_package = settings.get("package", "build-system" in pyproject or (folder / "setup.py").exists())
    is_private = "Private ::" in str(table_at(pyproject, "project").get("classifiers"))
    return bool(is_member and is_package and not is_private)
