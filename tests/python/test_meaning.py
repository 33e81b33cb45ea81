"""One change gives the same finding, whether it is made at the use, at the import or in another file."""

import random

import pytest

from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec
from wheelgate.rules.registry import all_rules

LIBRARY = """
import functools, json
from functools import cache, cached_property
from json import JSONDecodeError
from sqlalchemy import Integer, Text
from dataclasses import dataclass
from typing import final
Wide, Narrow = int | str, int
LONG, SHORT = 50, 10
class Base:
    def run(self, a): return a
class Other(Base):
    def run(self, a, b): return a
class Problem(Exception): ...
def takes(*, colour=None): return colour
def lacks(*, size=None): return size
"""
PRELUDE = "from sqlalchemy import Column, MetaData, String, Table\n"
# The code, with `$` at the use; what that stands for before and after; and the finding.
CHANGES = [
    ("class Bad($): ...", "JSONDecodeError", "Problem", ("base-removed", "pkg.api.Bad")),
    ("class Job($): ...", "Base", "Other", ("signature-changed", "pkg.api.Job.run")),
    (
        "class Page:\n    @$\n    def size(self): return 1",
        "cached_property",
        "cache",
        ("signature-changed", "pkg.api.Page.size"),
    ),
    ("@$\nclass Point:\n    x: int", "dataclass", "final", ("signature-changed", "pkg.api.Point.__init__")),
    ("def load(key: $): ...", "Wide", "Narrow", ("type-changed", "pkg.api.load")),
    ("class Box:\n    def get(self) -> '$': ...", "Narrow", "Wide", ("type-changed", "pkg.api.Box.get")),
    ("def draw(**options): return $(**options)", "takes", "lacks", ("signature-changed", "pkg.api.draw")),
    ("run = $", "takes", "lacks", ("signature-changed", "pkg.api.run")),
    ("_t = Table('t', MetaData(), Column('a', $))", "Text", "Integer", ("schema-changed", "pkg/api.py")),
    (
        "_t = Table('t', MetaData(), Column('a', String($)))",
        "LONG",
        "SHORT",
        ("schema-changed", "pkg/api.py"),
    ),
    ("_sql = f'CREATE  TABLE t (a varchar({$}))'", "LONG", "SHORT", ("schema-changed", "pkg/api.py")),
]


def at_the_use(code, name, _):
    return {"pkg/api.py": f"from . import _library\n{code.replace('$', f'_library.{name}')}"}


def at_the_import(code, name, _):
    return {"pkg/api.py": f"from ._library import {name} as _thing\n{code.replace('$', '_thing')}"}


def in_another_file(code, name, chance):
    """At the far end of a chain of re-exports, aliases and star imports."""
    links = ["from .{} import thing", "from .{} import *", "from . import {0}\nthing = {0}.thing"]
    files = {"pkg/_link0.py": f"from ._library import {name} as thing"}
    for number in range(1, length := chance.randint(1, 4)):
        files[f"pkg/_link{number}.py"] = chance.choice(links).format(f"_link{number - 1}")
    return files | {
        "pkg/api.py": f"from ._link{length - 1} import thing as _thing\n{code.replace('$', '_thing')}"
    }


def wheel(folder, place, code, name, seed):
    files = {"pkg/__init__.py": "", "pkg/_library.py": LIBRARY, **place(code, name, random.Random(seed))}
    files["pkg/api.py"] = PRELUDE + files["pkg/api.py"]
    return WheelSpec(files, requires=("sqlalchemy<3",)).write(folder / place.__name__ / name)


def found(folder, place, code, names, seed):
    wheels = [wheel(folder, place, code, name, seed) for name in names]
    # A changed type is known by how the annotation is written.
    return {
        (each.rule, each.subject): (each.severity, each.rule == "type-changed" or each.fingerprint)
        for each in findings_between(*wheels)
    }


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("code", "before", "after", "expected"), CHANGES)
def test_where_a_change_is_made_does_not_matter(code, before, after, expected, seed, tmp_path):
    direct, *others = (
        found(tmp_path, place, code, (before, after), seed)
        for place in (at_the_use, at_the_import, in_another_file)
    )

    assert expected in direct
    assert others == [direct, direct]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("code", "name"), [change[:2] for change in CHANGES])
