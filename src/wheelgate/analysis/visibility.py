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
    including = _specificity(name, settings.include, stops_at_private=True)
    excluding = _specificity(name, settings.exclude, stops_at_private=False)
    # The pattern that spells more out decides, so each list can carve into the other.
    return None if including == excluding == -1 else including > excluding


def _specificity(name: str, patterns: tuple[str, ...], stops_at_private: bool) -> int:
    """The length of the longest pattern that covers the name or one above it, or -1."""
    lengths = [-1]
    for ancestor in [*parents_of(name), name]:
        for pattern in (each for each in patterns if matches(ancestor, each)):
            stem = pattern.removesuffix(".*")
            implied = name.split(".")[(ancestor if stem == pattern else stem).count(".") + 1 :]
            if not (stops_at_private and any(map(is_private, implied))):
                lengths.append(len(pattern.replace("*", "")))
    return max(lengths)


def is_public(contents: Contents, name: str, path: str) -> bool:
    """Whether the dotted `name`, offered by the file or folder at `path`, is API."""
    if (ruling := policy_on(contents, name)) is not None:
        return ruling
    hidden = any(map(is_private, name.split(".")))
    return not (hidden or is_test_code(contents, path) or is_vendored(path) or is_side_material(path))
