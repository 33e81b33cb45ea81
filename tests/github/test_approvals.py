"""A merged pull request's label covers the findings that it had, until the baseline has them."""

import pytest

from tests.github.job import BROKEN, CLEAN, LABEL, OLD, PULL
from tests.support.fake_github import Answer
from wheelgate.github import record

# The baseline is of 25 September.
LONG_BEFORE, JUST_BEFORE, AFTER = "2025-09-10T12:00:00Z", "2025-09-24T23:50:00Z", "2025-09-26T12:00:00Z"
WORSE = BROKEN.but(requires=(*BROKEN.requires, "numpy"))
MAIN = {"repository": {"default_branch": "main"}}


@pytest.fixture
def merge(job, github):
    """Gates the pull request, labels and merges it, and leaves the job as that night's."""

    def merge(at=AFTER, *, gated=True, label=LABEL, inputs=(), **more):
        if gated:
            job.run(**dict(inputs))
        github.add_pull(PULL, labels=[label], merged_at=at, merge_commit_sha="merged", **more)
        job.on("schedule")

    return merge


def active(job, **inputs):
    job.run(**inputs)
    findings = job.report["comparisons"][0]["findings"]
    return [each["subject"] for each in findings if (each["status"], each["severity"]) == ("active", "error")]


@pytest.mark.parametrize(("at", "left"), [(AFTER, []), (JUST_BEFORE, []), (LONG_BEFORE, ["ray"])])
def test_a_merge_between_the_nightlys_checkout_and_its_upload_counts(job, merge, at, left):
    merge(at)
    assert active(job) == left


@pytest.mark.parametrize("event", ["schedule", "push"])
def test_another_finding_of_the_rule_is_not_covered(job, merge, event):
    merge()
    job.build(WORSE)
    job.on(event, sha="merged")
    assert active(job) == ["numpy"]
    assert "covers only the findings" in " ".join(job.report["notes"])


def test_the_push_of_the_merge_keeps_the_record(job, merge):
    merge()
    job.build(WORSE)
    job.on("push", sha="merged")
    job.run()
    job.on("schedule")
    assert "numpy" in job.comment
    assert active(job) == ["numpy"]


def test_an_inherited_finding_is_not_approved(job, merge):
    job.build(BROKEN, "base")
    job.build(WORSE)
    merge(inputs={"base": "base", "comment_key": "linux"})
    assert active(job) == ["ray"]


@pytest.mark.parametrize(
    ("at", "baseline", "left"),
    [
        (AFTER, OLD.version, ["ray"]),
        (AFTER, "1.0.dev20250926", []),
        (JUST_BEFORE, "1.0.dev20250926", ["ray"]),
    ],
)
def test_the_subject_is_enough_only_against_another_baseline_that_lacks_the_merge(
    job, merge, at, baseline, left
):
    merge(at)
    job.build(CLEAN.but(requires=("click<9", "ray>=2")))
    job.build(OLD.but(version=baseline), "old")
    assert active(job) == left


@pytest.mark.parametrize(
    ("name", "event", "ref"),
    [
        ("release", {"release": {"target_commitish": "main"}}, "refs/tags/v1.1"),
        ("release", {"release": {"target_commitish": "a" * 40}, **MAIN}, "refs/tags/v1.1"),
        ("push", MAIN, "refs/tags/v1.1"),
        ("workflow_dispatch", {}, "refs/heads/main"),
        ("workflow_dispatch", MAIN, "refs/tags/v1.1"),
        ("repository_dispatch", {}, "refs/heads/main"),
        ("workflow_run", {"workflow_run": {"event": "workflow_dispatch", "head_branch": "main"}}, ""),
        ("pull_request", {"action": "closed", "pull_request": {"number": 8}}, "refs/heads/main"),
    ],
)
def test_every_trigger_that_gates_a_release(job, github, merge, name, event, ref):
    merge()
    github.add_pull(8, merged_at=AFTER)
    job.build(WORSE)
    job.on(name, event, ref, sha="bumped")
    assert active(job) == ["numpy"]


@pytest.mark.parametrize("ref", ["refs/tags/v1.1", "refs/heads/release/1.1"])
@pytest.mark.parametrize(("history", "left"), [(["merged"], []), ([], ["ray"])])
def test_a_tag_or_release_branch_counts_the_merges_in_its_history(job, github, merge, ref, history, left):
    merge()
    github.history["cut"] = history
    job.on("push", MAIN, ref, sha="cut")
    assert active(job) == left


def test_a_stable_baseline_may_lack_a_merge_of_weeks_before(job, github, merge):
    merge(LONG_BEFORE)
    wheel = job.build(OLD.but(version="1.0.1"), "old")
    github.add_release("v1.0.1", {wheel.name: wheel.read_bytes()})
    assert active(job, baseline="github-release:acme/pkg@v1.0.1") == []


def test_the_merge_queue_records_too(job, merge):
    job.on("merge_group", {"merge_group": {"head_ref": f"refs/heads/gh-readonly-queue/main/pr-{PULL}-abc"}})
    merge(JUST_BEFORE)
    assert active(job) == []


def test_a_dispatch_for_a_pull_request_records_nothing(job, merge):
    job.on("workflow_dispatch")
    merge(inputs={"pr_number": PULL}, files=["README.md"])
    assert active(job) == ["ray"]


@pytest.mark.parametrize("flaw", ["author", "commit", "size"])
def test_a_record_by_someone_else_or_of_another_commit_or_too_large_is_none(
    job, github, merge, monkeypatch, flaw
):
    if flaw == "size":
        monkeypatch.setattr(record, "MAX_FINDINGS", 1)
    merge(files=["README.md"], head="later" if flaw == "commit" else "head")
    if flaw == "author":
        github.comments[0]["user"] = {"login": "someone", "type": "User"}
    assert active(job) == ["ray"]


@pytest.mark.parametrize("at", [AFTER, JUST_BEFORE])
@pytest.mark.parametrize(
    ("file", "left"),
    [
        (
            {"filename": "pkg/extras.py", "patch": '@@\n     "numpy",\n+    "Ray",\n+    "numpyro<1",'},
            ["numpy"],
        ),
        ({"filename": "pyproject.toml", "patch": '@@\n+"array"'}, ["numpy", "ray"]),
        ({"filename": "pyproject.toml"}, []),
        ({"filename": "README.md"}, ["numpy", "ray"]),
    ],
)
def test_without_a_record_a_requirement_is_looked_for_in_the_change(job, merge, at, file, left):
    merge(at, gated=False, files=[file])
    job.build(WORSE)
    assert sorted(active(job)) == left


def test_without_a_record_a_module_is_looked_for_among_the_files(job, merge):
    job.build(OLD.but(files={**OLD.files, "pkg/a.py": "A = 1", "pkg/b.py": "def b(): ..."}), "old")
    job.build(CLEAN)
    merge(gated=False, label="wheelgate:allow:module-removed", files=["src/pkg/a.py"])
    assert active(job) == ["pkg.b"]


@pytest.mark.parametrize("route", ["comments", "files"])
def test_a_failed_request_approves_nothing(job, github, merge, route):
    merge(gated=False)
    github.fail(route, Answer(500), times=9)
    result = job.run()
    assert (result.code, len(result.annotations("warning"))) == (1, 1)
