"""Where a binary contradicts the tags of its wheel."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.checks.native.binaries import (
    FORMATS,
    Binary,
    Image,
    binary_of,
    binary_paths,
    paths_by_stem,
    stem_of,
    target_machines,
)
from wheelgate.checks.native.loader import Loader, loader_of
from wheelgate.checks.native.suffixes import is_looked_for, python_of, suffix_of
from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import dotted, installable_pythons
from wheelgate.wheel.tags import Machine, Runtime, interpreters_of, tags_of

SUFFIX, PROCESSOR, LIBC, VERSION, NOT_PURE = "suffix", "processor", "libc", "version", "not pure"

_SYSTEMS = {"ELF": "Linux", "Mach-O": "macOS", "PE": "Windows"}
_LIBRARY_SUFFIXES = {"ELF": r"\.so[.\d]*$", "Mach-O": r"\.(?:so|dylib)[.\d]*$", "PE": r"\.(?:dll|pyd)$"}
# How a path says that its file is for that processor.
_HINTS = {
    "x86_64": r"x86[-_]64|amd64|x64|win64|intel",
    "x86": r"x86(?![-_]64)|i[36]86|ia32|(?<!\d)32(?!\d)",
    "arm64": r"arm_?64|aarch64|armv8",
    "arm": r"arm(?!_?64)|raspberry",
}
_FIRST_YEARLY_MACOS = (11, 0)


class Mismatch(NamedTuple):
    """`text` follows the file's name in a sentence. `machine` is None in a wheel for any platform."""

    kind: str
    text: str
    machine: Machine | None = None
    needed: tuple[int, ...] = ()
    uncertain: bool = False


def mismatches_of(contents: Contents, path: str) -> Iterator[Mismatch]:
    """The most basic first. A file that is for another platform, beside one for this, has none."""
    if _is_for_any_platform(contents):
        yield from _in_pure_wheel(contents, path)
    for machine in target_machines(contents):
        binary = binary_of(contents, path)
        if module_name(path) and (suffix_of(path) != ".so" or (binary and binary.may_be_module)):
            yield from _of_suffix(contents, path, binary, machine)
            if not any(is_looked_for(path, runtime, machine) for runtime in _runtimes(contents)):
                continue
        if binary and (image := binary.image_for(machine)):
            yield from _of_image(contents, path, image, machine)
        elif binary and any(each.architecture for each in binary.images):
            yield from _of_processor(contents, path, binary, machine)


def _is_for_any_platform(contents: Contents) -> bool:
    return any(tag.platform == "any" for tag in tags_of(contents.wheel.filename))


@once
def _runtimes(contents: Contents) -> list[Runtime]:
    found = {each for tag in tags_of(contents.wheel.filename) for each in interpreters_of(tag)}
    return sorted(each for each in found if each.python in installable_pythons(contents) or len(found) == 1)


def _in_pure_wheel(contents: Contents, path: str) -> Iterator[Mismatch]:
    module = contents.modules.get(module_name(path) or "")
    if module and module.compiled == [path] and not module.source:
        binary = binary_of(contents, path)
        if binary and binary.may_be_module:
            yield Mismatch(NOT_PURE, f"is an extension module for {_described(binary)} alone")


def _of_suffix(contents: Contents, path: str, binary: Binary | None, machine: Machine) -> Iterator[Mismatch]:
    module = contents.modules[module_name(path) or ""]
    runtimes = _runtimes(contents)
    # With a build for each of several Pythons, nobody claims the ones outside them.
    if len(built := {python for each in module.compiled if (python := python_of(each))}) > 1:
        runtimes = [each for each in runtimes if min(built) <= each.python <= max(built)] or runtimes
    unserved = [r for r in runtimes if not any(is_looked_for(each, r, machine) for each in module.compiled)]
    # ctypes loads a library under any name.
    is_library = (
        binary is not None
        and not binary.may_be_module
        and not index_of(contents).graph.importers(module.name)
    )
    if not unserved or (is_library and not any(each.build for each in runtimes)):
        return
    later = [each for each in unserved if each.python > max(built, default=(0, 0))]
    runtime = (later or unserved)[0]
    title = f"{'free-threaded ' * (runtime.build == 'free-threaded')}Python {dotted(runtime.python)}"
    text = f"has the suffix `{suffix_of(path)}`, which {title} on {_named(machine)} does not look for"
    yield Mismatch(SUFFIX, text, machine, uncertain=is_library)


