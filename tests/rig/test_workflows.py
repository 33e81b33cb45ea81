"""The examples, run by act through the built image against Gitea and pypiserver."""

import os
import re

import pytest

from tests.rig import commands, forge
from tests.rig.project import PACKAGE, Project
from tests.rig.screenshot import photograph
from tests.rig.stage import running_stage
from tests.support.wheels import WheelSpec
from tests.support.workflows import ROOT

# One process builds the image for all who need it.
pytestmark = [pytest.mark.rig, pytest.mark.xdist_group("image")]

NIGHTLY = WheelSpec(PACKAGE, name="mypkg-nightly", version="1.5.0.dev20250102")
REMOVAL = {"mypkg/legacy.py": None}
# Only the probe can see this.
FAILS_ON_IMPORT = {"mypkg/client.py": "def connect(): ...\n\n\nPORT = int('http')\n"}
REMOVED = ("module-removed", "mypkg.legacy")


@pytest.fixture(scope="module")
def stage(container, tmp_path_factory):
    with running_stage(container, tmp_path_factory.mktemp("stage")) as stage:
        yield stage


@pytest.fixture
def project(stage, tmp_path):
    for wheel in stage.packages.glob("mypkg*"):
        wheel.unlink()
    NIGHTLY.write(stage.packages)
    return Project(stage.network, stage.forge, tmp_path.name, tmp_path)


@pytest.fixture
def run(stage, project):
    def run(example, event, payload, token=stage.forge.write_token, **options):
        return stage.runner.run(ROOT / "examples" / example, project, event, payload, token=token, **options)

    return run


def findings(report, status="active"):
    found = [finding for comparison in report["comparisons"] for finding in comparison["findings"]]
    return [(each["rule"], each["subject"]) for each in found if each["status"] == status]


def baseline_version(report):
    return report["comparisons"][0]["baseline"]["version"]


def headline(comment):
    return re.search(r"(?m)^#+ .*", comment["body"])[0]


def test_a_break_fails_until_it_is_labelled_and_one_comment_tells_the_story(project, run):
    number = project.open_pull_request(REMOVAL)
    event = project.check_out_merge(number)

    blocked = run("pull-request.yml", "pull_request", event)

    (first,) = project.comments(number)
    assert blocked.jobs == {"build": "success", "wheelgate": "failure"}
    assert findings(blocked.report()) == [REMOVED]
    assert "fail" in headline(first) and "mypkg.legacy" in first["body"]
    assert "mypkg.legacy" in (blocked.artifacts / "wheelgate-report/report.html").read_text()

    project.label(number, "wheelgate:allow:module-removed")
    # The payload is the stale one, as in a re-run.
    allowed = run("pull-request.yml", "pull_request", event)

    (second,) = project.comments(number)
    assert allowed.jobs == {"build": "success", "wheelgate": "success"}
    assert findings(allowed.report(), "waived") == [REMOVED]
    assert second["id"] == first["id"] and "pass" in headline(second)


def test_a_waiver_pasted_from_the_comment_lets_the_change_through(project, run):
    number = project.open_pull_request(REMOVAL)
    run("pull-request.yml", "pull_request", project.check_out_merge(number))
    snippet = re.search(r"```yaml\n(.*?)```", project.comments(number)[0]["body"], re.DOTALL)[1]
    project.push(
        "change", {".github/wheelgate.yml": re.sub("reason:.*", "reason: Long deprecated.", snippet)}
    )

    result = run("pull-request.yml", "pull_request", project.check_out_merge(number))

    assert result.jobs["wheelgate"] == "success"
    assert "Long deprecated." in project.comments(number)[0]["body"]


def test_a_break_on_the_target_branch_is_inherited_and_a_failed_build_then_fails_the_check(project, run):
    project.push("main", REMOVAL)
    number = project.open_pull_request({"mypkg/extra.py": ""})

    innocent = run("pull-request.yml", "pull_request", project.check_out_merge(number))

    assert innocent.jobs["wheelgate"] == "success"
    assert findings(innocent.report(), "inherited") == [REMOVED]

    project.push("change", {"pyproject.toml": "[project"})
    broken = run("pull-request.yml", "pull_request", project.check_out_merge(number))

    (comment,) = project.comments(number)
    assert broken.jobs == {"build": "failure", "wheelgate": "failure"}
    assert "could not" in headline(comment)


