"""The git repository around a project."""

import re
import subprocess
from pathlib import Path
from typing import Literal, NamedTuple

# `enterprise` is GitHub Enterprise Server, or another host that runs GitHub's workflows.
Forge = Literal["github", "enterprise", "gitlab"]


class GitCheckout(NamedTuple):
    root: Path
    default_branch: str
    forge: Forge
    has_version_tags: bool

    @property
    def has_submodules(self) -> bool:
        return (self.root / ".gitmodules").is_file()


def find_checkout(folder: Path) -> GitCheckout:
    """Without git, or outside a repository, `folder` is taken as the root."""
    root = Path(_git(folder, "rev-parse", "--show-toplevel") or folder)
    has_version_tags = bool(_git(folder, "tag", "--list", "*[0-9].[0-9]*"))
    return GitCheckout(root, _default_branch(folder), _forge(root), has_version_tags)


def _forge(root: Path) -> Forge:
    remote = _git(root, "remote", "get-url", "upstream") or _git(root, "remote", "get-url", "origin")
    address = re.match(r"(?:\w+://)?(?:[^@/]*@)?(\w[\w.-]+)[:/]", remote.removeprefix("file:"))
    host = address[1].lower() if address else ""
    if re.search(r"(?:^|\.)github\.com\b|\.ghe\.com$", host):
        return "github"
    if "gitlab" in host or ((root / ".gitlab-ci.yml").exists() and not (root / ".github/workflows").exists()):
        return "gitlab"
    # A name without a dot is usually an alias in the SSH configuration.
    return "enterprise" if "." in host else "github"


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
