"""What a module is decides the findings, not how it is spelled."""

import ast
import random
import textwrap

import pytest

from tests.python.respelling import respelled
from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec

# Each `«old|new»` is a change.
FILES = {
    "pkg/__init__.py": """
        import sys
        from typing import TYPE_CHECKING
        from . import _impl
        from ._impl import renamed«, dropped|», Shape
        from .starred import *
        from .limits import VERSION
        «|from .gone import thing»
        if TYPE_CHECKING:
            «pass|from .only_for_checkers import Hint»
        if sys.version_info >= (3, 11):
            «pass|import tomllib»
        aliased = _impl.aliased
        __all__ = ["renamed", "aliased", "Shape", "VERSION"«, "dropped", "starry"|»]
    """,
    "pkg/_impl.py": """
        from dataclasses import dataclass
        from cached_property import cached_property
        from typing import overload
        def renamed(«a|b»): return 1
        def aliased(a«|, b»):
            return a
        def dropped(): pass
        @dataclass
        class Shape:
            width: int
            «|height: int»
            «|@cached_property»
            def area(self):
                return 1
            «def grow(self): pass|»
            @overload
            def fit(self, a): ...
            @overload
            def fit(self, a, b«|, c»): ...
            def fit(self, *args): ...
    """,
    "pkg/starred.py": "«def starry(): pass|»\ndef stays(): pass",
    "pkg/public.py": """
        import os
        from pkg._impl import Shape
        «|import undeclared»
        if os.name == "nt":
            «pass|import winreg»
        class Square(Shape):
            «side = 1|»
            «kept = 1|»
            def __init__(self):
                self.kept = 1
        def forwards(«**options|strict=False»):
            return «Shape(**options)|strict»
        def walrus():
            return «1|(n := 1)»
    """,
    "pkg/dynamic.py": """
        import sys
        «def maybe(): pass|»
        def install(name):
            setattr(sys.modules[__name__], name, 1)
    """,
    "pkg/limits.py": "VERSION = «1|2»\nLENGTH = «50|10»",
    "pkg/tables.py": """
        from sqlalchemy import Column, MetaData, String, Table
        from .limits import LENGTH
        users = Table("users", MetaData(), Column("name", String(LENGTH)))
    """,
    "pkg/versions/a.py": """
        from alembic import op
        «|revision = "a"»
        down_revision = None
        def upgrade():
            op.drop_column("users", "age")
    """,
}
POLICY = {"watch": [{"constant": "pkg.VERSION"}]}
EXPECTED = {
    ("export-removed", "pkg.dropped"),
    ("export-removed", "pkg.starry"),
    ("import-missing", "pkg.gone"),
    ("import-undeclared", "undeclared"),
    ("migration-added", "pkg/versions/a.py"),
    ("migration-destructive", "pkg/versions/a.py"),
    ("name-removed", "pkg.Shape.grow"),
    ("name-removed", "pkg.dynamic.maybe"),
    ("name-removed", "pkg.public.Square.side"),
    ("name-removed", "pkg.starred.starry"),
    ("schema-changed", "pkg/tables.py"),
    ("signature-changed", "pkg.Shape.__init__"),
    ("signature-changed", "pkg.Shape.area"),
    ("signature-changed", "pkg.Shape.fit"),
    ("signature-changed", "pkg.aliased"),
    ("signature-changed", "pkg.renamed"),
    ("syntax-too-new", "pkg/public.py"),
    ("watched-changed", "pkg.VERSION"),
}


def side(position):
    def chosen(text):
        first, *rest = textwrap.dedent(text).split("«")
        return first + "".join(part.split("»")[0].split("|")[position] + part.split("»")[1] for part in rest)

    return {path: chosen(text) for path, text in FILES.items()}


def found(folder, old, new):
    wheels = [
        WheelSpec(
            {path: text.encode() for path, text in files.items()},
            requires=("sqlalchemy<3", "alembic<2"),
            requires_python=">=3.7",
        ).write(folder / name)
        for name, files in (("old", old), ("new", new))
    ]
    # A migration's fingerprint is a digest of its code, aliases included.
    return {
        (each.rule, each.subject): (each.severity, each.message, "migration" in each.rule or each.fingerprint)
        for each in findings_between(*wheels, POLICY)
    }


def test_the_plain_spelling(tmp_path):
    assert found(tmp_path, side(0), side(1)).keys() == EXPECTED


@pytest.mark.parametrize("seed", range(40))
def test_respelling_changes_no_finding(seed, tmp_path):
    chance = random.Random(seed)
    old, new = ({path: respelled(path, text, chance) for path, text in side(n).items()} for n in (0, 1))
    for text in (*old.values(), *new.values()):
        ast.parse(text)

    assert found(tmp_path / "respelled", old, new) == found(tmp_path / "plain", side(0), side(1))


@pytest.mark.parametrize("seed", range(20))
def test_respelling_alone_is_no_finding(seed, tmp_path):
    files = {path: text for path, text in side(1).items() if "versions" not in path}
    chance = random.Random(seed)

    assert found(tmp_path, files, {path: respelled(path, text, chance) for path, text in files.items()}) == {}
