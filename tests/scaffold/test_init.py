import re
from pathlib import Path

import pytest

from tests.scaffold.trees import POLICY, PROJECT, WORKFLOW, commit, git, init, lay_out, step
from tests.support.index import status
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from tests.support.workflows import ROOT, read_yaml
from wheelgate.checks.interfaces.commands.reading import CommandReader
from wheelgate.policy.loading import load_policy
from wheelgate.policy.schema import Policy
from wheelgate.settings import DependencySettings

MENTION = {".github/workflows/publish.yml": "run: ./rename pkg-nightly"}
REVISION = "revision = '1'\ndown_revision = None\n"


def check_candidate():
    return wheelgate("check", WheelSpec(version="2").write(Path("dist")), "--format", "json")


def test_a_plain_project_gets_the_example_workflow_and_a_plain_policy():
    said = init(PROJECT, "--offline", "--profile=nightly")

    assert WORKFLOW.read_text() == (ROOT / "examples/pull-request.yml").read_text()
    assert load_policy().policy == Policy(dependencies=DependencySettings(pin="lower-bound"))
    assert "Replace OWNER/wheelgate@v0" in said


def test_the_settings_that_are_commented_out_are_valid():
    init({"pyproject.toml": '[project]\nname = "my.pkg"'}, "--offline", "--profile=nightly")
    POLICY.write_text(re.sub(r"(?m)^# (?=[a-z]+:|  )", "", POLICY.read_text()))

    policy = load_policy().policy

    assert (policy.baseline, policy.waivers[0].subject) == ("my-pkg-nightly", "mypkg.legacy")


@pytest.mark.parametrize(
    ("nightly_files", "baseline"), [({"pkg/__init__.py": ""}, "pkg-nightly"), ({"other.py": ""}, "pkg")]
)
def test_the_guessed_baseline_is_written_down_and_works_beside_a_folder_of_its_name(
    index, nightly_files, baseline
):
    index.add(WheelSpec())
    index.add(WheelSpec(nightly_files, name="pkg-nightly"))

    said = init({**PROJECT, **MENTION, "pkg/__init__.py": ""}, "--profile=nightly")

    assert f"The baseline is {baseline}, a guess" in said
    assert load_policy().policy.baseline.removesuffix(">=0") == baseline
    assert check_candidate().json["comparisons"][0]["baseline"]["name"] == baseline


@pytest.mark.parametrize("words", [[], ["--profile=nightly"]])
def test_a_strangers_nightly_is_not_written_down(index, words):
    index.add(WheelSpec())
    index.add(WheelSpec(name="pkg-nightly"))

    said = init(PROJECT, *words)

    assert "as the `baseline`" in said
    assert load_policy().policy.baseline in (None, "pkg")
    assert check_candidate().json["comparisons"][0]["baseline"]["name"] == "pkg"


def test_an_unpublished_project_passes_until_it_has_a_baseline(index):
    assert "The index has no pkg" in init(PROJECT)
    assert check_candidate().code == 0


def test_an_index_that_fails_is_not_taken_for_an_unpublished_project(index):
    index.fail("/simple/", status(401))

    assert "could not be asked" in init(PROJECT)
    assert load_policy().policy.if_no_baseline == "fail"


def test_a_project_that_the_index_may_be_hiding_does_not_pass(index):
    said = init(PROJECT, "--index-url", index.url.replace("//", "//me:expired@"))

    assert "checks pass" not in said
    assert load_policy().policy.if_no_baseline == "fail"


def test_a_project_with_release_tags_is_not_taken_for_a_new_one(index):
    commit()
    git("tag", "v1.2.0")

    assert "releases elsewhere" in init(PROJECT)
    assert load_policy().policy.if_no_baseline == "fail"


@pytest.mark.parametrize(
    ("newest", "profile", "baseline"),
    [
        (WheelSpec(version="3.dev1"), "library", "1.0"),
        (WheelSpec(version="3.dev20250101"), "nightly", "3.dev20250101"),
        (WheelSpec(name="pkg-nightly", version="3.dev1"), "nightly", "3.dev1"),
    ],
)
def test_a_project_with_no_nightly_is_a_library(index, newest, profile, baseline):
    index.add(WheelSpec())
    index.add(newest)

    init(PROJECT | MENTION)

    assert load_policy().policy.profile == profile
    assert check_candidate().json["comparisons"][0]["baseline"]["version"] == baseline


