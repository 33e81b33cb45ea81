"""Which of a wheel's modules and names its users may rely on."""

from wheelgate.analysis.contents import Contents
from wheelgate.globs import matches_any
from wheelgate.memo import once

_TEST_FOLDERS = frozenset({"test", "tests", "testing", "unittests", "unit_tests", "test_suite", "testsuite"})
_VENDOR_FOLDERS = frozenset({"vendor", "vendored", "_vendor", "_vendored", "third_party", "thirdparty"})
_SIDE_FOLDERS = frozenset({"docs", "examples", "benchmarks"})


def _is_test_file(filename: str) -> bool:
    stem, _, suffix = filename.partition(".")
    return suffix in ("py", "pyi") and (
        stem.startswith("test_") or stem.endswith("_test") or stem == "conftest"
    )


@once
def _test_folders(contents: Contents) -> frozenset[str]:
    """`tests` always holds tests. `test` and `testing` may be API, as in Django, unless tests lie in them."""
    found = set()
    for path in contents.paths:
        *folders, filename = path.split("/")
        for depth, folder in enumerate(folders):
            holds_test = depth == len(folders) - 1 and _is_test_file(filename)
            if folder == "tests" or (holds_test and folder in _TEST_FOLDERS):
                found.add("/".join(folders[: depth + 1]) + "/")
    return frozenset(found)


def is_test_code(contents: Contents, path: str) -> bool:
    """A test file, or any file or folder inside a folder that holds tests."""
    parts = path.split("/")
    folders = _test_folders(contents)
    return _is_test_file(parts[-1]) or any(
        "/".join(parts[: n + 1]) + "/" in folders for n in range(len(parts))
    )


def is_vendored(path: str) -> bool:
    return not _VENDOR_FOLDERS.isdisjoint(path.split("/")[1:])


def is_side_material(path: str) -> bool:
    return path.partition("/")[0] in _SIDE_FOLDERS


def is_private(part: str) -> bool:
    return part.startswith("_") and not (part.startswith("__") and part.endswith("__"))


def is_public(contents: Contents, name: str, path: str) -> bool:
    """Whether the dotted `name`, offered by the file or folder at `path`, is API."""
    settings = contents.settings.public
    parts = name.split(".")
    lineage = [".".join(parts[: n + 1]) for n in range(len(parts))]
    # The nearest name that the policy mentions decides, so `include` can carve into an `exclude`.
    for ancestor in reversed(lineage):
        included = matches_any(ancestor, settings.include)
        if included and (ancestor == name or not is_private(parts[-1])):
            return True
        if matches_any(ancestor, settings.exclude):
            return False
    hidden = any(map(is_private, parts))
    return not (hidden or is_test_code(contents, path) or is_vendored(path) or is_side_material(path))
