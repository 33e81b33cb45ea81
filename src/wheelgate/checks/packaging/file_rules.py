"""Rules about the files that a wheel gains and loses."""

import re
from collections import Counter
from collections.abc import Iterator

from wheelgate.checks.packaging.causes import copies_of, in_renamed_folders, removal_causes
from wheelgate.checks.packaging.lost_data import harm_of_losing
from wheelgate.plaintext import byte_size
from wheelgate.python.index.index import index_of
from wheelgate.roles import file_kinds
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import SCRIPTS
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.tags import machines_of, tags_of

_EXTENSION_SOURCES = (".c", ".cc", ".cpp", ".pyx")
# Code and documentation quote keys as examples far more often than they leak them.
_NOT_SEARCHED = (".py", ".pyi", ".js", ".mjs", ".ts", ".map", ".html", ".md", ".rst", "/METADATA")
_LARGEST_KEY_FILE = 100_000
_FOLDERS_SHOWN = 3


@rule(
    "file-removed",
    "warning",
    subject="path",
    effect="Code or tools that read it at that path fail.",
    fix="If it was not meant to go, check the build's list of package data.",
)
def file_removed(comparison: Comparison) -> Iterator[Violation]:
    """A data file, stub, `py.typed` or shared library is gone.

    So is an extension module that only Python source replaces, or a private one that nothing does. The finding
    says if the whole build fell back from compiled to pure. These are routine and never count:

    - bundler output with a hash in its path, and a file whose name only changed by a version number;
    - mypyc's helpers, the libraries that auditwheel, delocate and delvewheel bundle, a changed extension
      suffix, and the C or Cython source of an extension;
    - anything in `.dist-info`, licences and READMEs, test data, top-level docs and examples, and clutter
      such as `.pyc` and `.gitignore`;
    - binaries, when the baseline is for another platform;
    - what another rule reports: migrations, scripts, and the files of a removed public module or package.

    It is an error if a string in the candidate's code still names the file, and no other file of the wheel. A
    name with no folder counts only in code that lies beside the file or names its folder. It is also an error if
    a package loses all its data, unless its code stops naming that data. Outside folders such as `templates` and
    `static`, that leaves out one file that nothing named, and data that left with a module. Neither error is
    given if a new requirement that is named after the project may ship the file.
    """
    yield from _lost_extensions(comparison)
    lost = [path for path in comparison.removed if not _is_routine(comparison, path)]
    if not lost:
        return
    bundled = file_kinds.hash_named(lost, comparison.added)
    lost = [path for path in lost if path not in bundled]
    renumbered = set(map(file_kinds.without_versions, comparison.added if lost else ()))
    lost = [path for path in lost if file_kinds.without_versions(path) not in renumbered]
    lost = [path for path in lost if path not in migration_paths(comparison.old)]
    copies = copies_of(comparison, lost)
    homes = copies | in_renamed_folders(comparison, lost)
    fates = {path: homes.get(path) for path in lost}
    causes = removal_causes(comparison, fates)
    for path, home in fates.items():
        message = f"The {_noun(path)} `{path}` {f'moved to `{home}`' if home else 'is gone'}."
        effect = "Type checkers lose the types that it gave." if path.endswith((".pyi", "py.typed")) else ""
        kind = harm_of_losing(comparison, path, has_moved=path in copies)
        yield Violation(path, message, path=path, kind=kind, effect=effect, cause=causes.get(path, ""))


