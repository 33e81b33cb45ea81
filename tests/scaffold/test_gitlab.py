"""The job that `init` writes for GitLab."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scaffold.test_builds import GITLAB, package, shell
from tests.scaffold.trees import PROJECT, commit, git, init, lay_out
from tests.support.running import pair, wheelgate
from tests.support.wheels import WheelSpec
from tests.support.workflows import read_yaml
from wheelgate.policy.loading import load_policy

MERGE_REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"'
DEFAULT, BRANCH = "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH", "$CI_COMMIT_BRANCH"
RULES = {
    "merge request": [MERGE_REQUEST, DEFAULT],
    "branch": [DEFAULT, BRANCH],
    "either": [MERGE_REQUEST, DEFAULT, BRANCH],
}
TESTS = "tests: {script: pytest}\n"
ON_REQUESTS = f"[{{if: '{MERGE_REQUEST}'}}]"


def job(keys):
    return f"tests: {{script: pytest, {keys}}}\n"


@pytest.mark.parametrize(
    ("remote", "files"),
    [("git@gitlab.example.com:a/b.git", {}), ("https://example.com/a/b", {".gitlab-ci.yml": ""})],
)
def test_a_gitlab_repository_gets_a_gitlab_job(remote, files):
    git("init")
    git("remote", "add", "origin", remote)

    assert "Include .gitlab/wheelgate.yml" in init({**PROJECT, **files}, "--offline")
    assert not Path(".github").exists()
    assert load_policy().folder == "wheelgate.d"
    assert init({}, "--offline").count("Kept") == 2


@pytest.mark.parametrize(
    ("text", "kind", "stage"),
    [
        (TESTS, "branch", "test"),
        ("stages: [.pre, check, ship]\n" + job("stage: check"), "branch", "check"),
        ("stages: [build, test]\n" + TESTS, "branch", "test"),
        (
            TESTS + f"ship: {{script: a, rules: [{{if: $CI_COMMIT_TAG}}, {{if: '{DEFAULT}'}}]}}",
            "branch",
            "test",
        ),
        (TESTS + f".unused: {{rules: {ON_REQUESTS}}}", "branch", "test"),
        (TESTS + f"last: {{script: a, stage: .post, rules: {ON_REQUESTS}}}", "branch", "test"),
        (job(f"rules: [{{if: '{MERGE_REQUEST}', when: never}}, {{when: always}}]"), "branch", "test"),
        (job("only: [branches]"), "branch", "test"),
        (job("except: [tags]"), "branch", "test"),
        ("workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}\n" + job(f"rules: {ON_REQUESTS}"), "branch", "test"),
        (f"workflow: {{rules: {ON_REQUESTS}}}\n" + job("rules: [{if: $CI_COMMIT_BRANCH}]"), "branch", "test"),
        ("workflow: {name: a}\n" + TESTS, "branch", "test"),
        ("include: [{local: .gitlab/wheelgate.yml}]\n" + TESTS, "branch", "test"),
        ("spec: {inputs: {}}\n---\n" + TESTS, "branch", "test"),
        (job(f"rules: {ON_REQUESTS}"), "merge request", "test"),
        (job("rules: [{when: on_success}]"), "merge request", "test"),
        (job("rules: [{if: $CI_COMMIT_TAG || $CI_MERGE_REQUEST_IID}]"), "merge request", "test"),
        (job("only: [merge_requests, main]"), "merge request", "test"),
        (f"workflow: {{rules: {ON_REQUESTS}}}\n" + TESTS, "merge request", "test"),
        (
            f".a: {{rules: {ON_REQUESTS}}}\n.b: {{extends: .a}}\n" + job("extends: [.b]"),
            "merge request",
            "test",
        ),
        (f".a: &a {{rules: {ON_REQUESTS}}}\n" + job("<<: *a"), "merge request", "test"),
        (TESTS + "---\n", "branch", "test"),
        ("include: [ci/tests.yml, later.yml]", "branch", "check"),
        (
            f".a: {{rules: {ON_REQUESTS}}}\n.b: {{rules: [{{if: {BRANCH}}}]}}\n.c: {{extends: .b}}\n"
            + job("extends: [.a, .c]"),
            "branch",
            "test",
        ),
        ("include: .", "either", ".post"),
        ("include: .gitlab-ci.yml", "either", ".post"),
        ("stages: &a [*a]", "either", ".post"),
        ("include: /ci/*.yml", "merge request", "verify"),
        (job(f"rules: [{{if: '{MERGE_REQUEST}', changes: [docs/*]}}]"), "either", ".post"),
        (job("rules: [{if: $NIGHTLY}]"), "either", ".post"),
        (f".a: {{rules: {ON_REQUESTS}}}\n" + job("rules: !reference [.a, rules]"), "either", ".post"),
        ("include: [{template: Jobs/SAST.gitlab-ci.yml}]\n" + TESTS, "either", ".post"),
        ("include: https://example.com/ci.yml\n" + TESTS, "either", ".post"),
        ("include: {project: a/b, file: ci.yml}", "either", ".post"),
        ("tests: [", "either", ".post"),
    ],
)
def test_the_job_joins_the_pipeline_that_the_project_has(text, kind, stage):
    included = {"ci/tests.yml": "stages: [verify]\n" + job(f"stage: verify, rules: {ON_REQUESTS}")}
    included["later.yml"] = "stages: [check]\n" + job(f"stage: check, rules: [{{if: {BRANCH}}}]")

    said = init({**PROJECT, **included, ".gitlab-ci.yml": text}, "--offline", "--forge=gitlab")

    written = read_yaml(GITLAB)
    rules = written["wheelgate"]["rules"]
    assert (list(written), written["wheelgate"]["stage"]) == (["wheelgate"], stage)
    assert [each["if"] for each in rules] == RULES[kind]
    assert [each["if"] for each in rules if each.get("allow_failure")] == [DEFAULT]
    assert f"in the stage `{stage}`" in said


def test_tests_that_the_projects_own_merge_request_pipeline_lacks_are_pointed_out():
    text = TESTS + f"lint: {{script: ruff, rules: {ON_REQUESTS}}}"

    assert "leave out `tests`." in init({**PROJECT, ".gitlab-ci.yml": text}, "--offline", "--forge=gitlab")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_projects_file_may_be_saved_on_windows(encoding):
    Path(".gitlab-ci.yml").write_text("stages: [check]\n" + job("stage: check"), encoding, newline="\r\n")

    init(PROJECT, "--offline", "--forge=gitlab")

    assert read_yaml(GITLAB)["wheelgate"]["stage"] == "check"


@pytest.mark.parametrize("text", [None, "", "include: .gitlab/wheelgate.yml"])
def test_without_a_pipeline_the_projects_later_jobs_join_ours(text):
    init(PROJECT | ({} if text is None else {".gitlab-ci.yml": text}), "--offline", "--forge=gitlab")

    written = read_yaml(GITLAB)

    assert written["workflow"]["rules"][-1] == {"when": "always"}
    assert [each["if"] for each in written["wheelgate"]["rules"]] == RULES["merge request"]


@pytest.mark.rig
@pytest.mark.parametrize(
    "files", [{}, {".gitlab-ci.yml": TESTS}, {".gitlab-ci.yml": "include: a", ".gitmodules": ""}]
)
def test_the_job_fits_gitlabs_schema(files):
    init({**PROJECT, **files}, "--offline", "--forge=gitlab")

    said = subprocess.check_output(
        [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.gitlab-ci", GITLAB]
    )

    assert said.startswith(b"ok")


@pytest.mark.rig
def test_the_job_runs_in_each_kind_of_pipeline(tmp_path_factory):
    """The default branch has lost an extra, and the change adds a requirement without a cap."""
    old = WheelSpec(extras=("gpu",)).write(tmp_path_factory.mktemp("old"))
    package(".", WheelSpec())
    lay_out({"wheelgate.yml": f"baseline: {old}"})
    init({}, "--offline", "--forge=gitlab")
    commit()
    git("branch", "--move", "trunk")
    git("remote", "add", "origin", ".")

    def pipeline(**variables):
        script = "\n".join(read_yaml(GITLAB)["wheelgate"]["script"])
        ran = shell(f"rm -rf dist\n{script}", CI_DEFAULT_BRANCH="trunk", **variables)
        issues = json.loads(Path("wheelgate-quality.json").read_text())
        return ran, {each["check_name"]: each["fingerprint"] for each in issues}

    _, on_target = pipeline(CI_COMMIT_BRANCH="trunk")
    package(".", WheelSpec(requires=("loose",)))
    on_branch, issues = pipeline(CI_COMMIT_BRANCH="topic")
    allowed, _ = pipeline(
        CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD",
        CI_MERGE_REQUEST_LABELS="a b,wheelgate:allow:dependency-unpinned",
    )
    misspelt, _ = pipeline(
        CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD", CI_MERGE_REQUEST_LABELS="wheelgate:allow:dependency-unpined"
    )

    assert list(on_target) == ["extra-removed"] and on_target.items() < issues.items()
    assert (on_branch.returncode, "1 error, 1 inherited" in on_branch.stdout) == (1, True)
    assert (allowed.returncode, misspelt.returncode) == (0, 1)
    assert "names no rule" in misspelt.stdout


def test_labels_count_as_on_github():
    def checked(labels):
        return wheelgate("check", *wheels, "--format=json", f"--labels={labels}")

    wheels = pair()
    misspelt = checked("-x,Wheelgate:Allow: Extra-Removed,wheelgate:allow:extar-removed")
    assert misspelt.statuses["gpu"] == "waived"
    assert "did you mean `wheelgate:allow:extra-removed`?" in " ".join(misspelt.json["notes"])

    Path("wheelgate.yml").write_text("labels: false")
    refused = checked("wheelgate:allow:extra-removed")
    assert refused.statuses["gpu"] == "active"
    assert "the policy turns them off" in " ".join(refused.json["notes"])
