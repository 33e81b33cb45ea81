"""The `reports` input: a matrix's last job, and the `workflow_run` commenter for forks."""

import json

import pytest

from tests.github.job import BROKEN, CLEAN, LABEL, PULL, WAIVER
from tests.support.fake_github import REPOSITORY, Answer

FORK = "contributor/pkg"


def save(job, leg, wheel=BROKEN):
    job.build(wheel)
    job.run(comment="never", report_dir=f"reports/{leg}")
    return job.workspace / "reports" / leg / "report.json"


def after_run(job, **run):
    facts = {
        "event": "pull_request",
        "head_sha": "head",
        "head_branch": "topic",
        "pull_requests": [],
        "id": 41,
    }
    job.on("workflow_run", {"workflow_run": {**facts, "head_repository": {"full_name": FORK}, **run}})


@pytest.fixture
def artifact(job, github):
    """A failing report, as a fork's run uploads it."""
    github.add_pull(PULL, home=FORK)
    path = save(job, "fork")
    after_run(job)
    job.inputs["reports"] = "reports"
    return path


def test_legs_merge_into_one_comment_that_shows_a_shared_finding_once(job):
    for platform in ("linux_x86_64", "win_amd64"):
        save(job, platform, BROKEN.but(tag=f"py3-none-{platform}"))
    result = job.run(reports="reports/linux*/*.json\nreports/win_amd64", expect_reports=2)
    assert (result.code, result.outputs["errors"], len(result.annotations("error"))) == (1, "1", 1)
    assert "1 error" in job.comment
    assert len(job.report["comparisons"]) == 2


@pytest.mark.parametrize("other", [None, "", '{"schema_version": 1, "verdict": "pass", "comparisons": []}'])
def test_a_missing_or_broken_leg_is_no_pass(job, other):
    save(job, "good", CLEAN)
    if other is not None:
        job.write("reports/other/report.json", other)
    assert job.run(reports="reports", expect_reports=2).code == 2
    assert "could not check" in job.comment


def test_an_earlier_merge_is_no_jobs_report(job):
    save(job, "only")
    inputs = {"reports": "reports", "report_dir": "reports/merged"}
    assert job.run(**inputs, expect_reports="1").code == 1

    assert job.run(**inputs, expect_reports="2").code == 2


def test_the_report_to_merge_may_lie_in_the_report_dir(job):
    job.run()
    assert job.run(reports="wheelgate-report").code == 1


@pytest.mark.parametrize(("policy", "code"), [("labels: true", 0), ("labels: false", 1), (None, 1)])
def test_a_merging_job_without_a_checkout_asks_the_api_whether_labels_count(job, github, policy, code):
    job.write("wheelgate.yml", policy or "")
    save(job, "only")
    (job.workspace / "wheelgate.yml").unlink()
    github.refs["main"] = {"wheelgate.yml": policy} if policy else {}
    job.environment["GITHUB_SHA"] = "main"
    github.add_pull(PULL, labels=[LABEL])
    assert job.run(reports="reports").code == code


def test_the_commenter_finds_a_forks_pull_request_by_the_runs_commit(job, github, artifact):
    github.add_pull(8, home="bystander/pkg", updated_at="2026-01-01T00:00:00Z")
    github.add_pull(9, home=FORK, head="other", updated_at="2026-01-01T00:00:00Z")
    assert job.run().code == 1
    assert [each["on"] for each in github.comments] == [PULL]
    assert "/actions/runs/41)" in job.comment


def test_the_commenter_takes_the_events_pull_request_if_it_has_that_commit(job, github, artifact):
    github.add_pull(PULL)
    after_run(
        job, pull_requests=[{"number": 99}, {"number": PULL}], head_repository={"full_name": REPOSITORY}
    )
    job.run()
    assert "failed" in job.comment


@pytest.mark.parametrize("other", [{"head": "other", "home": FORK}, {"home": "bystander/pkg"}])
def test_an_artifact_cannot_claim_another_pull_request(job, github, artifact, other):
    github.add_pull(8, labels=[LABEL], **other)
    result = job.run(pr_number=8)
    assert (result.code, github.comments) == (1, [])
    assert "not the run's commit" in result.annotations("warning")[0]
    job.run(pr_number=PULL)
    assert "failed" in job.comment


def test_a_run_that_the_pull_request_has_left_behind_gets_no_comment(job, github, artifact):
    github.add_pull(PULL, home=FORK, head="newer")
    assert "no longer the head" in job.run().annotations("warning")[0]
    assert github.comments == []


@pytest.mark.parametrize(
    ("in_report", "in_finding"),
    [
        ({}, {}),
        ({"fail_on": "never", "notes": ["Trust me."]}, {}),
        ({}, {"status": "waived"}),
        ({}, {"status": "waived", "waiver": {"reason": "Trust me.", "origin": "policy"}}),
        ({}, {"status": "waived", "waiver": {"reason": "Trust me.", "origin": "label"}}),
    ],
)
def test_an_artifact_cannot_pass_itself(job, artifact, in_report, in_finding):
    report = json.loads(artifact.read_text()) | {"verdict": "pass"} | in_report
    report["comparisons"][0]["findings"][0] |= in_finding
    artifact.write_text(json.dumps(report))
    assert job.run().code == 1
    assert "Trust me" not in job.comment


def test_the_commenter_reads_labels_live(job, github, artifact):
    github.add_pull(PULL, home=FORK, labels=[LABEL])
    assert job.run().code == 0
    github.fail("contents", Answer(500), times=20)
    assert job.run().code == 1


@pytest.mark.parametrize(
    ("ref", "inputs", "code"), [("main", {}, 0), ("head", {}, 0), ("head", {"policy_ref": "main"}, 1)]
)
def test_a_waiver_stands_if_the_policy_that_gates_has_it(job, github, ref, inputs, code):
    github.add_pull(PULL, home=FORK, files=["wheelgate.yml"] if ref == "head" else [])
    github.refs[ref] = {"wheelgate.yml": WAIVER}
    job.write("wheelgate.yml", WAIVER)
    save(job, "fork")
    (job.workspace / "wheelgate.yml").unlink()
    after_run(job)
    assert job.run(reports="reports", **inputs).code == code
    assert ("edits the policy" in job.comment) == (ref == "head")


def test_the_target_branchs_policy_beats_one_that_came_with_the_artifact(job, github):
    github.add_pull(PULL, home=FORK)
    github.refs["main"] = {"wheelgate.yml": "labels: true"}
    job.write("wheelgate.yml", WAIVER)
    save(job, "fork")
    after_run(job)
    assert job.run(reports="reports").code == 1
    assert "claims 1 waiver that the policy does not have" in job.comment


def test_a_run_after_the_nightly_build_counts_merged_labels(job, github):
    github.add_pull(3, labels=[LABEL], merged_at="2025-09-26T12:00:00Z")
    after_run(job, event="schedule", head_branch="main", head_repository={"full_name": REPOSITORY})
    assert (job.run().code, github.comments) == (0, [])