@pytest.mark.parametrize(
    ("files", "profile"), [({}, "library"), ({".github/workflows/nightly.yml": ""}, "nightly")]
)
def test_offline_the_workflows_tell_of_a_nightly(files, profile):
    init({**PROJECT, **files}, "--offline")

    assert load_policy().policy.profile == profile


@pytest.mark.parametrize("files", [{}, {"wheelgate.yml": ""}, {"pyproject.toml": "[tool.wheelgate]"}])
def test_waivers_get_a_folder_that_git_keeps(files):
    init({**PROJECT, **files}, "--offline")

    assert load_policy().folder == ".github/wheelgate.d"
    assert any(Path(".github/wheelgate.d").iterdir())


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({"src/pkg/cli.py": "def main():\n    import click"}, ["command-changed"]),
        *(({"pkg/cli.py": f"import {name}"}, ["command-changed"]) for name in sorted(CommandReader.packages)),
        ({"pkg/app.py": "from fastapi import APIRouter"}, ["route-changed"]),
        ({"protos/a.proto": ""}, ["protobuf-changed"]),
        ({"pkg/a.py": "click = 'import flask'", "tests/test_a.py": "import flask\ndef test(): ..."}, []),
    ],
)
def test_the_interfaces_that_it_finds_are_guarded_by_errors(files, rules):
    init({"pyproject.toml": '[project]\nname = "pkg"\nscripts = {a = "pkg.cli:main"}', **files}, "--offline")

    assert load_policy().policy.rules == dict.fromkeys(rules, "error")


def test_offline_asks_nothing_of_the_index(index):
    init(PROJECT, "--offline")

    assert index.requests == []


def test_a_private_index_is_named_without_its_password(index):
    said = init(PROJECT, "--index-url", index.url.replace("//", "//me:hunter2@"))

    assert step("Gate")["with"]["index-url"] == index.url
    assert step("Gate")["with"]["index-password"] == "${{ secrets.INDEX_PASSWORD }}"
    assert step("Probe")["with"]["index-url"] == index.url
    assert "hunter2" not in said + WORKFLOW.read_text() + POLICY.read_text()


@pytest.mark.parametrize(
    "rest", ["/Zk29fjQ0aXb71pLm/simple/", "/Zk29-fjQ0/simple", "/simple/?token=Zk29fjQ0aXb71pLm"]
)
def test_an_index_with_a_token_in_its_address_becomes_a_secret(rest):
    said = init(PROJECT, "--offline", "--index-url", f"https://example.com{rest}")

    assert step("Gate")["with"]["index-url"] == "${{ secrets.INDEX_URL }}"
    assert "Set INDEX_URL" in said
    assert "Zk29" not in said + WORKFLOW.read_text()


def test_migrations_are_named_but_not_those_of_tests_or_environments():
    folders = ("src/pkg/db", "tests/db", ".venv/other/db", "env/lib/site-packages/other/db")
    said = init({**PROJECT, **{f"{folder}/1_start.py": REVISION for folder in folders}}, "--offline")

    assert "migrations in src/pkg/db:" in said
    assert "src/pkg/db" in POLICY.read_text()


def test_the_commands_of_a_rehearsal_are_a_comment_that_is_valid_without_its_marks():
    init({**PROJECT, "src/pkg/db/1_start.py": REVISION}, "--offline")
    assert load_policy(None).policy.probe.upgrade is None

    (comment,) = re.findall(r"(?m)^# probe:\n(?:#  .*\n)+", POLICY.read_text())
    POLICY.write_text(re.sub(r"(?m)^# ", "", comment))

    assert load_policy(None).policy.probe.upgrade.after[0].endswith(" db upgrade $DATABASE_URL")


def test_a_django_app_gets_no_such_commands():
    migration = "from django.db import migrations\nclass Migration(migrations.Migration): operations = []"
    said = init({**PROJECT, "src/pkg/migrations/0001_initial.py": migration}, "--offline")

    assert "which `probe` rehearses" in said
    assert "$DATABASE_URL" not in POLICY.read_text()