def _of_processor(contents: Contents, path: str, binary: Binary, machine: Machine) -> Iterator[Mismatch]:
    loader, uncertain = loader_of(contents, machine), False
    if not loader.is_module(path) and not is_linked(contents, path, machine):
        if (
            not re.search(_LIBRARY_SUFFIXES[FORMATS[machine.system]], path)
            or any(map(loader.image, paths_by_stem(contents)[stem_of(path)]))
            or any(is_linked(contents, path, other) for other in target_machines(contents))
        ):
            return
        is_labelled = _is_labelled(path, binary, machine)
        if is_labelled and any(map(loader.image, binary_paths(contents))):
            return
        # Windows on Arm has DLLs that say x86_64 and hold Arm code.
        uncertain = is_labelled or machine[:2] == ("win", "arm64")
    text = f"is built for {_described(binary)}, and cannot load on {_named(machine)}"
    yield Mismatch(PROCESSOR, text, machine, uncertain=uncertain)


def _is_labelled(path: str, binary: Binary, machine: Machine) -> bool:
    """Whether its path says which other platform it is for."""
    hints = [
        _HINTS.get(each.architecture, each.architecture)
        for each in binary.images
        if each.architecture not in ("", machine.architecture)
    ]
    hints += [_SYSTEMS[each.format] for each in binary.images if each.format != FORMATS[machine.system]]
    return any(re.search(hint, path, re.IGNORECASE) for hint in hints)


def _of_image(contents: Contents, path: str, image: Image, machine: Machine) -> Iterator[Mismatch]:
    for name in image.needs:
        if machine.system == "manylinux" and name.startswith(("libc.musl", "ld-musl")):
            yield Mismatch(LIBC, f"needs musl (`{name}`)", machine)
        elif machine.system == "musllinux" and name == "libc.so.6":
            # musl answers to this name too, and the load fails only on a symbol that it lacks.
            yield Mismatch(LIBC, f"is built against glibc (`{name}`)", machine, uncertain=True)
        elif (found := re.fullmatch(r"python(\d)(\d+)t?\.dll", name.lower())) and not python_of(path):
            others = {each.python for each in _runtimes(contents)} - {(int(found[1]), int(found[2]))}
            loader = loader_of(contents, machine)
            if others and not loader.namesakes(name) and loader.is_module(path):
                is_named = f"{found[1]}{found[2]}" in re.sub(r"[._]", "", path)  # It is picked by version.
                yield Mismatch(
                    SUFFIX, f"links `{name}`, which only that Python has", machine, uncertain=is_named
                )
    if machine.system == "manylinux" and image.oldest > machine.oldest:
        yield Mismatch(VERSION, f"needs glibc {dotted(image.oldest)}", machine, image.oldest)
    elif machine.system == "macosx" and _as_tagged(image.oldest) > _as_tagged(machine.oldest):
        # Compilers raise a target of 10.x by themselves, and such a binary usually loads all the same.
        is_ancient = image.oldest < _FIRST_YEARLY_MACOS
        yield Mismatch(
            VERSION, f"is built for macOS {dotted(image.oldest)} and later", machine, image.oldest, is_ancient
        )


def is_linked(contents: Contents, path: str, machine: Machine) -> bool:
    return path in _linked(loader_of(contents, machine))


@once
def _linked(loader: Loader) -> set[str | None]:
    return {link.found for link in loader.links}


def _as_tagged(macos: tuple[int, ...]) -> tuple[int, ...]:
    """From 11, which also went by 10.16, tags have no minor version."""
    return (max(macos[0], 11), 0) if macos >= (10, 16) else macos


def _named(machine: Machine) -> str:
    system = "musl Linux" if machine.system == "musllinux" else _SYSTEMS[FORMATS[machine.system]]
    return f"{machine.architecture} {system}"


def _described(binary: Binary) -> str:
    architectures = " and ".join(each.architecture for each in binary.images if each.architecture)
    return f"{architectures} {_SYSTEMS[binary.images[0].format]}".strip()