def _lost_extensions(comparison: Comparison) -> Iterator[Violation]:
    old, new = comparison.old, comparison.new
    names = {
        path: module_name(path) or "" for path in comparison.removed if file_kinds.is_shared_library(path)
    }
    if not names or not _share_a_platform(comparison):
        return
    is_pure = not any(map(file_kinds.is_shared_library, new.paths))
    # A pure wheel that ships beside compiled ones is a choice.
    if is_pure and _is_one_of_several(comparison):
        is_pure, names = False, {path: name for path, name in names.items() if not _has_source(new, name)}
    lost = {
        path: name
        for path, name in names.items()
        if name
        and not (name in new.modules and new.modules[name].compiled)
        and not is_test_code(old, path)
        and (is_pure or _has_source(new, name))
    }
    fallback = (
        "The build fell back from compiled to pure Python" if is_pure else "The build lost extension modules"
    )
    for path, name in lost.items():
        fate = "is gone, and its Python source runs instead" if _has_source(new, name) else "is gone"
        yield Violation(
            path,
            f"{fallback}: the extension module `{path}` {fate}."
            if is_pure
            else f"The extension module `{path}` {fate}.",
            path=path,
            effect="Code that uses it runs slower, or fails on import.",
            fix="Look in the build's log for a compiler error that was passed over.",
            cause=f"{fallback}." if len(lost) > 1 else "",
        )


def _has_source(contents: Contents, name: str) -> bool:
    return name in contents.modules and contents.modules[name].source is not None


def _is_one_of_several(comparison: Comparison) -> bool:
    platforms = {tag.platform for filename in comparison.new_release for tag in tags_of(filename)}
    return len(platforms) > 1 and comparison.new.wheel.filename.endswith("-any.whl")


def _noun(path: str) -> str:
    if file_kinds.is_shared_library(path):
        return "extension module" if module_name(path) else "shared library"
    return "stub" if path.endswith(".pyi") else "typing marker" if path.endswith("py.typed") else "data file"


def _is_routine(comparison: Comparison, path: str) -> bool:
    old, new = comparison.old, comparison.new
    if path.startswith(SCRIPTS) or file_kinds.is_clutter(path) or file_kinds.is_build_helper(path):
        return True
    if file_kinds.is_note(path) or file_kinds.secret_by_name(path):
        return True
    if is_vendored(old, path) and path.endswith((".pyi", "/py.typed")):
        return True
    if is_test_code(old, path) or is_side_material(old, path) or _left_with_its_package(comparison, path):
        return True
    if file_kinds.is_shared_library(path) and not _share_a_platform(comparison):
        return True
    if (name := module_name(path)) is None:
        built = old.modules.get(path.rpartition(".")[0].replace("/", "."))
        return path.endswith(_EXTENSION_SOURCES) and bool(built and built.compiled)
    before, now = old.modules[name], new.modules.get(name)
    if path.endswith(".pyi") and now and now.is_package and not before.is_package:
        return True  # It was split up, and its stub with it.
    if path.endswith(".pyi"):
        return bool(now.stub) if now else before.has_code or is_public(old, name, path)
    return path.endswith(".py") or (now.has_code if now else is_public(old, name, path))


def _left_with_its_package(comparison: Comparison, path: str) -> bool:
    """Whether `module-removed` speaks for the file, or it belonged to private code that is gone as well."""
    old, new = comparison.old, comparison.new
    folders = path.split("/")[:-1]
    for depth in range(1, len(folders) + 1):
        name = ".".join(folders[:depth])
        if name in old.modules and name not in new.modules:
            folder = "/".join(folders[:depth])
            if is_public(old, name, folder) or is_vendored(old, folder):
                return True
            return all(is_test_code(new, user) for user in index_of(new).files.mentioning(folders[depth - 1]))
    return False


def _share_a_platform(comparison: Comparison) -> bool:
    before, after = (
        [machine for tag in tags_of(side.wheel.filename) for machine in machines_of(tag)]
        for side in (comparison.old, comparison.new)
    )
    return not (before and after) or any(one.meets(other) for one in before for other in after)


