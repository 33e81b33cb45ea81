"""The sources `build:PATH` and `git:REF`. They build a copy, since backends write into the project."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from wheelgate.errors import SourceError
from wheelgate.execution.uv import STEP_SECONDS, PackageError, Uv
from wheelgate.execution.variables import for_tools
from wheelgate.execution.workspace import Workspace
from wheelgate.plaintext import log_line, shorten
from wheelgate.redaction import redact
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.parse_source import Built
from wheelgate.sources.pyproject import published_members

_PROJECT_FILES = ("pyproject.toml", "setup.py")


def build_wheels(source: Built, options: SourceOptions, cleanup: ExitStack) -> dict[str, Path]:
    """The project's wheel, or each workspace member's, by the source that names it. They last until `cleanup`."""
    if not options.may_build:
        raise SourceError(
            f"{source.text} would run the project's code, which is not allowed here; "
            "build the wheel in a job without a token that can write, and name the file"
        )
    workspace = cleanup.enter_context(closing(Workspace()))
    uv = Uv(workspace, options.chosen_index, None, is_own_build=True)
    kind, _, rest = source.text.partition(":")
    copier = _Copier(workspace, source.text)
    project = (
        copier.of_ref(rest) if kind == "git" else copier.of_folder(Path(rest or ".").expanduser().resolve())
    )
    if not any((project / name).is_file() for name in _PROJECT_FILES):
        hint = "; for a project in a subfolder, write git:REF:FOLDER" if kind == "git" else ""
        raise SourceError(f"{source.text} has no pyproject.toml or setup.py{hint}")
    try:
        folders = published_members(project) or [project]
    except SourceError as error:
        raise SourceError(f"{source.text} does not build: {error}") from None
    wheels = {}
    for folder in folders:
        text = source.text if folder == project else _member_source(source, os.path.relpath(folder, project))
        print(log_line(f"wheelgate: building {text}"), file=sys.stderr, flush=True)
        try:
            wheels[text] = uv.build_wheel(folder)
        except PackageError as error:
            raise SourceError(f"{text} does not build: {error}") from None
    return wheels


def _member_source(root: Built, member: str) -> str:
    """As `build:libs/a` or `git:main:libs/a`."""
    kind, _, folder = root.text.partition(":")
    if kind == "git":
        ref, _, folder = folder.partition(":")
        kind = f"git:{ref}"
    return f"{kind}:{Path(folder, member).as_posix()}"


class _Copier:
    """A copy from a repository is a clone, so that a version can still be taken from its tags."""

    def __init__(self, workspace: Workspace, source: str) -> None:
        self._workspace = workspace
        self._source = source
        self._copy = workspace.new_folder()

    def of_ref(self, text: str) -> Path:
        """`REF`, or `REF:FOLDER` with a folder as `build:` takes it."""
        ref, _, folder = text.partition(":")
        root = Path(self._git(Path.cwd(), "rev-parse", "--show-toplevel"))
        commit = self._try_git(
            root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        )
        if not commit:
            raise SourceError(f"{self._source}: this repository has no such commit; fetch it first")
        if not (project := Path(folder).resolve()).is_relative_to(root):
            raise SourceError(f"{self._source}: {folder} is outside this repository")
        self._clone(root, commit)
        self._git(self._copy, "checkout", "--quiet", "--force", "--detach", commit)
        if (self._copy / ".gitmodules").exists():
            # A submodule's address may be relative to that of the repository.
            if origin := self._try_git(root, "remote", "get-url", "origin"):
                self._git(self._copy, "remote", "set-url", "origin", origin)
            self._git(self._copy, "submodule", "update", "--init", "--recursive")
        return self._copy / project.relative_to(root)

    def of_folder(self, folder: Path) -> Path:
        """In a repository, the files that Git does not ignore, committed or not."""
        if not folder.is_dir():
            raise SourceError(f"{self._source}: no such folder")
        listing = ("ls-files", "--cached", "--others", "--exclude-standard")
        if not self._try_git(folder, *listing, "--", *_PROJECT_FILES):
            shutil.copytree(
                folder, self._copy, symlinks=True, ignore=self._leftovers(folder), dirs_exist_ok=True
            )
            return self._copy
        root = Path(self._git(folder, "rev-parse", "--show-toplevel"))
        if commit := self._try_git(root, "rev-parse", "--verify", "--quiet", "HEAD"):
            self._clone(root, commit)
            self._git(self._copy, "reset", "--quiet", commit)
        self._copy_files(root, self._copy)
        if commit:  # setuptools-scm ships only what Git knows, which a push would include.
            self._git(self._copy, "add", "--all")
        return self._copy / folder.relative_to(root)

    def _copy_files(self, repository: Path, copy: Path) -> None:
        for name in self._files_of(repository):
            original, target = repository / name, copy / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if original.is_symlink() or original.is_file():
                shutil.copy2(original, target, follow_symlinks=False)
            elif (original / ".git").exists():
                self._copy_files(original, target)

    def _files_of(self, repository: Path) -> set[str]:
        return set(
            self._git(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        ) - {""}

    def _clone(self, root: Path, commit: str) -> None:
        self._git(root, "clone", "--quiet", "--shared", "--no-checkout", "--", root, self._copy)
        # A clone of a shallow repository gets only its branches.
        self._git(self._copy, "fetch", "--quiet", "--update-shallow", "origin", commit)

    def _leftovers(self, top: Path) -> Callable[[str, list[str]], list[str]]:
        def ignored(parent: str, names: list[str]) -> list[str]:
            stale = ("build", "dist", ".git") if Path(parent) == top else ()
            return [
                name
                for name in names
                if name in (*stale, "__pycache__")
                or name.endswith(".egg-info")
                or Path(parent, name, "pyvenv.cfg").exists()
                or Path(parent, name) == self._workspace.root
            ]

        return ignored

    def _try_git(self, folder: Path, *arguments: str | Path) -> str | None:
        try:
            return self._git(folder, *arguments)
        except SourceError:
            return None

    def _git(self, folder: Path, *arguments: str | Path) -> str:
        try:
            ran = subprocess.run(
                ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
                cwd=folder,
                env=for_tools(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=STEP_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SourceError(f"{self._source}: cannot run git ({error})") from None
        if ran.returncode:
            said = redact(os.fsdecode(ran.stderr)).strip().rpartition("\n")[2]
            raise SourceError(f"{self._source}: git {arguments[0]} failed: {shorten(said, 300)}")
        return os.fsdecode(ran.stdout).removesuffix("\n")
