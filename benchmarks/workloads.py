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