def test_another_way_to_the_same_thing_is_no_finding(code, name, seed, tmp_path):
    places = random.Random(seed).sample([at_the_use, at_the_import, in_another_file], 2)

    assert findings_between(*(wheel(tmp_path, place, code, name, seed) for place in places)) == []


DIAMOND = """
from alembic import op
revision, down_revision = "b", None
class Base:
    def run(self): op.{}
class Left(Base): ...
class Right(Base):
    def run(self): op.{}
class Both(Left, Right): ...
def upgrade(): Both().run()
"""
DROPS, INDEXES = "drop_table('users')", "create_index('ix', 'users', ['name'])"


def rules_between(folder, old, new, policy=None):
    specs = {"old": old, "new": new}.items()
    wheels = (WheelSpec({"pkg/__init__.py": "", **files}).write(folder / side) for side, files in specs)
    return {(each.rule, each.subject) for each in findings_between(*wheels, policy)}


@pytest.mark.parametrize(("base", "right"), [(DROPS, INDEXES), (INDEXES, DROPS)])
def test_a_migration_runs_the_method_that_python_would(base, right, tmp_path):
    found = rules_between(tmp_path, {}, {"pkg/versions/b.py": DIAMOND.format(base, right)})

    assert (("migration-destructive", "pkg/versions/b.py") in found) == (right == DROPS)


@pytest.mark.parametrize(
    "opening", ["CREATE  TABLE", "create\\ntable", "CREATE /* why */ TABLE", "CREATE' ' TABLE"]
)
def test_ddl_counts_however_it_is_spaced(opening, tmp_path):
    old, new = ({"pkg/db.py": f"DDL = '{opening} t ({rest})'"} for rest in ("a int, b int", "a int"))

    assert ("schema-changed", "pkg/db.py") in rules_between(tmp_path, old, new)


def test_what_is_not_analysed_does_not_depend_on_the_other_rules(tmp_path):
    broken = {"pkg/used.py": "def f(:", "pkg/idle.py": "from .api import run\ndef g(:"}
    old, new = (
        {**broken, "pkg/api.py": f"from .used import f\ndef run({text}): ..."} for text in ("a", "a, b")
    )
    alone = {"rules": {name: "off" for name in all_rules() if name != "not-analysed"}}

    together = {found for found in rules_between(tmp_path, old, new) if found[0] == "not-analysed"}

    assert together == rules_between(tmp_path, old, new, alone) == {("not-analysed", "pkg/used.py")}


MODELS = """
from pydantic import BaseModel
class Base(BaseModel):
    size: int{}
class Left(Base): ...
class Right(Base):
    size: int{}
class Both(Left, Right): ...
"""
SERVER = "import fastapi\napp = fastapi.FastAPI()\n@app.post('/')\ndef take(body: Both): ..."


@pytest.mark.parametrize("defaults", [("", " = 1"), (" = 1", "")])
def test_a_request_inherits_its_fields_as_pydantic_has_it(defaults, tmp_path):
    exec(MODELS.format(*defaults), real := {})
    old, new = ({"pkg/_server.py": MODELS.format(*each) + SERVER} for each in ((" = 1", " = 1"), defaults))

    is_reported = ("route-changed", "POST /") in rules_between(tmp_path, old, new)

    assert is_reported == real["Both"].model_fields["size"].is_required()


def test_a_name_that_is_computed_to_be_empty_is_no_crash(tmp_path):
    files = {"pkg/a.py": "from .b import *\n__all__ = 'f  g'.split(' ')", "pkg/b.py": "from .c import *"}
    old, new = ({**files, "pkg/c.py": text} for text in ("def f(): ...\ndef g(): ...", "def g(): ..."))

    assert ("export-removed", "pkg.a.f") in rules_between(tmp_path, old, new)