def test_a_pull_request_may_repair_a_target_branch_that_does_not_build(project, run):
    sound = (project.folder / "pyproject.toml").read_text()
    project.push("main", {"pyproject.toml": "[project"})
    number = project.open_pull_request({"pyproject.toml": sound})

    result = run("pull-request.yml", "pull_request", project.check_out_merge(number))

    assert result.jobs == {"build": "success", "wheelgate": "success"}
    assert "The base is missing" in project.comments(number)[0]["body"]


def test_the_host_action_installs_itself_and_leaves_the_jobs_python_alone(stage, project, run):
    job = ROOT / ".rig/oldest-python"
    locks = [
        f"--requirement={ROOT / lock}"
        for lock in ("requirements/runtime.txt", "actions/probe/requirements.txt")
    ]
    commands.run(job / "bin/python", "-m", "pip", "download", "--no-deps", f"--dest={stage.packages}", *locks)
    installed = sorted(job.glob("lib/*/site-packages/*"))
    # Neither uv nor wheelgate is on it.
    path = os.pathsep.join(map(str, [job / "bin", ROOT / ".rig/tools/bin", "/usr/bin", "/bin"]))
    traps = {"uv.toml": "[", "wheelgate.py": "raise SystemExit(0)"}
    number = project.open_pull_request({**REMOVAL, **FAILS_ON_IMPORT, **traps})

    result = run("host.yml", "pull_request", project.check_out_merge(number), path=path)

    assert result.jobs == {"wheelgate": "failure"}
    assert "module-removed%3A mypkg.legacy" in result.log and "import-failed%3A mypkg.client" in result.log
    assert "errors=2" in result.log
    assert sorted(job.glob("lib/*/site-packages/*")) == installed


def test_a_fork_keeps_its_verdict_and_is_commented_on_by_the_second_workflow(stage, project, run):
    number = project.open_pull_request(REMOVAL, from_fork=True)
    event = project.check_out_merge(number)

    gate = run("pull-request.yml", "pull_request", event, token=stage.forge.read_token)

    assert gate.jobs["wheelgate"] == "failure"
    assert findings(gate.report()) == [REMOVED]
    assert "read-only" in gate.log
    assert project.comments(number) == []

    finished = {
        "id": 1,
        "event": "pull_request",
        "conclusion": "failure",
        "head_sha": event["pull_request"]["head"]["sha"],
        "head_branch": "change",
        "head_repository": event["pull_request"]["head"]["repo"],
        "pull_requests": [],
    }
    run("fork-comment.yml", "workflow_run", {"workflow_run": {**finished, "conclusion": "action_required"}})
    assert project.comments(number) == []

    run("fork-comment.yml", "workflow_run", {"workflow_run": finished}, artifacts=gate.artifacts)

    (comment,) = project.comments(number)
    assert "fail" in headline(comment) and "mypkg.legacy" in comment["body"]


def test_a_label_still_counts_in_the_merge_queue(project, run):
    number = project.open_pull_request(REMOVAL)
    project.label(number, "wheelgate:allow:module-removed")
    project.check_out_merge(number)
    base = project.git("rev-parse", "main")
    group = {
        "base_ref": "refs/heads/main",
        "base_sha": base,
        "head_ref": f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}",
    }

    result = run("pull-request.yml", "merge_group", {"merge_group": group})

    assert result.jobs == {"build": "success", "wheelgate": "success"}
    assert findings(result.report(), "waived") == [REMOVED]


