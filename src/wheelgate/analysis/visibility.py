"""Which of a wheel's modules and names its users may rely on."""

import re

from wheelgate.analysis.contents import Contents
from wheelgate.globs import matches
from wheelgate.memo import once
from wheelgate.wheel.modules import parents_of

_TEST_FOLDER = r"(?:\w+_|unit|e2e)?tests?(?:_\w+|suite)?"
_VENDOR_FOLDERS = frozenset(
    {"vendor", "vendors", "vendored", "_vendor", "_vendored", "extern", "externals", "bundled"}
    | {"third_party", "thirdparty", "3rdparty"}
)
_SIDE_FOLDERS = frozenset({"docs", "examples", "benchmarks"})


def _is_test_file(filename: str) -> bool:
    stem, _, suffix = filename.partition(".")
    return suffix in ("py", "pyi") and (
        stem.startswith("test_") or stem.endswith("_test") or stem == "conftest"
    )


@once
def _test_folders(contents: Contents) -> frozenset[str]:
    """`tests` always holds tests. Others, such as Django's `test`, may be API unless tests lie in them."""
    found, with_tests, with_code = set(), set(), {""}
    for path in contents.paths:
        folder, _, filename = path.rpartition("/")
        if (start := f"/{folder}/".find("/tests/")) >= 0:
            found.add(path[: start + len("tests")])
        elif _is_test_file(filename):
            with_tests.add(folder)
        elif filename.endswith((".py", ".so", ".pyd")) and (filename != "__init__.py" or contents.size(path)):
            while folder not in with_code:
                with_code.add(folder)
                folder = folder.rpartition("/")[0]
    for folder in with_tests:
        parts = folder.split("/")
        # A project's own name, as in `test_plus`, says nothing.
        named = [
            depth
            for depth, part in enumerate(parts, 1)
            if re.fullmatch(_TEST_FOLDER, part) and (depth > 1 or part == "test" or part.endswith("tests"))
        ]
        if named:
            found.add("/".join(parts[: named[-1]]))
        elif parts[-1] == "testing" or folder not in with_code:
            found.add(folder)
    return frozenset(found)


def is_test_code(contents: Contents, path: str) -> bool:
    """A test file, or any file or folder inside a folder that holds tests."""
    if _is_test_file(path.rpartition("/")[2]):
        return True
    folders = _test_folders(contents)
    while path and folders:
        if path in folders:
            return True
        path = path.rpartition("/")[0]
    return False


def is_vendored(path: str) -> bool:
    return not _VENDOR_FOLDERS.isdisjoint(path.split("/")[1:])


def is_side_material(path: str) -> bool:
    return path.partition("/")[0] in _SIDE_FOLDERS


def is_special(part: str) -> bool:
    return part.startswith("__") and part.endswith("__")


def is_private(part: str) -> bool:
    return part.startswith("_") and not is_special(part)


def policy_on(contents: Contents, name: str) -> bool | None:
    """Whether the policy makes the dotted `name` public or private. None if it does not say."""
    settings = contents.settings.public
    if not (settings.include or settings.exclude):
        return None
    # The nearest name that it mentions decides, so `include` can carve into an `exclude`.
    for ancestor in reversed([*parents_of(name), name]):
        below = name[len(ancestor) :].split(".")
        naming = [each for each in settings.include if matches(ancestor, each)]
        excluding = [each for each in settings.exclude if matches(ancestor, each)]
        # A wildcard does not reach private names, and of two patterns the one that spells more out wins.
        naming = [each for each in naming if not any(map(is_private, below + _wild_parts(ancestor, each)))]
        if naming or excluding:
            return _precision(naming) >= _precision(excluding)
    return None


def _wild_parts(name: str, pattern: str) -> list[str]:
    """The parts of `name` that a final `.*` stands for."""
    return name.split(".")[pattern.count(".") :] if pattern.endswith(".*") else []


def _precision(patterns: list[str]) -> int:
    return max((len(each.replace("*", "")) for each in patterns), default=-1)


def is_public(contents: Contents, name: str, path: str) -> bool:
    """Whether the dotted `name`, offered by the file or folder at `path`, is API."""
    if (ruling := policy_on(contents, name)) is not None:
        return ruling
    hidden = any(map(is_private, name.split(".")))
    return not (hidden or is_test_code(contents, path) or is_vendored(path) or is_side_material(path))