@pytest.mark.parametrize(("allowed", "python"), [(">=3.9", "3.13"), (">=3.14.1", "3.14"), ("<3.12", "3.11")])
def test_the_build_runs_on_a_python_that_the_project_allows(allowed, python):
    init({"pyproject.toml": f'[project]\nrequires-python = "{allowed}"'}, "--offline")

    assert f'python-version: "{python}"' in WORKFLOW.read_text()


@pytest.mark.parametrize(("remote_head", "branch"), [(None, "trunk"), ("1.10", "1.10"), ("c++", r"c\+\+")])
def test_the_default_branch_is_the_remotes_else_the_current_one(remote_head, branch):
    git("init", "--initial-branch=trunk")
    if remote_head:
        git("symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{remote_head}")

    init(PROJECT, "--offline")

    # YAML reads the key `on` as true.
    assert read_yaml(WORKFLOW)[True]["pull_request"]["branches"] == [branch]


def test_a_usual_default_branch_wins_over_the_current_one():
    git("init", "--initial-branch=master")
    commit()
    git("switch", "--create", "topic")

    assert "pull requests into master" in init(PROJECT, "--offline")


def test_git_is_not_needed(monkeypatch):
    monkeypatch.setenv("PATH", "")

    assert "pull requests into main" in init(PROJECT, "--offline")


def test_a_project_in_a_subfolder_gets_its_workflow_at_the_root(monkeypatch):
    root = Path.cwd()
    git("init")
    lay_out({"py thon/setup.py": "", ".gitmodules": ""})
    monkeypatch.chdir("py thon")

    init({}, "--offline")

    assert load_policy().path == "wheelgate.yml"
    monkeypatch.chdir(root)
    assert step("Gate")["with"]["policy"] == "py thon/wheelgate.yml"
    assert step("Build the candidate")["run"].endswith(" './py thon'\n")
    assert "submodule update" in step("Build the target branch")["run"]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({}, "no pyproject.toml or setup.py here"),
        ({"pyproject.toml": '[build-system]\nbuild-backend = "maturin"'}, "checks the one for Linux"),
    ],
)
def test_what_the_workflow_cannot_do_is_said(files, note):
    assert note in init(files, "--offline")


def test_the_action_can_be_named():
    said = init(PROJECT, "--offline", "--action", "some-org/gate@v1")

    assert step("Gate")["uses"] == "some-org/gate@v1"
    assert step("Probe")["uses"] == "some-org/gate/actions/probe@v1"
    assert step("Probe")["with"]["report"] == step("Gate")["with"]["probe-report"]
    assert "Replace" not in said


@pytest.mark.parametrize(
    ("existing", "written"),
    [
        ({str(POLICY): "not: [valid"}, [WORKFLOW]),
        ({"wheelgate.yaml": ""}, [WORKFLOW]),
        ({"pyproject.toml": "[tool.wheelgate]"}, [WORKFLOW]),
        ({str(WORKFLOW): "mine"}, [POLICY]),
        ({".github/workflows/ci.yaml": "steps:\n  - uses: some-org/wheelgate@v1"}, [POLICY]),
        ({str(POLICY): "", str(WORKFLOW): ""}, []),
    ],
)
def test_nothing_is_overwritten_or_doubled(existing, written):
    said = init(existing, "--offline")

    assert {name: Path(name).read_text() for name in existing} == existing
    assert [path for path in Path().rglob("*.*l") if str(path) not in existing] == written
    assert said.count("Kept") == 2 - len(written)


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"pyproject.toml": "[project"}, [], "pyproject.toml: not valid TOML"),
        ({"setup.cfg": "name = pkg"}, [], "setup.cfg cannot be read"),
        (PROJECT, ["--action", "wheelgate"], "OWNER/REPO@REF"),
    ],
)
def test_bad_input_writes_nothing(files, options, cause):
    lay_out(files)

    result = wheelgate("init", "--offline", *options)

    assert result.code == 2 and cause in result.err
    assert not Path(".github").exists()
