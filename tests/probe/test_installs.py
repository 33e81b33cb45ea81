import base64
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.probe.probing import RUNNING, findings, notes, probe, severities, text_of, written
from tests.probe.projects import SdistSpec, upload
from tests.support.index import status
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.execution.uv import Uv


def dependency(version, code="", name="dep", **more):
    return WheelSpec({f"{name}/__init__.py": code}, name=name, version=version, **more)


def wheel(code, *requires, version="1.1", **more):
    return WheelSpec({"pkg/__init__.py": code}, requires=requires, version=version, **more)


def test_a_floor_that_is_too_low_and_the_command_that_reproduces_it(index):
    for spec in (dependency("0.1"), dependency("1", "OLD = 1"), dependency("2", "OLD = NEW = 1")):
        index.add(spec)
    for spec in (dependency("0.1", "1 / 0", "unbounded"), dependency("1", "", "unbounded")):
        index.add(spec)
    requires = ("dep>=1", "unbounded", "absent>=1; python_version < '3'", "absent>=1; extra == 'more'")

    ran = probe(
        wheel("from dep import OLD", *requires), wheel("import unbounded\nfrom dep import NEW", *requires)
    )

    (finding,) = findings(ran)
    assert (finding["severity"], finding["path"], finding["line"]) == ("error", "pkg/__init__.py", 2)
    assert f"on Python {RUNNING} with the oldest dependencies" in finding["message"]
    assert finding["details"][0] == "Installed: `dep 1`."
    _, *words = shlex.split(finding["details"][-1].split("`")[1])
    assert (
        "cannot import name 'NEW'"
        in subprocess.run([find_uv_bin(), *words], capture_output=True, text=True).stderr
    )


@pytest.mark.rig
def test_a_new_floor_is_not_blamed_for_what_the_baseline_allowed(index):
    index.add(dependency("1"))
    index.add(dependency("2", "NEW = 1"))

    ran = probe(wheel("from dep import NEW", "dep"), wheel("from dep import NEW", "dep>=1"))

    assert (ran.code, severities(ran)) == (0, {("import-failed", "pkg"): "notice"})
    assert "ImportError: cannot import name 'NEW' from 'dep'" in text_of(ran, "pkg")
    assert "Installed: `dep 1`." in text_of(ran, "pkg")
    assert "does not load with the oldest `dep` allowed, `dep 1`" in notes(ran)


@pytest.mark.rig
def test_an_old_floor_that_only_a_submodule_misses_is_a_notice(index):
    index.add(dependency("1"))
    index.add(dependency("2", "NEW = 1"))
    spec = WheelSpec({"pkg/__init__.py": "", "pkg/a.py": "from dep import NEW"}, requires=("dep>=1",))

    assert severities(probe(spec, spec)) == {("import-failed", "pkg.a"): "notice"}


@pytest.mark.rig
def test_the_floor_at_fault_is_the_one_that_lacks_the_attribute(index):
    for name, version, code in (("aaa", "1", ""), ("dep", "1", ""), ("dep", "2", "NEW = 1")):
        index.add(dependency(version, code, name))
    spec = wheel("import aaa, dep\ndep.NEW", "aaa>=1", "dep>=1")

    ran = probe(spec, spec)

    assert "the oldest `dep`" in notes(ran) and "the oldest `aaa`" not in notes(ran)


@pytest.mark.rig
def test_a_floor_that_does_not_load_itself_is_a_warning(index):
    index.add(dependency("1", "from collections import Mapping"))
    index.add(dependency("2"))

    assert severities(probe(wheel(""), wheel("import dep", "dep>=1"))) == {
        ("import-failed", "pkg"): "warning"
    }


@pytest.mark.rig
def test_a_floor_that_never_worked_hides_no_other(index):
    for name, version, code in (
        ("dep", "1", ""),
        ("dep", "2", "NEW = 1"),
        ("old", "1", "1 / 0"),
        ("old", "2", ""),
    ):
        index.add(dependency(version, code, name))
    requires = ("dep>=1", "old>=1")

    ran = probe(wheel("import old", *requires), wheel("import old; from dep import NEW", *requires))

    assert severities(ran) == {("import-failed", "pkg"): "error"}


@pytest.mark.rig
def test_a_floor_without_a_wheel_is_built_and_one_with_a_later_wheel_is_not(index):
    upload(index, SdistSpec({"pkg/__init__.py": "OLD = 1"}))
    index.add(dependency("1", name="native", tag="py3-none-win_ia64"))
    upload(index, SdistSpec(), "native-1.tar.gz")
    index.add(dependency("2", name="native"))
    for version in "12":
        index.add(dependency(version, f"VERSION = {version}", requires=(f"native=={version}",)))
    user = dependency("1", "import dep, pkg; assert dep.VERSION == 2", "user", requires=("dep>=1", "pkg>=1"))

    assert findings(probe(dependency("0", name="user"), user)) == []


@pytest.mark.rig
def test_a_requirement_that_was_dropped_is_named(index):
    index.add(dependency("1"))

    assert "no `dep` (baseline: 1)" in text_of(probe(wheel("import dep", "dep"), wheel("import dep")), "pkg")


def test_a_dependency_that_needs_a_newer_python(index):
    index.add(dependency("1"))
    index.add(dependency("2", requires_python=">=3.99"))

    ran = probe(wheel("", "dep==1"), wheel("", "dep==2"))

    assert severities(ran) == {("install-failed", "dep"): "error"}
    assert ">=3.99" in text_of(ran, "dep")


