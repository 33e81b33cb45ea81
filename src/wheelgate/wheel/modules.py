"""The modules and packages that a wheel's paths add up to."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field

from wheelgate.memo import once
from wheelgate.wheel.archive import Wheel

_REMEMBERED = 1 << 16


class Module(Struct):
    """One importable name and the files behind it. A folder with no `__init__` has none of them."""

    name: str
    is_package: bool = False
    source: str | None = None
    stub: str | None = None
    compiled: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        """The file, or else the folder, to point a reader at."""
        return self.source or next(iter(self.compiled), None) or self.stub or self.name.replace(".", "/")

    @property
    def has_code(self) -> bool:
        """Whether it is more than a stub or a bare folder."""
        return bool(self.source or self.compiled)

    def absolute(self, imported: str) -> str:
        """The module that `from {imported} import …` means in this one."""
        if self.source:  # `x.py` counts as a package if a bare folder `x/` lies beside it.
            return absolute(imported, package_of(self.source))
        return absolute(imported, self.name if self.is_package else self.name.rpartition(".")[0])


def absolute(module: str, package: str) -> str:
    """A name that climbs out of the top-level package keeps its dots."""
    rest = module.lstrip(".")
    if rest == module:
        return module
    parts = package.split(".") if package else []
    kept = len(parts) + 1 - (len(module) - len(rest))
    return ".".join([*parts[:kept], *filter(None, [rest])]) if kept > 0 else module


@lru_cache(_REMEMBERED)
def module_name(path: str) -> str | None:
    """`x.py`, `x/__init__.py`, `x.pyi` and `x.*.so` are all `x`. None if the file is no module."""
    *folders, filename = path.split("/")
    stem, _, suffix = filename.partition(".")
    if suffix not in ("py", "pyi") and not _is_extension(stem, suffix):
        return None
    # Digits may lead: `import_module` loads Django's `0001_initial`, though a statement cannot.
    if not stem or not all(f"_{part}".isidentifier() for part in (*folders, stem)):
        return None
    if stem.endswith("__mypyc"):  # Code that mypyc's modules share, under a name that it makes up.
        return None
    return ".".join(folders if stem == "__init__" else [*folders, stem]) or None


@lru_cache(_REMEMBERED)
def parents_of(name: str) -> tuple[str, ...]:
    """`a` and `a.b` for `a.b.c`."""
    return tuple(lineage(name.rpartition(".")[0]))[::-1]


def lineage(name: str) -> Iterator[str]:
    """`a.b.c`, `a.b` and `a`."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def package_of(path: str) -> str:
    """What a file's relative imports start from."""
    return path.rpartition("/")[0].replace("/", ".")


def _is_extension(stem: str, suffix: str) -> bool:
    tag, _, kind = suffix.rpartition(".")
    if kind == "so" and not tag:
        return not stem.startswith("lib")  # A bare `libfoo.so` is a shared library.
    if kind == "so":
        return tag.startswith(("cpython-", "abi3", "pypy", "graalpy"))
    return kind == "pyd"


@once
def modules_of(wheel: Wheel) -> dict[str, Module]:
    """Every module and package by dotted name, in sorted order."""
    modules: dict[str, Module] = {}
    # `x/__init__.py` sorts after `x.py`, and so wins, as it does on import.
    for path in sorted(wheel.members):
        if (name := module_name(path)) is None:
            continue
        module = modules.setdefault(name, Module(name))
        module.is_package |= path.rpartition("/")[2].startswith("__init__.")
        if path.endswith(".py"):
            module.source = path
        elif path.endswith(".pyi"):
            module.stub = path
        else:
            module.compiled.append(path)
        while name := name.rpartition(".")[0]:
            modules.setdefault(name, Module(name)).is_package = True
    return dict(sorted(modules.items()))
