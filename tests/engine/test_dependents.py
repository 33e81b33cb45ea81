"""The policy's `dependents`, from the source to the report."""

import json
from pathlib import Path

import pytest

from tests.support.index import Upload, serving
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

OLD = WheelSpec({"lib/__init__.py": "def old(): ...\ndef f(a=1): ...", "lib/sub.py": "x = 1"}, name="lib")
NEW = OLD.but(files={"lib/__init__.py": "def f(): ..."}, version="2.0")
APP = WheelSpec({"app.py": "from lib import old"}, name="app")
MENDED = APP.but(files={"app.py": "import lib"})


@pytest.fixture
def index():
    with serving() as server:
        yield server


@pytest.fixture
def run(index):
    def command(dependents, *options, name="check", policy="", new=NEW):
        Path("wheelgate.yml").write_text(f"profile: library\ndependents: {json.dumps(dependents)}\n{policy}")
        wheels = [new.write(Path("new")), "--baseline", OLD.write(Path("old"))]
        return wheelgate(name, *wheels, "--index-url", index.url, *options)

    return command


def broken(ran):
    findings = (each for result in ran.json["comparisons"] for each in result["findings"])
    return [each for each in findings if each["rule"] == "dependent-broken"]


def test_a_name_is_the_newest_stable_release(index, run):
    for spec in (MENDED, APP.but(version="2"), MENDED.but(version="4rc1")):
        index.add(spec)
    index.add(MENDED.but(version="3"), yanked=True)

    ran = run(["app"], "--format", "json")

    assert ran.code == 1
    assert [each["message"] for each in broken(ran)] == [
        "`app 2` imports `lib.old` on load, at `app.py:1`. The candidate does not define it in `lib/__init__.py`."
    ]
    assert "Dependents read against `lib`: `app 2`." in ran.json["notes"]


def test_two_versions_of_a_dependent_are_one_finding(index, run):
    index.add(APP)

    (finding,) = broken(run(["app==1.0", str(APP.but(version="2").write(Path("apps")))], "--format", "json"))

    assert finding["details"] == ["Also at `app.py:1` in `app 2`."]


@pytest.mark.parametrize("source", ["app", "app==2", "app-2.tar.gz"])
def test_a_release_without_a_wheel_is_a_note(index, run, source):
    index.add(APP)
    index.uploads["app-2.tar.gz"] = Upload(b"", {}, None, False)
    Path("app-2.tar.gz").touch()

    ran = run([source], "--format", "json")

    assert ran.code == 0
    assert any("has no wheel, so it was not read" in note for note in ran.json["notes"])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("ap", "no project ap"),
        ("app==9", "no wheel of app==9"),
        ("./app.whl", "no such file"),
        ("wheelgate.yml", "wheelgate.yml"),
        ("build:.", "build:. would be built"),
    ],
)
def test_a_dependent_that_cannot_be_fetched_ends_the_check(index, run, source, cause):
    index.add(APP)

    ran = run([source])

    assert ran.code == 2
    assert "a source under `dependents` cannot be read" in ran.err
    assert cause in ran.err


def test_a_failed_download_ends_the_check(index, run):
    index.add(APP)
    index.fail("/files/", lambda handler: handler.answer(403))

    assert run(["app"]).code == 2


def test_nothing_is_fetched_where_nothing_would_be_said(index, run):
    assert run(["app"], policy="rules: {dependent-broken: off}").code == 0
    assert run(["app"], name="notes").code == 0
    assert index.requests == []


@pytest.mark.parametrize(
    ("app", "note"),
    [
        (
            APP.but(requires=["lib<2"]),
            "The dependent `app 1.0` was skipped: `lib<2` leaves the candidate out.",
        ),
        (APP.but(files={"app.py": ""}), "No module of the dependent `app 1.0` imports what was checked."),
        (
            APP.but(files={"app.py": "from lib import old\nprint 1"}),
            "In the dependent `app 1.0`, `app.py` could not be read in full.",
        ),
        (
            APP.but(files={"app.py": "import lib\ndef f(a):\n if lib: pass\n" + " elif a: lib.old\n" * 400}),
            "In the dependent `app 1.0`, `app.py` could not be read in full.",
        ),
    ],
)
def test_what_was_not_checked_is_said(index, run, app, note):
    index.add(app)

    ran = run(["app"], "--format", "json")

    assert ran.code == 0
    assert note in ran.json["notes"]


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("from lib import old", "export-removed"),
        ("from lib.sub import x", "module-removed"),
        ("import lib\nlib.f(a=2)", "signature-changed"),
    ],
)
def test_it_stands_with_the_change_that_causes_it(index, run, code, rule):
    index.add(APP.but(files={"app.py": code}))

    findings = run(["app"], "--format", "json").json["comparisons"][0]["findings"]

    together = [each["rule"] for each in findings if each["cause"] == findings[0]["cause"] != ""]
    assert together == ["dependent-broken", rule]


def test_it_leads_the_removals_that_it_stands_with(index, run):
    index.add(APP)

    text = run(["app"], new=NEW.but(version="1.1")).out

    assert text.index("`app 1.0` imports") < text.index("The function `lib.old` is gone")


def test_a_waiver_outlasts_the_dependents_next_release(index, run):
    index.add(APP)
    assert run(["app"], "--reason", "They know.", name="waive").code == 0
    waivers = "waivers:" + Path("wheelgate.yml").read_text().partition("waivers:")[2]
    index.add(APP.but(version="2", files={"app.py": "\n\nfrom lib import old"}))

    ran = run(["app"], "--format", "json", policy=waivers)

    assert (ran.code, [each["status"] for each in broken(ran)]) == (0, ["waived"])


def test_a_break_that_the_target_branch_has_is_inherited(index, run):
    index.add(APP)

    ran = run(["app"], "--base", NEW.write(Path("base")), "--format", "json")

    assert (ran.code, [each["status"] for each in broken(ran)]) == (0, ["inherited"])


def test_each_platform_wheel_breaks_the_code_that_runs_with_it(index):
    index.add(
        APP.but(files={"app.py": "import sys\nif sys.version_info < (3, 12):\n    from lib import old"})
    )
    for python in ("311", "312"):
        for folder, spec in (("old", OLD), ("new", NEW)):
            spec.but(tag=f"cp{python}-cp{python}-linux_x86_64").write(Path(folder))
    Path("wheelgate.yml").write_text("dependents: app")

    ran = wheelgate("check", "new", "--baseline", "old", "--index-url", index.url, "--format", "json")

    rules = ([each["rule"] for each in result["findings"]] for result in ran.json["comparisons"])
    assert ["dependent-broken" in each for each in rules] == [True, False]


def test_history_reads_them_too(index):
    for spec in (APP, OLD, NEW):
        index.add(spec)
    Path("wheelgate.yml").write_text("dependents: app")

    ran = wheelgate("history", "lib", "--index-url", index.url, "--format", "json")

    assert [each["subject"] for each in broken(ran)] == ["app: lib.old"]
