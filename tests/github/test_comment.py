import pytest

from tests.github.job import BROKEN, CLEAN, PULL
from tests.support.fake_github import NOT_FOUND, SILENCE, Answer

MARKED = "<!-- wheelgate -->\nwheelgate passed"
PERSON = {"login": "maintainer", "type": "User"}
OTHER_APP = {"login": "other[bot]", "type": "Bot"}
# Gitea's accounts have no type, and a token without read:user cannot ask for its own name.
NAMELESS = {"login": "ci"}


def test_the_comment_is_found_on_a_later_page(job, github):
    for _ in range(250):
        github.add_comment(PULL, "Looks good.", PERSON)
    own = github.add_comment(PULL, MARKED)
    job.run()
    assert len(github.comments) == 251
    assert "failed" in own["body"]


@pytest.mark.parametrize("account", [None, PERSON, {"login": "gate[bot]", "type": "Bot"}, NAMELESS])
@pytest.mark.parametrize(
    "forger", [{"login": "gitea-actions", "type": "User"}, OTHER_APP, {"login": "forger"}]
)
def test_every_kind_of_token_updates_its_own_comment_and_no_forgery(job, github, account, forger):
    github.account = account or github.account
    github.add_comment(PULL, MARKED, forger)
    job.run()
    first = github.comments[1]["id"]
    job.build(CLEAN)
    job.run(comment="on-failure")
    forged, own = github.comments
    assert forged["body"] == MARKED
    assert own["id"] == first
    assert "passed" in own["body"]
    assert len(github.seen("POST .*/comments")) == (2 if account is NAMELESS else 1)


def test_a_quoted_marker_is_not_ours(job, github):
    quoting = github.add_comment(PULL, f"Another step says: {MARKED}")
    job.run()
    assert quoting["body"].endswith(MARKED)
    assert len(github.comments) == 2


def test_keys_keep_comments_apart(job, github):
    keys = ["", "a", "ab", "a b", "a-b", "x --> <b>", "é" * 500]
    for key in keys * 2:
        job.run(comment_key=key)
    markers = [each["body"].splitlines()[0] for each in github.comments]
    assert len(set(markers)) == len(markers) == len(keys)
    assert all(marker.count("--") == 2 and marker.count(">") == 1 for marker in markers)


def test_on_failure_posts_no_pass_but_takes_back_a_failure(job, github):
    job.inputs["comment"] = "on-failure"
    job.build(CLEAN)
    job.run()
    assert github.comments == []
    job.build(BROKEN)
    job.run()
    assert "failed" in job.comment
    job.build(CLEAN)
    job.run()
    assert "passed" in job.comment


def test_never_does_not_touch_comments(job, github):
    assert job.run(comment="never").code == 1
    assert not github.seen("comments")


@pytest.mark.parametrize(("wheel", "code"), [(BROKEN, 1), (CLEAN, 0)])
def test_a_read_only_token_costs_one_line(job, github, wheel, code):
    github.read_only = True
    job.build(wheel)
    result = job.run()
    (warning,) = result.annotations("warning")
    assert (result.code, len(result.annotations("error"))) == (code, code)
    assert "read-only" in warning
    assert result.summary.count("read-only") == 1
    assert len(github.seen("POST")) == 1


def test_no_token_is_told(job, github):
    assert "github-token is empty" in job.run(github_token="").annotations("warning")[0]
    assert not github.seen("comments")


@pytest.mark.parametrize("answer", [Answer(502), Answer(None), Answer(201, b"{")])
@pytest.mark.parametrize("took_effect", [True, False])
def test_a_failed_post_ends_in_exactly_one_comment(job, github, answer, took_effect):
    github.fail("POST", answer, after_acting=took_effect)
    assert not job.run().annotations("warning")
    assert "failed" in job.comment
    assert len(github.seen("POST")) == (1 if took_effect else 2)


def test_a_post_that_timed_out_is_not_repeated(job, github):
    job.environment["WHEELGATE_TIMEOUT"] = "1"
    github.fail("POST", SILENCE)
    assert "timed out" in job.run().annotations("warning")[0]
    assert len(github.seen("POST")) == 1


def test_posting_gives_up(job, github):
    github.fail("POST", Answer(500), times=20)
    assert "Could not comment" in job.run().annotations("warning")[0]
    assert len(github.seen("POST")) == 3


@pytest.mark.parametrize("route", ["GET .*/comments", "GET .*/user"])
def test_nothing_is_posted_unless_the_old_comment_can_be_told(job, github, route):
    job.run()
    github.fail(route, Answer(500), times=20)
    assert job.run().annotations("warning")
    assert len(github.seen("POST")) == 1


def test_a_broken_update_is_sent_again(job, github):
    github.add_comment(PULL, MARKED)
    github.fail("PATCH", Answer(None))
    job.run()
    assert "failed" in job.comment


def test_a_comment_deleted_meanwhile_is_posted_anew(job, github):
    github.add_comment(PULL, MARKED)
    github.fail("PATCH", NOT_FOUND)
    job.run()
    assert "failed" in github.comments[-1]["body"]


def test_copies_left_by_racing_runs_are_removed(job, github):
    first, _ = (github.add_comment(PULL, MARKED) for _ in range(2))
    job.run()
    assert github.comments == [first]
    assert "failed" in job.comment


def test_a_rerun_for_an_old_commit_leaves_the_newer_comment(job, github):
    old_event = {"pull_request": github.pulls[PULL]}
    job.on("pull_request", {"pull_request": github.add_pull(PULL, head="newer")})
    job.run()
    job.on("pull_request", old_event)
    job.build(CLEAN)
    result = job.run()
    assert result.code == 0
    assert "moved on" in result.summary
    assert "failed" in job.comment


def test_a_huge_report_fits(job):
    job.build(CLEAN.but(requires=tuple(f"a-rather-long-name-for-requirement-{n}" for n in range(1500))))
    result = job.run()
    assert result.outputs["errors"] == "1500"
    assert len(job.comment) < 65_536
    assert len(result.summary.encode()) < 2**20
