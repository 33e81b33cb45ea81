"""The libraries that a candidate's binaries need and can no longer find."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from wheelgate.checks.native.binaries import DIGEST, binary_paths, paths_by_stem, stem_of, target_machines
from wheelgate.checks.native.loader import Linkage, Loader, loader_of
from wheelgate.python.index.index import index_of
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.requirements import needs_of
from wheelgate.wheel.tags import Machine

# What every such machine has, so that bundling it is a choice. For Linux, by the manylinux and musllinux policies.
_GLIBC = r"ld-|ld64|lib(?:c|m|mvec|dl|rt|pthread|util|nsl|anl|resolv|gcc_s|stdc\+\+|atomic|z|expat)\.so"
_DESKTOP = r"lib(?:X11|Xext|Xrender|ICE|SM|GL|g(?:object|thread|lib)-2\.0)\.so"
_PROVIDED = {
    **dict.fromkeys(("linux", "manylinux"), f"{_GLIBC}|{_DESKTOP}"),
    "musllinux": r"ld-musl|libc\.|libz\.so",
    "macosx": r"/usr/lib/|/System/|@executable_path",
    "win": r"(?i)(?:python\d+t?|vcruntime140(?:_1)?|ucrtbase|api-ms-win-.*|msvcrt|dbghelp|d3dcompiler_47)\.dll",
}
_REDISTRIBUTABLE = r"(?i)(?:msvc[pr]|vcomp|concrt)\d+(?:_\w+)?\.dll"
_LOADS_BY_HAND = r"DLL\b|LoadLibrary|load_library|dlopen"
_LISTS_FOLDERS = frozenset({"glob", "iglob", "rglob", "listdir", "iterdir"})


class Missing(NamedTuple):
    """`shipped` is the baseline's file, `present` the candidate's, and `doubt` a sentence on how it may load."""

    name: str
    users: list[str]
    shipped: str | None
    present: str | None
    folders: list[str]
    doubt: str


def missing_libraries(comparison: Comparison, machine: Machine) -> Iterator[Missing]:
    old, new = comparison.old, loader_of(comparison.new, machine)
    if not _is_worth_following(comparison, new):
        return
    unmet: dict[str, list[Linkage]] = {}
    failed = [
        link for link in new.links if not link.found and not re.match(_PROVIDED[machine.system], link.name)
    ]
    # A library that is itself off the path is one fault, whatever it would have inherited.
    out_of_reach = {path for link in failed for path in new.namesakes(link.name) if not new.is_module(path)}
    for link in failed:
        if link.root not in out_of_reach:
            unmet.setdefault(basename(link.name), []).append(link)
    # The nearest baseline may be for another processor, and is judged on its own.
    alike = [each for each in target_machines(old) if each.system.endswith(machine.system[-3:])]
    if not alike:
        return
    before = loader_of(old, min(alike, key=lambda each: each[:2] != machine[:2]))
    for name, links in sorted(unmet.items()):
        shipped, present = _shipped(before, name), next(iter(new.namesakes(name)), None)
        is_new = (
            not _was_unmet(before, new, links) if shipped or present else _lost_its_way(before, new, links)
        )
        if not is_new:
            continue
        # A build that has not been through auditwheel leaves to the system what that would bundle.
        if machine.system == "linux" and not present and shipped and re.search(DIGEST, shipped):
            continue
        users = list(dict.fromkeys(link.path for link in links))
        doubt = _doubt(comparison, new, links, present) or ("" if shipped else "Something may load it first.")
        yield Missing(name, users, shipped, present, new.folders(users[0]), doubt)


def _is_worth_following(comparison: Comparison, loader: Loader) -> bool:
    """Unchanged binaries are read only if a library went, or a changed one does not find its own by itself."""
    if any(path not in comparison.new for paths in paths_by_stem(comparison.old).values() for path in paths):
        return True
    if (
        loader.machine.system == "win"
        and loader_of(comparison.old, loader.machine).adds_dll_folders > loader.adds_dll_folders
    ):
        return True
    sides = (comparison.old, comparison.new)
    for path in binary_paths(comparison.new):
        image = None if path in comparison.unchanged else loader.image(path)
        for name in image.needs if image else ():
            if loader.find(path, name, loader.folders(path)):
                if image and not image.shares_search_path:  # Its libraries may have relied on it.
                    return True
            elif not re.match(_PROVIDED[loader.machine.system], name) and (
                loader.machine.system != "win" or any(stem_of(name) in paths_by_stem(side) for side in sides)
            ):
                return True
    return False


def _shipped(before: Loader, name: str) -> str | None:
    """The baseline's file of that name, or the one that it linked under another version or digest."""
    if stem_of(name) not in paths_by_stem(before.contents):
        return None
    linked = [link.found for link in before.links if link.found and stem_of(link.name) == stem_of(name)]
    return next(iter(before.namesakes(name) + linked), None)


