"""Which pull request each event belongs to, and whose labels count."""

import pytest

from tests.github.job import LABEL, OLD, PULL
from tests.support.fake_github import NOT_FOUND, Answer

BEFORE_BASELINE, AFTER_BASELINE = "2025-09-24T12:00:00Z", "2025-09-26T12:00:00Z"


@pytest.mark.parametrize(
    ("name", "event", "ref", "inputs"),
    [
        ("pull_request_target", {"pull_request": {"number": PULL}}, "refs/heads/main", {}),
        ("pull_request", {}, f"refs/pull/{PULL}/merge", {}),
        ("issue_comment", {"issue": {"number": PULL, "pull_request": {}}}, "refs/heads/main", {}),
        (
            "merge_group",
            {"merge_group": {"head_ref": f"refs/heads/gh-readonly-queue/a/pr-1-b/pr-{PULL}-abc"}},
            "",
            {},
        ),
        ("workflow_dispatch", {}, "refs/heads/main", {"pr_number": f"#{PULL}"}),
    ],
)
def test_the_pull_request_is_found(job, github, name, event, ref, inputs):
    github.add_pull(PULL, labels=["bug", LABEL.upper()])
    job.on(name, event, ref)
    assert job.run(**inputs).code == 0
    assert "passed" in job.comment


@pytest.mark.parametrize("name", ["workflow_dispatch", "schedule", "push", "release"])
def test_without_a_pull_request_there_is_a_summary_and_no_complaint(job, github, name):
    job.on(name, ref="refs/heads/pr-7-lookalike")
    result = job.run()
    assert (result.code, github.comments, result.annotations("warning")) == (1, [], [])
    assert "ray" in result.summary
    assert LABEL not in result.summary


def test_an_unreadable_event_is_a_warning(job, tmp_path):
    (tmp_path / "event.json").write_text("{")
    assert "read the event" in job.run().annotations("warning")[0]
    assert "failed" in job.comment


@pytest.mark.parametrize("api_is_down", [False, True])
def test_a_label_in_a_replayed_event_counts_for_nothing(job, github, api_is_down):
    job.on("pull_request", {"pull_request": github.add_pull(PULL, labels=[LABEL])})
    github.add_pull(PULL)
    github.fail("GET", Answer(500), times=50 * api_is_down)
    assert job.run().code == 1


def test_the_live_pull_request_stands_in_for_its_label_list(job, github):
    github.add_pull(PULL, labels=[LABEL])
    github.fail("labels", NOT_FOUND)
    assert job.run().code == 0


def test_a_label_waives_only_the_rule_that_it_names(job, github):
    github.add_pull(PULL, labels=["wheelgate:allow:*", "wheelgate:allow:dependency-unpined"])
    assert job.run().code == 1
    assert f"did you mean `{LABEL}`" in job.comment


def test_the_policy_can_turn_labels_off(job, github):
    github.add_pull(PULL, labels=[LABEL])
    job.write("wheelgate.yml", "labels: false")
    assert job.run().code == 1
    assert "turns them off" in job.comment
    assert LABEL not in job.comment


@pytest.mark.parametrize(
    ("pull", "code"),
    [
        ({"merged_at": BEFORE_BASELINE, "base": "release/1.4"}, 0),
        ({"merged_at": AFTER_BASELINE, "base": "main"}, 1),
        ({"base": "release/1.4"}, 1),
        ({"base": "release/1.4", "state": "closed"}, 1),
    ],
)
def test_a_push_takes_labels_only_from_what_was_merged_into_its_branch(job, github, pull, code):
    github.add_pull(PULL, labels=[LABEL], merge_commit_sha="pushed", **pull)
    job.on("push", ref="refs/heads/release/1.4", sha="pushed")
    assert job.run().code == code
    assert len(github.comments) == 1 - code


def test_a_tag_belongs_to_the_branch_that_its_commit_was_merged_into(job, github):
    github.add_pull(PULL, merge_commit_sha="tagged", merged_at=AFTER_BASELINE)
    github.add_pull(3, labels=[LABEL], merged_at=AFTER_BASELINE)
    job.on("push", ref="refs/tags/v1.1", sha="tagged")
    assert job.run().code == 0


def test_gitea_names_a_commits_pull_request_elsewhere(job, github):
    pull = github.add_pull(PULL, labels=[LABEL], merged_at=BEFORE_BASELINE)
    github.fail("commits/pushed/pulls$", NOT_FOUND)
    github.fail("commits/pushed/pull$", Answer(200, pull))
    job.on("push", sha="pushed")
    assert job.run().code == 0


@pytest.mark.parametrize(
    ("name", "pull", "code"),
    [
        ("schedule", {"merged_at": AFTER_BASELINE}, 0),
        ("push", {"merged_at": AFTER_BASELINE}, 0),
        ("schedule", {"merged_at": BEFORE_BASELINE, "updated_at": AFTER_BASELINE}, 1),
        ("schedule", {"merged_at": AFTER_BASELINE, "base": "other"}, 1),
        ("schedule", {"state": "closed", "updated_at": AFTER_BASELINE}, 1),
        ("pull_request", {"merged_at": AFTER_BASELINE}, 1),
        ("workflow_dispatch", {"merged_at": AFTER_BASELINE}, 0),
    ],
)
def test_a_merged_label_does_not_deadlock_the_nightly(job, github, name, pull, code):
    github.add_pull(3, labels=[LABEL], **pull)
    job.on(name)
    result = job.run()
    assert result.code == code
    assert ("merged since the baseline" in result.summary) == (code == 0)


def test_merged_pull_requests_are_paged_back_to_the_baseline_and_no_further(job, github):
    for number in range(100, 700):
        github.add_pull(number, merged_at="2025-09-27T00:00:00Z" if number < 250 else "2025-09-01T00:00:00Z")
    github.add_pull(3, labels=[LABEL], merged_at=AFTER_BASELINE)
    job.on("schedule")
    assert job.run().code == 0
    assert len(github.seen("GET .*/pulls$")) == 3


@pytest.mark.parametrize(("merged_at", "code"), [("2025-09-25T02:00:00Z", 1), ("2025-09-25T04:00:00Z", 0)])
def test_the_time_of_publication_beats_the_day_in_the_version(job, github, merged_at, code):
    wheel = job.build(OLD, "old")
    github.add_release("nightly", {wheel.name: wheel.read_bytes()}, created_at="2025-09-25T03:00:00Z")
    github.add_pull(3, labels=[LABEL], merged_at=merged_at)
    job.on("schedule")
    assert job.run(baseline="github-release:acme/pkg@nightly").code == code


def test_an_undated_baseline_is_pointed_out(job, github):
    job.build(OLD.but(version="1.0"), "old")
    github.add_pull(3, labels=[LABEL], merged_at=AFTER_BASELINE)
    job.on("schedule")
    result = job.run()
    assert result.code == 1
    assert "has no date" in result.summary
