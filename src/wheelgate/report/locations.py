"""Finds the repository's file for a path in the wheel, so that an annotation can point at it."""

import os
from functools import cached_property
from pathlib import Path

from wheelgate.wheel.archive import DIST_INFO

_NOT_SOURCE = frozenset({"build", "dist", "node_modules", "site-packages", "__pycache__", "venv"})
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_MAX_DEPTH = 3


class RepositoryFiles:
    def __init__(self, root: Path) -> None:
        self._root = Path(root)

    def locate(self, path: str) -> str | None:
        """The path relative to the repository, or None if no one file is clearly it."""
        if path.startswith(DIST_INFO):
            return self._project_file()
        parts = path.split("/")
        if not all(part and part not in (".", "..") for part in parts):
            return None
        if usual := next((place for place in (path, f"src/{path}") if self._is_file(place)), None):
            return usual
        places = [f"{folder}/{path}" for folder in self._folders_by_name.get(parts[0], [])]
        found = [place for place in places if self._is_file(place)]
        return found[0] if len(found) == 1 else None

    def _is_file(self, place: str) -> bool:
        return os.path.isfile(self._root / place)

    def _project_file(self) -> str | None:
        """The file that the metadata is built from."""
        present = [name for name in _PROJECT_FILES if self._is_file(name)]
        if len(present) > 1 and present[0] == "pyproject.toml":
            with (self._root / present[0]).open("rb") as file:
                if b"\ndependencies" not in file.read(1 << 20):
                    return present[-1]
        return next(iter(present), None)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        """For each file or folder name near the top of the repository, the folders that hold one."""
        folders: dict[str, list[str]] = {}
        for folder, subfolders, files in os.walk(self._root):
            relative = Path(folder).relative_to(self._root)
            for name in (*subfolders, *files) if relative.parts else ():
                folders.setdefault(name, []).append(relative.as_posix())
            is_leaf = len(relative.parts) >= _MAX_DEPTH
            subfolders[:] = [
                name for name in subfolders if not is_leaf and _may_hold_source(Path(folder, name))
            ]
        return folders


def _may_hold_source(folder: Path) -> bool:
    """Not a build product, another checkout, or a package, whose folders are no import roots."""
    if folder.name.startswith(".") or folder.name in _NOT_SOURCE:
        return False
    return not any(os.path.exists(folder / marker) for marker in (".git", "__init__.py", "pyvenv.cfg"))