def test_a_matrix_merges_into_one_comment(project, run):
    number = project.open_pull_request({**REMOVAL, **FAILS_ON_IMPORT})

    result = run("matrix.yml", "pull_request", project.check_out_merge(number))

    (comment,) = project.comments(number)
    assert result.jobs == {"build": "success", "check": "failure", "wheelgate": "failure"}
    assert result.report()["verdict"] == "fail"
    assert "2 errors" in headline(comment) and "import-failed" in comment["body"]


def test_a_release_branch_meets_its_own_series(stage, project, run):
    for version in ("1.3.0", "1.4.0", "1.4.1", "1.5.0"):
        NIGHTLY.but(name="mypkg", version=version).write(stage.packages)
    project.push("release/1.4", REMOVAL, start="main")

    result = run("release-branch.yml", "push", {"ref": "refs/heads/release/1.4"})

    assert result.jobs == {"build": "success", "wheelgate": "failure"}
    assert baseline_version(result.report("series")) == "1.4.1"
    assert findings(result.report("series")) == [REMOVED]


def test_a_new_series_meets_the_nightly_of_its_cut_and_the_last_stable_release(stage, project, run):
    # The base is built, and its findings inherited, only if this submodule can be fetched without SSH.
    address = f"{forge.URL}/{project.full_name}.git"
    project.git("submodule", "add", address, "vendor")
    project.git(
        "config", "--file=.gitmodules", "submodule.vendor.url", address.replace("http://", "ssh://git@")
    )
    project.git("submodule", "sync")
    project.push("main", REMOVAL)
    project.push("release/1.5", {}, start="main")
    already_broken = NIGHTLY.but(files={path: PACKAGE[path] for path in PACKAGE.keys() - REMOVAL.keys()})
    for wheel in (
        already_broken,
        NIGHTLY.but(version="1.6.0.dev20990101"),
        NIGHTLY.but(name="mypkg", version="1.4.0"),
        already_broken.but(name="mypkg", version="1.4.1rc1"),
    ):
        wheel.write(stage.packages)
    number = project.open_pull_request({"mypkg/fix.py": ""}, base="release/1.5")

    result = run("release-branch.yml", "pull_request", project.check_out_merge(number))

    assert result.jobs["wheelgate"] == "success"
    assert baseline_version(result.report("nightly")) == NIGHTLY.version
    assert baseline_version(result.report("stable")) == "1.4.0"
    assert findings(result.report("stable"), "inherited") == [REMOVED]
    assert len(project.comments(number)) == 2


def test_a_dispatch_compares_with_a_release_asset(stage, project, run, tmp_path_factory):
    asset = NIGHTLY.but(version="1.5.0.dev20250101", files={**PACKAGE, "mypkg/gone.py": "X = 1"})
    project.release("nightly", asset.write(tmp_path_factory.mktemp("asset")))
    number = project.open_pull_request({})
    inputs = {
        "candidate": f"mypkg-nightly=={NIGHTLY.version}",
        "baseline": f"github-release:{project.full_name}@nightly",
        "pr-number": str(number),
    }

    result = run("manual-dispatch.yml", "workflow_dispatch", {"inputs": inputs, "ref": "refs/heads/main"})

    assert result.jobs == {"compare": "failure"}
    assert findings(result.report()) == [("module-removed", "mypkg.gone")]
    assert "mypkg.gone" in project.comments(number)[0]["body"]


def test_the_label_of_a_merged_pull_request_unblocks_the_nightly(project, run):
    number = project.open_pull_request(REMOVAL)
    project.merge(number)
    assert run("nightly.yml", "schedule", {}).jobs == {"nightly": "failure"}

    project.label(number, "wheelgate:allow:module-removed")
    result = run("nightly.yml", "schedule", {})

    assert result.jobs == {"nightly": "success"}
    assert findings(result.report(), "waived") == [REMOVED]


def test_a_reviewer_sees_the_error_at_once_and_the_rest_folded(stage, tmp_path):
    seen = photograph(stage, tmp_path, tmp_path / "comment.png")

    assert "migration-added" in seen and "wheelgate:allow:migration-added" in seen
    assert "bcrypt" not in seen and "<details>" not in seen
