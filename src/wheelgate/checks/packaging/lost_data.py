"""Tells a data file that the candidate still needs from one that the project let go."""

import re
from pathlib import PurePosixPath

from wheelgate.memo import once, once_each
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Uses
from wheelgate.roles import file_kinds
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.tests import files_under, is_test_code
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Kind
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.requirements import needs_of

# Frameworks look in these by themselves.
_SEARCHED_FOLDERS = frozenset({"templates", "jinja2", "static", "locale", "locales", "translations"})
# For people, type checkers and compilers.
_NOT_DATA = (
    *(".md", ".rst", ".pyi", "py.typed", "requirements.txt", ".log", ".po", ".pot", ".proto"),
    *(".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".pxi", ".rs"),
)


def harm_of_losing(comparison: Comparison, path: str, *, has_moved: bool) -> Kind | None:
    if path.endswith((".pyi", "py.typed")) or module_name(path) or _may_ship_elsewhere(comparison, path):
        return None
    if _is_named(comparison.new, path):
        return "still-named"
    if has_moved:
        return None
    return "all-data" if path in _all_lost_data(comparison, _package_holding(comparison.new, path)) else None


def _may_ship_elsewhere(comparison: Comparison, path: str) -> bool:
    """In another wheel of the run, or in a new requirement that is named after the project."""
    others = (*(each.new for each in comparison.siblings), *comparison.unpaired)
    arrived = needs_of(comparison.new).keys() - needs_of(comparison.old).keys()
    prefix = f"{comparison.new.metadata.project}-"
    return any(path in wheel for wheel in others) or any(name.startswith(prefix) for name in arrived)


def _is_named(contents: Contents, path: str) -> bool:
    """Whether a string in the code is an end of the path, and of no file that the wheel has."""
    parts = path.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        users = _strings(contents).get(ending, ())
        if users and not any(f"/{each}".endswith(f"/{ending}") for each in contents.paths):
            # A bare name may be that of a user's file, so the code must lead to its folder too.
            return "/" in ending or any(_leads_to(contents, user, path) for user in users)
    return False


def _leads_to(contents: Contents, user: str, path: str) -> bool:
    folder = PurePosixPath(path).parent
    if folder == PurePosixPath(user).parent or folder.name in _SEARCHED_FOLDERS:
        return True
    return folder.name.lower() in re.split(r"[\W_]+", _code(contents)[user].text.lower())


@once
def _code(contents: Contents) -> dict[str, Uses]:
    summaries = index_of(contents).files.summaries
    return {path: each.uses for path, each in summaries.items() if not is_auxiliary_file(contents, path)}


@once
def _strings(contents: Contents) -> dict[str, list[str]]:
    """The files that hold each string. A path comes without a leading `package:`, `../` or `/`."""
    users: dict[str, list[str]] = {}
    for path, uses in _code(contents).items():
        for text in set(uses.strings.split("\0")):
            users.setdefault(re.sub(r"^(?:[\w.]+:)?(?:\.{0,2}/)*", "", text), []).append(path)
    return users


def _package_holding(contents: Contents, path: str) -> str:
    """The nearest folder above it that is still a package with code."""
    folders = map(str, PurePosixPath(path).parents)
    return next((folder for folder in folders if f"{folder}/__init__.py" in contents), "")


@once_each
def _all_lost_data(comparison: Comparison, package: str) -> set[str]:
    """The package's data, if none is left and the code shows no sign of doing without it."""
    old, new = comparison.old, comparison.new
    lost = _data_under(old, package)
    if not lost or _data_under(new, package):
        return set()
    inner = [PurePosixPath(path).relative_to(package) for path in lost]
    folders = {folder for path in inner for folder in path.parent.parts}
    is_searched = bool(folders & _SEARCHED_FOLDERS)
    left_beside = (path for path in comparison.removed if path.rpartition("/")[0] == package)
    if not is_searched and any(map(module_name, left_beside)):
        return set()  # It may have gone with the module that read it.
    pointers = folders | {path.name for path in inner} | {path.suffix for path in inner}
    before, after = (pointers & _words(side, package.partition("/")[0]) for side in (old, new))
    if before:
        return lost if before <= after else set()
    # With nothing that points to it, a lone file is most likely a stray.
    return lost if len(lost) > 1 or is_searched else set()


def _data_under(contents: Contents, package: str) -> set[str]:
    return {
        path
        for path in files_under(contents, package)
        if not (path.endswith((".py", *_NOT_DATA)) or module_name(path) or is_test_code(contents, path))
        and not (file_kinds.is_clutter(path) or file_kinds.is_note(path) or file_kinds.secret_by_name(path))
    }


@once_each
def _words(contents: Contents, top: str) -> set[str]:
    """The parts of the paths that the top-level package's strings may hold."""
    texts = (
        text for text, users in _strings(contents).items() if any(user.startswith(top) for user in users)
    )
    return {part.lstrip("*") for text in texts if " " not in text for part in text.split("/")} - {""}
