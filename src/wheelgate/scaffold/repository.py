"""The git repository around a project."""

import subprocess
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    root: Path
    default_branch: str

    @property
    def has_submodules(self) -> bool:
        return (self.root / ".gitmodules").is_file()


def repository_around(folder: Path) -> Repository:
    """Without git, or outside a repository, `folder` is taken for the root of one to come."""
    root = _git(folder, "rev-parse", "--show-toplevel")
    return Repository(Path(root) if root else folder, _default_branch(folder))


def _default_branch(folder: Path) -> str:
    for remote in ("upstream", "origin"):
        if head := _git(folder, "symbolic-ref", f"refs/remotes/{remote}/HEAD"):
            return head.removeprefix(f"refs/remotes/{remote}/")
    for usual in ("main", "master"):
        if _git(folder, "for-each-ref", f"refs/heads/{usual}", f"refs/remotes/*/{usual}"):
            return usual
    return _git(folder, "branch", "--show-current") or "main"


def _git(folder: Path, *arguments: str) -> str:
    """The command's output, or nothing if it fails."""
    try:
        result = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", errors="surrogateescape"
        )
    except OSError:
        return ""
    return result.stdout.rstrip("\n") if result.returncode == 0 else ""
