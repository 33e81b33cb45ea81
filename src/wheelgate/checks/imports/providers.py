"""Which requirements provide an import name, and on which interpreters."""

import re
from functools import cached_property, lru_cache
from itertools import groupby

from packaging.utils import canonicalize_name

from wheelgate.checks.imports.distributions import known_names, well_known_imports, with_companions
from wheelgate.memo import once, once_each
from wheelgate.python.index.index import index_of
from wheelgate.python.versions.environments import ENVIRONMENTS, EVERYWHERE, Environments, environments_where
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import dotted
from wheelgate.wheel.requirements import Need, needs_of

_MOST_WORDS = 8
_MACHINES = ("x86_64", "AMD64", "arm64", "aarch64")
_ENVIRONMENT = {
    "implementation_name": "cpython",
    "platform_python_implementation": "CPython",
    "platform_release": "0",
    "platform_version": "0",
}


def _key(name: str) -> str:
    """An import name or a project's, without what differs between spellings of the same words."""
    return re.sub(r"[-_.]", "", name.lower())


def guessed_names(project: str) -> set[str]:
    """Keys for what a project may provide: its name, or a run of its words, with or without a `py`."""
    if listed := known_names().get(project):
        return set(map(_key, listed))
    if project.startswith("types-") or project.endswith("-stubs"):
        return set()
    words = project.split("-")[:_MOST_WORDS]
    runs = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    bare = {re.sub(r"^py(?:thon)?\d?|(?:py(?:thon)?)?\d*$", "", run) for run in runs}
    return (runs | bare | {f"py{run}" for run in runs}) - {""}


def _keys_of(module: str) -> list[str]:
    """A provider of any of these provides the module."""
    parts = module.split(".")[:_MOST_WORDS]
    keys = [_key("".join(parts[: n + 1])) for n in range(len(parts))]
    return [*keys, "win32*"] if module.startswith("win32") else keys


class Providers:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._policy = {
            canonicalize_name(key): names for key, names in contents.settings.imports.names.items()
        }

    @cached_property
    def _needs(self) -> dict[str, list[Need]]:
        by_key: dict[str, list[Need]] = {}
        for project, needs in needs_of(self._contents).items():
            if project != self._contents.metadata.project:
                for extras, alike in groupby(needs, _extras_asked):
                    lines = list(alike)
                    for key in self._keys_from(project, *extras):
                        by_key.setdefault(key, []).extend(lines)
        return by_key

    def _keys_from(self, *projects: str) -> set[str]:
        """What the policy says of a project replaces the guesses."""
        keys: set[str] = set()
        for each in set().union(*map(with_companions, projects)):
            stated = self._policy.get(canonicalize_name(each))
            keys |= guessed_names(each) if stated is None else set(map(_key, stated))
        return keys

    @once_each
    def of(self, module: str) -> list[Need]:
        return [need for key in _keys_of(module) for need in self._needs.get(key, ())]

    def extending(self, module: str) -> list[Need]:
        """The requirements named after this very module, as `pkg-plugins-x` is after `pkg.plugins`."""
        return self._needs.get(_key(module), [])

    def may_provide(self, project: str, module: str) -> bool:
        """Whether a requirement that nothing is seen to import may be there for this obscure name."""
        if project in known_names() or project in self._policy or _is_well_known(module):
            return False
        names = {project.replace("-", "_"), project.replace("-", "."), project.replace("-", "")}
        is_obscure = not any(map(_is_well_known, names)) and bool(guessed_names(project))
        return is_obscure and not any(index_of(self._contents).graph.importers(name) for name in names)


def _extras_asked(need: Need) -> list[str]:
    """An extra is usually named after what it brings, as in `celery[redis]`."""
    found = re.match(r"[^;\[]*\[([^\]]+)", need.line)
    return [canonicalize_name(extra.strip()) for extra in found[1].split(",")] if found else []


def _is_well_known(module: str) -> bool:
    return module.lower() in well_known_imports()


@lru_cache(maxsize=1024)
def installed_on(need: Need) -> Environments:
    """Where the line applies, given its own extra, on any common processor."""
    marker = need.line.partition(";")[2]
    if not re.search("python|platform|os.name|implementation", marker):
        return EVERYWHERE
    machines = _MACHINES if "machine" in marker else _MACHINES[:1]
    return environments_where(
        any(
            need.applies(
                _ENVIRONMENT
                | dict.fromkeys(("python_full_version", "implementation_version"), f"{dotted(python)}.99")
                | {"python_version": dotted(python), "platform_machine": machine, "os_name": system.os_name}
                | {"sys_platform": system.sys_platform, "platform_system": system.platform_system},
                extra,
            )
            for machine in machines
            for extra in need.extras or [""]
        )
        for python, system in ENVIRONMENTS
    )


@once
def providers_of(contents: Contents) -> Providers:
    return Providers(contents)
