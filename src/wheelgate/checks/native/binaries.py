"""What a wheel's binaries say of themselves, whatever their format."""

import re
from posixpath import basename
from typing import Literal, NamedTuple, cast

from wheelgate.memo import once
from wheelgate.roles.file_kinds import is_shared_library
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.tags import Machine, machines_of, tags_of

Format = Literal["ELF", "Mach-O", "PE"]

FORMATS: dict[str, Format] = {
    "linux": "ELF",
    "manylinux": "ELF",
    "musllinux": "ELF",
    "macosx": "Mach-O",
    "win": "PE",
}
# The processors that we know, by their names in tags.
_ARCHITECTURES = {
    "x86_64": "x86_64",
    "amd64": "x86_64",
    "i686": "x86",
    "i386": "x86",
    "aarch64": "arm64",
    "arm64": "arm64",
    "armv6l": "arm",
    "armv7l": "arm",
    "ppc64le": "ppc64le",
    "ppc64": "ppc64",
    "s390x": "s390x",
    "riscv64": "riscv64",
    "loongarch64": "loongarch64",
}
# auditwheel and delvewheel put a digest into the name of what they bundle.
DIGEST = r"-[0-9a-f]{8,}(?=[-.])"


class Image(NamedTuple):
    """The code for one processor. `architecture` is empty if Python does not run on it, as for a GPU or .NET."""

    format: Format
    architecture: str
    # The libraries that must load with it, and the folders that it names for them.
    needs: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()
    # Whether its libraries look there too, as with RPATH and unlike RUNPATH.
    shares_search_path: bool = True
    own_name: str = ""
    # The version of glibc or macOS that it needs.
    oldest: tuple[int, ...] = ()


class Binary(NamedTuple):
    """`may_be_module` is false if Python would certainly find no function to initialise it with."""

    images: tuple[Image, ...]
    may_be_module: bool = False

    def image_for(self, machine: Machine) -> Image | None:
        wanted = FORMATS[machine.system], machine.architecture
        return next((each for each in self.images if (each.format, each.architecture) == wanted), None)


@once
def binary_paths(contents: Contents) -> list[str]:
    return [path for path in contents.paths if is_shared_library(path)]


@once
def target_machines(contents: Contents) -> list[Machine]:
    """Each system and processor that the tags name and we know, with the oldest version that they allow."""
    oldest: dict[tuple[str, str], Machine] = {}
    for machine in sorted(each for tag in tags_of(contents.wheel.filename) for each in machines_of(tag)):
        system, name = ("win", "i386") if machine.system == "win32" else machine[:2]
        if system in FORMATS and (architecture := _ARCHITECTURES.get(name)):
            oldest.setdefault((system, architecture), Machine(system, architecture, machine.oldest))
    return list(oldest.values())


def binary_of(contents: Contents, path: str) -> Binary | None:
    """None if it is unreadable, which `unreadable` then notes for a file that is new in the candidate."""
    has_module_name = module_name(path) is not None
    facts, key = contents.cache.facts, (contents.digest(path), Binary, has_module_name)
    if key not in facts:
        from wheelgate.checks.native.formats import read_binary

        try:
            facts[key] = read_binary(contents.chunks(path), has_module_name)
        except UnreadableError as error:
            facts[key] = UnreadableError(error.reason)
    if not isinstance(fact := facts[key], UnreadableError):
        return cast("Binary", fact)
    if contents.baseline and path not in contents.baseline.shared and target_machines(contents):
        contents.unreadable.setdefault(path, fact)
    return None


def stem_of(path: str) -> str:
    """`libfoo` for `libfoo-1a2b3c4d.so.5` and `libfoo.5.dylib`: the name that lasts from release to release."""
    return re.sub(r"-[\d_]+$", "", re.sub(DIGEST, "", basename(path).lower()).partition(".")[0])


@once
def paths_by_stem(contents: Contents) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in contents.paths:
        if is_shared_library(path) or f"/{basename(path)}.framework/" in path:
            found.setdefault(stem_of(path), []).append(path)
    return found
