"""Parses a SOURCE argument: files, a URL, a GitHub release or artifact, or a requirement."""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from wheelgate.errors import SourceError
from wheelgate.redaction import redact

_PATH_LIKE = re.compile(r"[/\\]|^[.~*]|\.(whl|zip|tar|tar\.\w+|tgz|egg)$", re.IGNORECASE)
_STABLE = "stable:"


class Files(NamedTuple):
    paths: tuple[Path, ...]
    is_collection: bool = True


class Url(NamedTuple):
    address: str
    is_collection: bool = False


class OnGitHub(NamedTuple):
    text: str
    is_collection: bool = True


class Built(NamedTuple):
    """`build:PATH` or `git:REF`."""

    text: str
    is_collection: bool = False


class OnIndex(NamedTuple):
    project: str
    specifier: SpecifierSet = SpecifierSet()
    stable_only: bool = False
    is_collection: bool = False

    @property
    def is_exact(self) -> bool:
        return any(each.operator in ("==", "===") and "*" not in each.version for each in self.specifier)

    def __str__(self) -> str:
        return f"{_STABLE * self.stable_only}{self.project}{self.specifier}"


# `is_collection`: the source may hold unrelated projects, so a wheel in it must match the candidate.
WheelSource = Files | Url | OnGitHub | Built | OnIndex


def parse_source(text: str) -> WheelSource:
    """An existing path wins, and what looks like a path is never taken for a project."""
    if not text.strip():
        raise SourceError("a source is empty; name a wheel, a folder, a URL or a requirement")
    if os.path.exists(path := os.path.expanduser(text)) and not _is_source_tree(path):
        return _files(path)
    text = text.strip()
    if text.startswith(("github-release:", "github-artifact:")):
        return OnGitHub(text)
    if text.startswith(("build:", "git:")) and not text.startswith("git://"):
        return Built(text)
    if url := re.fullmatch(
        r"(?:[\w.,\[\]-]+\s*@\s*)?(([a-z][a-z0-9+]+)://.*)", text, re.IGNORECASE | re.DOTALL
    ):
        return _from_url(url[1], url[2].lower())
    if not _PATH_LIKE.search(text):
        with suppress(InvalidRequirement):
            wanted = Requirement(text.removeprefix(_STABLE))
            return OnIndex(canonicalize_name(wanted.name), wanted.specifier, text.startswith(_STABLE))
    if re.match(r"[\w.-]{2,} ?[=<>:]", text):
        raise SourceError(
            f"{redact(text)} is no file and no other source; write a requirement as pkg==1.2 or pkg~=1.4.0, "
            "and a release as github-release:OWNER/REPO@TAG"
        )
    return _files(path)


def _is_source_tree(name: str) -> bool:
    """In a checkout, `pkg` is often the package's own folder, which nobody means as a folder of wheels."""
    folder = Path(name)
    return not _PATH_LIKE.search(name) and (folder / "__init__.py").exists() and not _wheels_in(folder)


def _from_url(url: str, scheme: str) -> Files | Url:
    if scheme in ("http", "https"):
        return Url(url)
    if scheme != "file":
        raise SourceError(f"{scheme}:// addresses are not supported; download the wheel first")
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    return _files(url2pathname(urlsplit(url).path))


def _files(path: str) -> Files:
    if os.path.isdir(path):
        return Files(tuple(_wheels_of_folder(path)))
    if os.path.exists(path):
        return Files((Path(path),), is_collection=False)
    return Files(tuple(_wheels_matching(path)))


def _wheels_of_folder(path: str) -> list[Path]:
    if wheels := _wheels_in(Path(path)):
        return wheels
    if next(Path(path).glob("*/*.whl"), None):
        hint = f"for those in its subfolders, write '{Path(path, '**', '*.whl')}'"
    elif next(Path(path).glob("*.tar.gz"), None):
        hint = "it has an sdist, so build a wheel too, with `python -m build --wheel`"
    elif next(Path(path).glob("*.zip"), None):
        hint = "if its zip is a workflow artifact, unzip that first"
    elif re.fullmatch(r"\w[\w.-]*", path):
        hint = f"build one, or write '{path}>=0' if you mean a project on the index"
    else:
        hint = "build one first"
    raise SourceError(f"the folder {path} holds no wheel; {hint}")


def _wheels_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _is_wheel(path))


def _is_wheel(path: Path) -> bool:
    # macOS leaves a `._NAME.whl` beside each file that it copies.
    return path.suffix.lower() == ".whl" and not path.name.startswith("._") and not path.is_dir()


def _wheels_matching(pattern: str) -> list[Path]:
    if not re.search(r"[*?]", pattern):
        raise SourceError(f"{redact(pattern)}: no such file or folder")
    matches = [Path(each) for each in glob.glob(pattern.replace("[", "[[]"), recursive=True)]
    inside = [wheel for match in matches if match.is_dir() for wheel in _wheels_in(match)]
    if wheels := sorted({*filter(_is_wheel, matches), *inside}):
        return wheels
    raise SourceError(f"no wheel matches {redact(pattern)}")
