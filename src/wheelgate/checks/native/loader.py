"""Follows a wheel's binaries to their libraries, as the dynamic loader of one machine would."""

import re
from collections import deque
from functools import cached_property
from posixpath import basename, dirname, normpath
from typing import NamedTuple

from wheelgate.checks.native.binaries import FORMATS, Image, binary_of, binary_paths, paths_by_stem, stem_of
from wheelgate.memo import once_each
from wheelgate.wheel.archive import DATA
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.tags import Machine

_ORIGIN = r"\$ORIGIN\b|\$\{ORIGIN\}|@loader_path"
_ADDS_DLL_FOLDER = rb"(?i)add_?dll_?directory|SetDllDirectory|environ.{1,12}['\"]PATH|LoadLibrary|[cn]DLL\("


class Linkage(NamedTuple):
    """While `root` loads, `path` needs `name`. `found` is the wheel's file that answers to it, if any."""

    root: str
    path: str
    name: str
    found: str | None


class Loader:
    def __init__(self, contents: Contents, machine: Machine) -> None:
        self.contents, self.machine = contents, machine
        self._format = FORMATS[machine.system]

    def image(self, path: str) -> Image | None:
        binary = binary_of(self.contents, path)
        return binary.image_for(self.machine) if binary else None

    def is_module(self, path: str) -> bool:
        binary = binary_of(self.contents, path) if module_name(path) else None
        return bool(
            binary and (binary.may_be_module or basename(path).count(".") > 1 or path.endswith(".pyd"))
        )

    def folders(self, path: str) -> list[str]:
        """Where it has the loader look, from site-packages. Absolute folders are the build machine's."""
        image = self.image(path)
        entries = ("$ORIGIN",) if self._format == "PE" else image.search_path if image else ()
        return [_expanded(entry, path) for entry in entries if re.match(_ORIGIN, entry)]

    def find(self, path: str, name: str, folders: list[str]) -> str | None:
        if re.match(_ORIGIN, name):
            places = [_expanded(name, path)]
        elif self._format == "Mach-O" and not name.startswith("@rpath/"):
            return None
        else:
            places = [normpath(f"{folder}/{name.removeprefix('@rpath/')}") for folder in folders]
        namesakes = self.namesakes(name)
        by_place = {self._cased(each): each for each in namesakes}
        found = [by_place[place] for place in map(self._cased, places) if place in by_place]
        if namesakes and not found:
            # Where `.data` installs depends on the environment, and Python code can add any folder on Windows.
            anywhere = path.startswith(DATA) or (self._format == "PE" and self.adds_dll_folders)
            found = [each for each in namesakes if anywhere or each.startswith(DATA)]
        # The loader passes over a file for another processor.
        fitting = filter(self.image, found) if len(found) > 1 else ()
        return next(iter(fitting), next(iter(found), None))

    def namesakes(self, name: str) -> list[str]:
        """The wheel's files of that very name, wherever they are."""
        alike = paths_by_stem(self.contents).get(stem_of(name), [])
        return [path for path in alike if self._cased(basename(path)) == self._cased(basename(name))]

    @cached_property
    def links(self) -> list[Linkage]:
        """From each extension module, and then from each library that none of them brings in."""
        paths = [path for path in binary_paths(self.contents) if self.image(path)]
        links = [link for path in paths if self.is_module(path) for link in self._load(path)]
        needed = {stem_of(name) for path in paths for name in self.needs(path)}
        reached = {link.found for link in links}
        for path in sorted(paths, key=lambda each: stem_of(each) in needed):
            if path not in reached and not self.is_module(path):
                links += (loaded := self._load(path))
                reached |= {link.found for link in loaded}
        return links

    def _load(self, root: str) -> list[Linkage]:
        """Breadth first. A library that is loaded answers to its name, whoever asks."""
        links, seen = [], {root}
        loaded: dict[str, str] = {}
        queue: deque[tuple[str, list[str]]] = deque([(root, [])])
        while queue:
            path, inherited = queue.popleft()
            if (image := self.image(path)) is None:
                continue
            loaded.setdefault(image.own_name, path)
            own = self.folders(path)
            # musl passes RUNPATH on too.
            shares = image.shares_search_path or self.machine.system == "musllinux"
            folders = list(dict.fromkeys(own + inherited)) if shares else own
            for name in image.needs:
                found = loaded.get(name) or self.find(path, name, folders)
                links.append(Linkage(root, path, name, found))
                if found and loaded.setdefault(name, found) not in seen:
                    seen.add(found)
                    queue.append((found, folders if shares else inherited))
        return links

    def needs(self, path: str) -> tuple[str, ...]:
        return image.needs if (image := self.image(path)) else ()

    def _cased(self, text: str) -> str:
        return text if self._format == "ELF" else text.lower()

    @cached_property
    def adds_dll_folders(self) -> bool:
        """Unless no source could."""
        sources = [path for path in self.contents.paths if path.endswith((".py", ".pth"))]
        return bool(self.contents.containing(_ADDS_DLL_FOLDER, sources))


@once_each
def loader_of(contents: Contents, machine: Machine) -> Loader:
    return Loader(contents, machine)


def _expanded(entry: str, path: str) -> str:
    return normpath(re.sub(_ORIGIN, lambda _: dirname(path) or ".", entry))
