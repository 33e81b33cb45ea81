"""Made-up pairs of wheels whose size can be turned up."""

import random
import zipfile

from tests.support.wheels import WheelSpec

_MODULE = """
import json
from pkg import m{previous}

LIMIT = {number}

class Thing{number}:
    def run(self, first, {parameter}=None):
        return json.dumps([first, m{previous}.LIMIT])

def {function}(value):
    return Thing{number}().run(value)
"""
_REVISION = """
import sqlalchemy as sa
from alembic import op

revision = "r{number}"
down_revision = {parent!r}

def upgrade():
    op.add_column("t{number}", sa.Column("c", sa.Integer()))

def downgrade():
    op.drop_column("t{number}", "c")
"""


def files(count):
    """A tenth of the data files change and a tenth go."""
    old = {f"pkg/data/{n // 50}/{n}.txt": f"{n}\n" * 200 for n in range(count)}
    new = {path: text + "more" * (n % 10 == 1) for n, (path, text) in enumerate(old.items()) if n % 10}
    return [WheelSpec({"pkg/__init__.py": "", **side}) for side in (old, new)]


def modules(count):
    """Half of the modules lose a function and rename a parameter, and a tenth go while still imported."""

    def module(number, is_changed):
        names = (
            {"parameter": "other", "function": "make"}
            if is_changed
            else {"parameter": "second", "function": "build"}
        )
        return _MODULE.format(number=number, previous=max(number - 1, 0), **names)

    old = {f"pkg/m{n}.py": module(n, False) for n in range(count)}
    new = {f"pkg/m{n}.py": module(n, n % 2) for n in range(count) if n % 10 != 5}
    return [WheelSpec({"pkg/__init__.py": "", **side}, requires_python=">=3.9") for side in (old, new)]


def signatures(count):
    """One module of 47 kB for each signature that changes."""
    filler = "".join(f"    total += helper(value, {n})\n" for n in range(150))

    def module(parameter):
        functions = (
            f"def f{n}(value{parameter * (n % 10 == 0)}):\n    total = 0\n{filler}" for n in range(count * 10)
        )
        return "def helper(*values): ...\n" + "".join(functions)

    return [WheelSpec({"pkg/__init__.py": module(parameter)}) for parameter in ("", ", extra")]


def star_imports(count):
    """A chain in which every module changes, and the last loses a name that all the others pass on."""

    def chain(version):
        files = {f"pkg/m{n}.py": f"from .m{n + 1} import *\nV{n} = {version}\n" for n in range(count)}
        last = "def kept(): ...\n" + "def lost(): ...\n" * (version == 1)
        return WheelSpec({"pkg/__init__.py": "from .m0 import *\n", **files, f"pkg/m{count}.py": last})

    return [chain(1), chain(2)]


def requirements(count):
    """Every requirement changes."""
    extras = tuple(f"e{n}" for n in range(count // 10))
    line = 'dep{n}>={floor}; python_version < "3.14" and extra == "e{extra}"'
    return [
        WheelSpec(
            extras=extras, requires=tuple(line.format(n=n, floor=floor, extra=n // 10) for n in range(count))
        )
        for floor in (1, 2)
    ]


def migrations(count):
    """One chain, of which the second half is new."""
    chain = [
        (f"pkg/versions/{n}_step.py", _REVISION.format(number=n, parent=f"r{n - 1}" if n else None))
        for n in range(count)
    ]
    return [WheelSpec({"pkg/__init__.py": "", **dict(side)}) for side in (chain[: count // 2], chain)]


def platform_wheels(wheel, folder, count):
    """Copies of a pure wheel for `count` platforms, each with 900 kB of binary of its own."""
    with zipfile.ZipFile(wheel) as archive:
        name, version, *_ = wheel.name.split("-")
        contents = {path.removeprefix(f"{name}-{version}"): archive.read(path) for path in archive.namelist()}
    del contents[".dist-info/RECORD"], contents[".dist-info/WHEEL"]
    package = next(iter(contents)).partition("/")[0]
    systems = ["manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "musllinux_1_2_x86_64", "macosx_11_0_arm64"]
    for tag in [f"cp3{minor}-cp3{minor}-{system}" for minor in range(10, 15) for system in systems][:count]:
        binary = {f"{package}/_native.abi3.so": random.Random(tag + version).randbytes(900_000)}
        WheelSpec(contents | binary, name=name, version=version, tag=tag).write(folder)
    return folder


def loading(count):
    """A ring of modules that import each other harmlessly, and newly use what their oldest Python lacks."""

    def side(text):
        ring = {f"pkg/m{n}.py": f"import pkg.m{(n + 1) % count}\n{text}" for n in range(count)}
        return WheelSpec({"pkg/__init__.py": "", **ring}, requires_python=">=3.9")

    return side("def f(a): ...\n"), side("def f(a: int | None):\n    return unbound\n")


def interfaces(count):
    """Each command renames an option, and each route gains a required parameter."""

    def side(option, parameter):
        commands = (
            f"@cli.command()\n@click.option('--{option}')\ndef c{n}(**_): ...\n" for n in range(count)
        )
        routes = (f"@app.get('/r{n}')\ndef r{n}({parameter}): ...\n" for n in range(count))
        return WheelSpec(
            {
                "pkg/__init__.py": "",
                "pkg/cli.py": "".join(["import click\n@click.group()\ndef cli(): ...\n", *commands]),
                "pkg/server.py": "".join(["import fastapi\napp = fastapi.FastAPI()\n", *routes]),
                ".dist-info/entry_points.txt": "[console_scripts]\npkg = pkg.cli:cli\n",
            }
        )

    return side("old", ""), side("new", "limit: int")


_LAZY_HOOKS = (
    """
    if name in _ORIGINS:
        return getattr(importlib.import_module(_ORIGINS[name], __name__), name)
    """,
    """
    if name in __all__:
        return getattr(importlib.import_module(_ORIGINS.get(name), __name__), name)
    """,
    """
    for module, names in _BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(module, __name__), name)
    """,
)


def lazy_tables(count):
    """Three packages serve `count` names each, from ten to a module, by the usual kinds of table. A tenth go."""

    def side(numbers):
        by_module = {}
        for n in numbers:
            by_module.setdefault(f".m{n // 10}", []).append(f"f{n}")
        origins = {name: module for module, names in by_module.items() for name in names}
        tables = f"import importlib\n_ORIGINS = {origins}\n_BY_MODULE = {by_module}\n__all__ = {[*origins]}\n"
        files = {"pkg/__init__.py": ""}
        for kind, hook in enumerate(_LAZY_HOOKS):
            files[f"pkg/p{kind}/__init__.py"] = (
                f"{tables}def __getattr__(name):{hook}raise AttributeError(name)\n"
            )
            for module, names in by_module.items():
                files[f"pkg/p{kind}/{module[1:]}.py"] = "".join(f"def {name}(): ...\n" for name in names)
        return WheelSpec(files)

    return side(range(count)), side(n for n in range(count) if n % 10)


def import_cycles(count):
    """A ring in which each module takes a name from the next. The candidate binds one of them too late."""

    def side(late):
        ring = {}
        for n in range(count):
            lines = [f"V{n} = {n}\n", f"from pkg.m{(n + 1) % count} import V{(n + 1) % count}\n"]
            ring[f"pkg/m{n}.py"] = "".join(reversed(lines) if n == late else lines)
        return WheelSpec({"pkg/__init__.py": "", **ring})

    return side(None), side(0)
