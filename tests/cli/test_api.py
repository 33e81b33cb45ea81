"""`wheelgate api`."""

from pathlib import Path

import pytest

from tests.probe.projects import project
from tests.support.migrations import revision
from tests.support.remote import index, offline
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec

__all__ = ["index", "offline"]

FILES = {
    "pkg/__init__.py": "import os\nfrom pkg.core import Client\n",
    "pkg/core.py": """
        import warnings
        class _Base:
            def close(self): ...
        class Client(_Base):
            def __init__(self, url: "str", *, retries=3): ...
            async def get(self, path, /, verify=None) -> bytes:
                if verify is not None:
                    warnings.warn("verify is deprecated", DeprecationWarning)
            @property
            def url(self): ...
            def _hidden(self): ...
        def helper(a): ...
        def old():
            warnings.warn("old will be removed in 3.0", DeprecationWarning)
        def _private(): ...
    """,
    "pkg/listed.py": "__all__ = ['A']\nA = 1\nB = 2\n",
    "pkg/tests/test_a.py": "def test_a(): ...",
    "pkg/cli.py": """
        import click
        @click.group()
        def main(): ...
        @main.command()
        @click.option("--mode", type=click.Choice(["b", "a"]))
        @click.option("--force", is_flag=True)
        @click.argument("name")
        def run(mode, force, name): ...
    """,
    "pkg/_web.py": "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/jobs/{id}')\ndef job(id: int): ...",
    "pkg/versions/a.py": revision("a", None),
    "pkg/versions/b.py": revision("b", "a"),
    ".dist-info/entry_points.txt": "[console_scripts]\npkg = pkg.cli:main\n[pytest11]\npkg = pkg.core\n",
}
WHEEL = WheelSpec(FILES)


def listing(spec=WHEEL):
    (found,) = wheelgate("api", spec.write(Path("dist")), "--format=json").json["wheels"]
    return found


def names(spec=WHEEL):
    return {each["name"]: each for each in listing(spec)["names"]}


def test_each_name_has_its_audience_and_the_reason():
    found = {name: (it["audience"], it["why"]) for name, it in names().items() if it["kind"] != "module"}
    member = ("exported", "a member of an exported class")
    assert found == {
        "pkg.Client": ("exported", "offered at the top level"),
        **dict.fromkeys(["pkg.Client.close", "pkg.Client.get", "pkg.Client.url"], member),
        "pkg.cli.main": ("public", ""),
        "pkg.cli.run": ("public", ""),
        "pkg.core.Client": ("public", "exported as `pkg.Client`"),
        "pkg.core.helper": ("public", ""),
        "pkg.core.old": ("exported", "only API gets deprecated"),
        "pkg.listed.A": ("exported", "in `__all__`"),
        "pkg.listed.B": ("internal", ""),
    }


def test_signatures_and_deprecations():
    WHEEL.write(Path("dist"))
    lines = wheelgate("api").out.splitlines()
    assert "  pkg.Client(url: str, *, retries=3)  # class; offered at the top level" in lines
    assert (
        "  pkg.Client.get(path, /, verify=None) -> bytes  # async method; a member of an exported class; "
        "`verify` is deprecated"
    ) in lines
    assert "  pkg.core.old()  # function; only API gets deprecated; deprecated, to be removed in 3.0" in lines


def test_commands_routes_entry_points_and_heads():
    found = listing()
    assert found["commands"] == ["pkg", "pkg run [--force] [--mode {a,b}] NAME"]
    assert found["routes"] == ["GET /jobs/{id}"]
    assert found["entry_points"] == ["console_scripts: pkg = pkg.cli:main", "pytest11: pkg = pkg.core"]
    assert found["migration_heads"] == ["pkg/versions/b.py"]


def test_the_policy_includes_and_excludes():
    Path("wheelgate.yml").write_text(
        "public: {include: [pkg.core._private, pkg.core.helper], exclude: [pkg.listed, '*.url', pkg.Client.get]}"
    )
    found = names()
    assert {it["name"] for it in found.values() if it["why"] == "under `public.include`"} == {
        "pkg.core._private",
        "pkg.core.helper",
    }
    assert "pkg.listed.A" not in found
    assert found["pkg.listed"]["audience"] == "excluded"
    assert found["pkg.Client.url"]["audience"] == "excluded"
    assert "pkg.core.Client.get" in found  # Only its other path is excluded.


def test_check_gives_a_lost_name_the_audience_that_is_listed():
    emptied = WHEEL.but(files={path: "" if path.endswith(".py") else text for path, text in FILES.items()})
    ran = wheelgate("check", *pair(WHEEL, emptied), "--format=json")
    found = ran.json["comparisons"][0]["findings"]
    lost = {it["subject"]: it["exported"] for it in found if it["rule"] in ("name-removed", "export-removed")}
    listed = {name: it for name, it in names().items() if it["kind"] != "module" and "Client." not in name}
    assert lost == {name: it["audience"] == "exported" for name, it in listed.items()}


def test_moving_code_within_a_file_changes_no_line():
    one, other = (
        wheelgate("api", WheelSpec({"pkg/__init__.py": "\n".join(lines)}).write(Path("dist"))).out
        for lines in (["def a(): ...", "class B: ..."], ["", "class B: ...", "def a(): ..."])
    )
    assert one == other
    assert "pkg.a()" in one


def test_of_a_published_release_one_wheel_is_listed(index):
    for tag in ("py3-none-win_amd64", "py3-none-manylinux_2_17_x86_64"):
        index.add(WHEEL.but(tag=tag))
    (found,) = wheelgate("api", "pkg==1.0", "--format=json").json["wheels"]
    assert "manylinux" in found["filename"]


def test_a_project_folder_is_built():
    for name, text in project({"pkg/__init__.py": "def f(): ..."}).items():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        Path("source", name).write_text(text)
    assert "pkg.f()" in wheelgate("api", "build:source").out


def test_what_could_not_be_read_is_said():
    files = {"pkg/__init__.py": "def main(): ...", "pkg/bad.py": "def (", **dict([*FILES.items()][-1:])}
    notes = "\n".join(listing(WheelSpec(files))["notes"])
    assert "`pkg/bad.py`" in notes
    assert "The options of `pkg` are not guarded" in notes


@pytest.mark.parametrize("form", ["text", "json"])
def test_text_from_the_wheel_stays_text(form):
    spec = WheelSpec({"pkg/__init__.py": "def f(a='\x1b[2J##[error]'): ..."})
    out = wheelgate("api", spec.write(Path("dist")), f"--format={form}").out
    assert "pkg.f" in out
    assert "\x1b" not in out
    assert "##[" not in out


def test_a_missing_wheel_is_exit_2_and_writes_nothing():
    ran = wheelgate("api", "gone.whl", "--output=api.txt")
    assert (ran.code, Path("api.txt").exists()) == (2, False)
    assert "gone.whl" in ran.err
