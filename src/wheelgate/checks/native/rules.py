"""Rules about binaries that will not load."""

from collections import Counter
from collections.abc import Iterator

from wheelgate.checks.native.binaries import binary_paths, paths_by_stem, stem_of, target_machines
from wheelgate.checks.native.loader import loader_of
from wheelgate.checks.native.mismatches import (
    NOT_PURE,
    PROCESSOR,
    SUFFIX,
    VERSION,
    Mismatch,
    is_linked,
    mismatches_of,
)
from wheelgate.checks.native.missing import Missing, missing_libraries
from wheelgate.memo import once
from wheelgate.plaintext import some_of
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import LoadSite, Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import installable_pythons
from wheelgate.wheel.tags import tags_of

_FIXES = {
    SUFFIX: "Build it with the Python that the tag names, from a clean checkout, or correct the tag.",
    VERSION: "Build it for the older system (an older image, or `MACOSX_DEPLOYMENT_TARGET`), or raise the tag.",
    NOT_PURE: "Have the build tag the wheel for its platform, or leave the file out.",
}


@rule(
    "binary-mismatch",
    "error",
    subject="path",
    effect="The wheel installs on machines where this file does not load.",
    fix="Build it for the platform that the tag names, or correct the tag.",
)
def binary_mismatch(comparison: Comparison) -> Iterator[Violation]:
    """An extension module or shared library contradicts the wheel's tags.

    | what | for example |
    |---|---|
    | processor or format | an x86_64 library in an arm64 wheel; one half of `universal2` missing |
    | suffix | `.cpython-311-….so` under `cp312` or `abi3`; a `.pyd` that links `python312.dll` under `abi3` |
    | stable suffix | `.abi3-x86_64-linux-gnu.so` or `.abi3t.so` under `cp310-abi3`; `.abi3.so` under `cp315t` |
    | C library | glibc 2.34 needed under `manylinux_2_17`; musl under `manylinux` |
    | macOS | built for 14.0 under `macosx_11_0` |
    | purity | an extension module in a wheel for `any` platform |

    It is an error for an extension module, for a library that one links, and for a library that fitted the
    baseline's tags. It is a warning for another library, for vendored code, for a new extension whose
    Python source stands in, where the baseline already needed a newer system than it said,
    and between versions of macOS 10. A build for another platform that ships beside the right one, or under
    a name such as `x86/`, is no finding. Executables are not read.

    Only binaries that changed are read, unless the tags did. One that cannot be read is `not-analysed`.
    """
    old, new = comparison.old, comparison.new
    if not binary_paths(new):
        return
    is_retagged = _promise(old) != _promise(new)
    lost_sibling = {stem_of(path) for path in binary_paths(old) if path not in new}
    found = {}
    for path in binary_paths(new):
        if (
            is_retagged or path not in comparison.unchanged or stem_of(path) in lost_sibling
        ) and not new.is_ignored(path):
            fresh = (each for each in mismatches_of(new, path) if not _had(old, path, each))
            if (mismatch := next(fresh, None)) and not is_test_code(new, path):
                found[path] = mismatch
    tag = "-".join(new.wheel.filename.removesuffix(".whl").split("-")[-3:])
    alike = Counter(each.text for each in found.values())
    for path, mismatch in found.items():
        yield Violation(
            path,
            f"`{path}` {mismatch.text}, but the wheel is tagged `{tag}`.",
            mismatch.text,
            path,
            uncertain=not _is_certain(comparison, path, mismatch),
            sites=(LoadSite(path, says=path),),
            fix=_FIXES.get(mismatch.kind, ""),
            cause=f"Each of these files {mismatch.text}." if alike[mismatch.text] > 1 else "",
        )


def _promise(contents: Contents) -> object:
    return tags_of(contents.wheel.filename), installable_pythons(contents)


def _predecessors(old: Contents, path: str) -> list[str]:
    """The baseline's builds of the same module or library."""
    name = module_name(path)
    return [each for each in paths_by_stem(old).get(stem_of(path), []) if module_name(each) == name]


def _earlier(old: Contents, path: str, kind: str) -> list[Mismatch]:
    if kind == VERSION:
        return _newer_than_tagged(old)
    found = (each for before in _predecessors(old, path) for each in mismatches_of(old, before))
    return [each for each in found if each.kind == kind]


@once
def _newer_than_tagged(old: Contents) -> list[Mismatch]:
    """One binary that needs a newer system makes the whole baseline need it."""
    return list(
        {each for path in binary_paths(old) for each in mismatches_of(old, path) if each.kind == VERSION}
    )


def _had(old: Contents, path: str, mismatch: Mismatch) -> bool:
    return any(each.needed >= mismatch.needed for each in _earlier(old, path, mismatch.kind))


def _is_certain(comparison: Comparison, path: str, mismatch: Mismatch) -> bool:
    """Whether users are sure to load the file, and could before."""
    old, new, machine = comparison.old, comparison.new, mismatch.machine
    if mismatch.uncertain or is_vendored(new, path) or _earlier(old, path, mismatch.kind):
        return False
    fitted = any(
        loader_of(old, each).image(before)
        for each in target_machines(old)
        for before in _predecessors(old, path)
    )
    if machine is None:
        return fitted
    loader = loader_of(new, machine)
    if mismatch.kind == SUFFIX:
        return fitted or not new.modules[module_name(path) or ""].source
    if fitted or loader.is_module(path):
        return True
    if is_linked(new, path, machine):
        return any(link.found == path and loader.is_module(link.root) for link in loader.links)
    return mismatch.kind == PROCESSOR and not any(map(loader.image, binary_paths(new)))


@rule(
    "library-missing",
    "error",
    subject="library name",
    effect="Loading fails, except on a machine that happens to have the library.",
    fix="Bundle it, and let auditwheel, delocate or delvewheel set the search path as the build's last step.",
)
def library_missing(comparison: Comparison) -> Iterator[Violation]:
    """A binary needs a library that the baseline shipped or found, and that is now gone or off its search path.

    Libraries are followed as the loader would: by `RPATH`, `RUNPATH` and `$ORIGIN` on Linux, and by
    `@loader_path` and `@rpath` on macOS. On Windows they are looked for beside the extension, and anywhere in
    the wheel if its source may add folders, as delvewheel's patch does.

    It is a warning if a requirement may supply the library, or other code may have loaded it first. What
    every such system has is not missed, and neither is what auditwheel bundled when the candidate is a
    plain `linux_x86_64` build. Symbols are not checked.
    """
    new = comparison.new
    for machine in target_machines(new) if binary_paths(new) else ():
        for each in missing_libraries(comparison, machine):
            if users := [
                path for path in each.users if not new.is_ignored(path) and not is_test_code(new, path)
            ]:
                needers = f"{some_of([f'`{path}`' for path in users], 3)} need{'s' * (len(users) == 1)}"
                searched = some_of([f"`{folder}/`" for folder in each.folders]) or "no folder of the wheel"
                yield Violation(
                    each.name,
                    f"{needers} `{each.name}`, {_fate(each)}. {each.doubt}".strip(),
                    "off path" if each.present else "gone",
                    users[0],
                    details=(f"`{users[0]}` has the loader search {searched}.",),
                    uncertain=bool(each.doubt),
                    sites=(LoadSite(users[0], says=each.name),),
                )


def _fate(missing: Missing) -> str:
    if missing.present:
        return f"which ships as `{missing.present}`, off the search path"
    if missing.shipped:
        return f"which is not in the wheel; the baseline shipped `{missing.shipped}`"
    return "and the search path no longer reaches the requirement where the baseline looked for it"