@pytest.mark.rig
def test_a_pre_release_that_a_dependency_asks_for_installs_as_with_pip(index):
    index.add(dependency("1", requires=("inner>=2b1",)))
    index.add(dependency("1", name="inner"))
    index.add(dependency("2b1", name="inner"))

    assert findings(probe(wheel(""), wheel("import inner", "dep"))) == []


@pytest.mark.rig
def test_a_baseline_for_another_system_shows_nothing():
    old = wheel("", tag="py3-none-win_ia64")

    ran = probe(old, {"pkg/__init__.py": "1 / 0", "other.py": ""})

    assert severities(ran) == {("import-failed", "pkg"): "warning"}
    assert "The baseline of `pkg` does not install" in notes(ran)


@pytest.mark.rig
def test_a_pin_that_neither_wheel_can_have_leaves_nothing_to_import(index):
    index.add(dependency("1"))

    assert severities(probe(wheel("", "dep==9"), wheel("", "dep==9"))) == {("install-failed", "dep"): "error"}


@pytest.mark.rig
def test_extras_get_environments_of_their_own(index):
    index.add(dependency("1"))
    old = {"pkg/__init__.py": "", "pkg/plot.py": "import dep", "pkg/core.py": ""}
    new = old | {"pkg/plot.py": "import dep; dep.gone", "pkg/core.py": "import dep"}
    old, new = (WheelSpec(each, requires=("dep; extra == 'plot'",), extras=("plot",)) for each in (old, new))

    ran = probe(old, new, policy={"probe": {"extras": ["Plot", "typo"]}})

    assert severities(ran) == {
        ("import-failed", "pkg.plot"): "error",
        ("import-failed", "pkg.core"): "warning",
    }
    assert "`probe.extras` has `typo`" in notes(ran)


def test_candidates_are_installed_together_and_other_systems_are_left_out():
    old = [dependency("1", "A = 1"), wheel("from dep import A", "dep==1", version="1")]
    new = [dependency("2"), wheel("from dep import A", "dep==2"), wheel("", tag="py3-none-win_ia64")]

    ran = probe(old, new)

    assert severities(ran) == {("import-failed", "pkg"): "error"}
    assert "unprobed: `pkg-1.1-py3-none-win_ia64.whl`" in notes(ran)


def test_credentials_and_before_reach_uv_and_no_report(index):
    index.add(dependency("1", "A = 1"), "2020-01-01")
    index.add(dependency("2"), "2022-01-01")
    index.add(wheel("", version="1.0"), "2020-01-01")
    login = "Basic " + base64.b64encode(b"me:hunter2").decode()
    index.fail(
        "/", lambda asked: asked.serve() if asked.headers["Authorization"] == login else asked.answer(401)
    )
    new = wheel("from dep import A; 1 / 0", "dep").write(Path("new")).rename("renamed.whl")
    url = index.url.replace("//", "//me:hunter2@")

    ran = wheelgate("probe", new, "--baseline=pkg==1.0", "--index-url", url, "--before=2021-01-01")

    assert ran.code == 1
    assert "ZeroDivisionError" in ran.out
    assert "hunter2" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("answer", "before", "cause"),
    [
        (status(503), (), "503"),
        (status(401), (), "401"),
        (status(403), (), "403"),
        (status(200, b"<form>Log in</form>", Content_Type="text/html"), (), "login page"),
        (status(404), ("dep",), "the index has no dep"),
    ],
)
def test_a_fault_of_the_index_is_not_the_wheels(index, answer, before, cause):
    index.fail("/", answer)

    ran = probe(wheel("", *before), wheel("", "dep"))

    assert (ran.code, ran.json["comparisons"]) == (2, [])
    assert cause in ran.json["error"]


@pytest.mark.parametrize(
    ("new", "policy", "cause"),
    [
        (wheel(""), {"pythons": ["3.99"]}, "cannot get Python 3.99"),
        (wheel(""), {"pythons": ["three"]}, "write it as 3.12"),
        (wheel(""), {"commands": ["a 'b"]}, "no command line"),
        (wheel(""), {"timeout": 0}, "above zero"),
        (wheel("", requires_python=">=3.12"), {"pythons": ["3.9"]}, "nothing to probe"),
        (wheel("", requires_python=f"=={RUNNING}.99"), {}, f"needs =={RUNNING}.99"),
        (wheel("", tag="py3-none-win_ia64"), {}, "cannot be installed on this machine"),
    ],
)
def test_what_cannot_be_probed_is_exit_2(new, policy, cause):
    ran = probe(WheelSpec(), new, policy={"probe": policy})

    assert ran.code == 2
    assert cause in ran.err


def test_a_patch_level_is_asked_of_the_interpreter(monkeypatch):
    def create_as_for_a_managed_python(uv, python, folder):
        create(uv, python, folder)
        settings = folder / "pyvenv.cfg"
        settings.write_text(re.sub(r"version_info = .*", f"version_info = {RUNNING}", settings.read_text()))

    create = Uv.create_environment
    monkeypatch.setattr(Uv, "create_environment", create_as_for_a_managed_python)

    ran = probe(WheelSpec(), wheel("", requires_python=f">={RUNNING}.{min(sys.version_info.micro, 1)}"))

    assert (ran.code, findings(ran)) == (0, [])


def test_without_uv_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "uv", None)

    assert "wheelgate[probe]" in probe(WheelSpec(), WheelSpec()).json["error"]


def test_check_loads_nothing_of_the_probe():
    script = "import sys; from wheelgate.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    words = written(WheelSpec(), wheel("x = 1"))

    loaded = subprocess.check_output([sys.executable, "-c", script, "check", *words], text=True).split()

    assert sorted(each for each in loaded if ".probe" in each or each == "uv") == [
        "wheelgate.checks.probe",
        "wheelgate.checks.probe.rules",
    ]