def _was_unmet(before: Loader, now: Loader, links: list[Linkage]) -> bool:
    """Whether the baseline did without it as well, in each binary that it already had."""
    stem, name = stem_of(links[0].name), basename(links[0].name)
    theirs = [link for link in before.links if stem_of(link.name) == stem]
    unmet = {stem_of(link.path) for link in theirs if not link.found}
    met = {stem_of(link.path) for link in theirs if link.found} - unmet
    is_gone = bool(before.namesakes(name)) and not now.namesakes(name)
    return bool(unmet) and not is_gone and not any(stem_of(link.path) in met for link in links)


def _lost_its_way(before: Loader, now: Loader, links: list[Linkage]) -> bool:
    """Whether the baseline looked for it in a requirement's folder, and the candidate looks in none."""
    if any(_suppliers_on_path(now, each) for link in links for each in (link.path, link.root)):
        return False
    return bool(needs_of(now.contents)) and any(
        links[0].name in before.needs(path) and _suppliers_on_path(before, path)
        for link in links
        for path in paths_by_stem(before.contents).get(stem_of(link.path), [])
    )


def _suppliers_on_path(loader: Loader, path: str) -> list[str]:
    """The requirements that are named after a folder on its search path. Any may install above site-packages."""
    own = loader.contents.metadata.project
    tops = {
        re.split(r"[-_./]", folder.lower().lstrip("_"))[0] for folder in loader.folders(path) if folder != "."
    }
    return [
        name
        for name in needs_of(loader.contents)
        if name != own and (tops - {own.partition("-")[0]}) & {*name.split("-")}
    ]


def _doubt(comparison: Comparison, loader: Loader, links: list[Linkage], present: str | None) -> str:
    name = basename(links[0].name)
    if not present and (supplier := _supplier(comparison, loader, links)):
        return f"The requirement `{supplier}` may supply it."
    if re.fullmatch(_REDISTRIBUTABLE, name):
        return "It loads only where the Visual C++ runtime is installed."
    if by_hand := _loading_by_hand(comparison, stem_of(name), present):
        return f"`{by_hand}` may load it first."
    roots = {link.root for link in links}
    finders = (link.root for link in loader.links if link.found and link.found == present)
    if other := next((root for root in finders if root not in roots), None):
        return f"It loads only if `{other}`, which finds it, is loaded first."
    if (
        present
        and not any(map(loader.is_module, roots))
        and any(loader.is_module(link.root) for link in loader.links)
    ):
        return "No extension module links this one, so whatever opens it may load that first."
    return ""


def _supplier(comparison: Comparison, loader: Loader, links: list[Linkage]) -> str | None:
    project = comparison.new.metadata.project
    word = re.sub(r"^lib|[\d_]+$", "", stem_of(links[0].name))
    paths = {each for link in links for each in (link.path, link.root)}
    on_path = {name for path in paths for name in _suppliers_on_path(loader, path)}
    looks_outside = any(folder.startswith("..") for path in paths for folder in loader.folders(path))
    for name in needs_of(comparison.new):
        words = set(name.split("-"))
        is_named = (len(word) > 2 and word.replace("_", "-") in name) or any(
            len(w) > 2 and w in word for w in words
        )
        is_new = name not in needs_of(comparison.old)
        is_kin = project.partition("-")[0] in name or bool(
            words & {"lib", "libs", "runtime", "rt", "binary", "bin"}
        )
        if name != project and (name in on_path or is_named or (is_new and (is_kin or looks_outside))):
            return name
    return None


def _loading_by_hand(comparison: Comparison, stem: str, present: str | None) -> str | None:
    """A source file that may open it by name, or all that its folder holds. Only new code can know a new place."""
    for path, summary in index_of(comparison.new).files.summaries.items():
        words = summary.uses.text if present or path not in comparison.unchanged else ""
        is_listed = present and not _LISTS_FOLDERS.isdisjoint(summary.uses.calls)
        if re.search(_LOADS_BY_HAND, words) and (is_listed or stem.removeprefix("lib") in words.lower()):
            return path
    return None