@rule(
    "top-level-added",
    "warning",
    subject="name",
    effect="It installs into everyone's site-packages, where it can shadow or overwrite another project's.",
    fix="If it is not meant to ship, exclude it from package discovery.",
)
def top_level_added(comparison: Comparison) -> Iterator[Violation]:
    """A new top-level package or module ships.

    The usual cause is a stray `tests`, `docs` or `build` folder. A module that became a package is not new,
    and neither are mypyc's helpers, bundled libraries or a folder that holds no module.
    """
    for name in sorted({name.partition(".")[0] for name in map(module_name, comparison.added) if name}):
        module = comparison.new.modules.get(name)
        if module and name not in comparison.old.modules and not file_kinds.is_build_helper(module.path):
            kind = "package" if module.is_package else "module"
            yield Violation(name, f"The wheel now installs a top-level {kind} `{name}`.", path=module.path)


@rule(
    "sensitive-file-added",
    "warning",
    subject="path",
    effect="Anyone who downloads the wheel can read it.",
    fix="Exclude it from the build, and replace any secret that has been published.",
)
def sensitive_file_added(comparison: Comparison) -> Iterator[Violation]:
    """A `.pth`, `.env`, private key or the like newly ships.

    - Files that Python runs at every start: a top-level `.pth`, `sitecustomize` and `usercustomize`.
      A `.pth` inside a package is never run, and usually holds model weights.
    - Files named like secrets: `.env` (but not `.env.example`), `.pypirc`, `.netrc`, `id_rsa`, key stores,
      cloud credentials, Terraform state and `.git/config`.
    - Any data file of up to 100 kB that newly holds a private key. Certificates and public keys are fine.

    The file's content never appears in a report. This is no secret scanner: code is not searched.
    """
    old, new = comparison.old, comparison.new
    hooks = {file_kinds.without_versions(path) for path in comparison.removed if path.endswith(".pth")}
    for path in sorted(comparison.arrived):
        if file_kinds.runs_at_start(path):
            if path not in old and file_kinds.without_versions(path) not in hooks:
                yield Violation(
                    path,
                    f"`{path}` is new, and Python processes it at every start.",
                    new.digest(path).hex(),
                    path,
                    effect="It can run code in every Python process, even if nothing imports the package.",
                    fix="Make sure that it is yours and is meant to ship.",
                )
        elif path not in old and (kind := file_kinds.secret_by_name(path)):
            yield Violation(path, f"`{path}` is new, and looks like {kind}.", path=path)
        elif _holds_key(new, path) and not (path in old and _holds_key(old, path)):
            yield Violation(path, f"`{path}` newly ships a private key.", path=path)


def _holds_key(contents: Contents, path: str) -> bool:
    if path.endswith(_NOT_SEARCHED) or contents.size(path) > _LARGEST_KEY_FILE:
        return False
    content = contents.read(path)
    if path.endswith(".key") and content.strip() and not re.search(rb"(?i)PUBLIC|CERTIFICATE|^ssh-", content):
        return True
    return b"\0" not in content and file_kinds.holds_private_key(content)


@rule(
    "size-grew",
    "warning",
    subject="project name",
    effect="Every install downloads more, and indexes limit the size of files and projects.",
    fix="Check that what was added is meant to ship.",
)
def size_grew(comparison: Comparison) -> Iterator[Violation]:
    """The wheel grew by over 25% and over 1 MB.

    The sizes are those of the wheel files, as downloaded. `size: {percent: 25, megabytes: 1}` sets the two
    limits, and both must be passed. The finding lists the places that grew most.
    """
    limits = comparison.settings.size
    before, after = comparison.old.wheel.size, comparison.new.wheel.size
    if after - before <= max(before * limits.percent / 100, limits.megabytes * 10**6):
        return
    growth = _sizes_by_place(comparison.new) - _sizes_by_place(comparison.old)
    yield Violation(
        comparison.new.metadata.project,
        f"The wheel grew from {byte_size(before)} to {byte_size(after)} (+{(after - before) / before:.0%}).",
        details=tuple(
            f"`{place}`: +{byte_size(size)}"
            for place, size in growth.most_common(_FOLDERS_SHOWN)
            if size * 20 > after - before
        ),
    )


def _sizes_by_place(contents: Contents) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for path, member in contents.wheel.members.items():
        sizes["/".join(path.split("/")[:2])] += member.compress_size
    return sizes
