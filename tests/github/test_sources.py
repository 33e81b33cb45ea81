import io
import random
import time
from pathlib import Path

import pytest

import wheelgate
from tests.support.fake_github import TOKEN, Answer
from tests.support.wheels import WheelSpec, write_zip
from wheelgate.net import ranges
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver

RELEASE = "github-release:acme/pkg@nightly"
ARTIFACT = "github-artifact:acme/pkg/nightly.yml/wheels"


@pytest.fixture
def check(github, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    candidate = WheelSpec(version="9").write(tmp_path)
    return lambda source, **options: wheelgate.check(candidate, source, **options).comparisons[0].baseline


def wheel(version, **more):
    spec = WheelSpec(version=version, **more)
    return {spec.filename: write_zip(io.BytesIO(), spec.members()).getvalue()}


def zipped(version):
    files = {f"dist/{name}": content for name, content in wheel(version).items()}
    return {"logs": b"", "wheels": write_zip(io.BytesIO(), {**files, "notes.txt": b""}).getvalue()}


def day(number):
    return f"2025-09-{number:02}T03:00:00Z"


def test_a_release_asset_comes_from_another_host_that_never_sees_the_token(check, github):
    github.add_release("nightly", {"pkg-1.tar.gz": b"", **wheel("1"), **wheel("5", name="other")}, day(25))
    baseline = check(RELEASE)
    assert (baseline.version, baseline.verified, baseline.published.day) == ("1", True, 25)
    assert "signature" not in baseline.source
    assert all("Authorization" in each.headers for each in github.requests)
    assert ["Authorization" in each.headers for each in github.storage_requests] == [False]


def test_an_asset_listed_on_another_host_does_not_get_the_token(check, github):
    (asset,) = github.add_release("nightly", wheel("1"))
    del asset["url"], asset["digest"]
    asset["browser_download_url"] = f"{github.storage}/{asset['id']}"
    assert check(RELEASE).verified is False
    assert ["Authorization" in each.headers for each in github.storage_requests] == [False]


def test_an_overwritten_asset_is_fetched_anew(check, github):
    github.add_release("nightly", wheel("1"))
    first = check(RELEASE)
    github.add_release("nightly", wheel("1", files={"pkg/__init__.py": "# rebuilt"}))
    assert check(RELEASE).sha256 != first.sha256


def test_latest_is_the_latest_release_unless_a_tag_has_that_name(check, github):
    github.add_release("builds/v1", wheel("1"))
    assert check("github-release:acme/pkg@builds/v1").version == "1"
    assert check("github-release:acme/pkg@latest").version == "1"
    github.add_release("latest", wheel("2"))
    github.add_release("v3", wheel("3"))
    assert check("github-release:acme/pkg@latest").version == "2"


def test_a_wrong_digest_is_refused(check, github):
    github.add_release("nightly", wheel("1"))[0]["digest"] = f"sha256:{'0' * 64}"
    with pytest.raises(wheelgate.WheelgateError, match="digest"):
        check(RELEASE)


def test_an_artifact_comes_from_the_newest_successful_run_of_merged_code(check, github):
    github.add_run(day(1), zipped("1"))
    github.add_run(day(2), zipped("2"))
    github.add_run(day(3), {})
    github.add_run(day(4), zipped("4"), conclusion="failure")
    github.add_run(day(5), zipped("5"), event="pull_request")
    github.add_run(day(6), zipped("6"), event="workflow_run", head_repository={"full_name": "fork/pkg"})
    github.add_run(day(7), zipped("7"), head_branch="release/1.4")
    baseline = check(f"{ARTIFACT}@main")
    assert (baseline.version, baseline.published.day) == ("2", 2)
    assert check(f"{ARTIFACT}@release/1.4").version == "7"
    assert check(ARTIFACT, before="2025-09-02").version == "1"
    assert not any("Authorization" in each.headers for each in github.storage_requests)


def test_an_artifact_may_be_the_wheel_itself(check, github):
    github.add_run(day(1), {"wheels": next(iter(wheel("1").values()))})
    assert check(ARTIFACT).version == "1"


def test_no_run_and_no_wheel_in_the_release_are_no_baseline(check, github):
    github.add_release("nightly", {"pkg-1.tar.gz": b""})
    assert check(ARTIFACT, if_no_baseline="pass") is None
    assert check(RELEASE, if_no_baseline="pass") is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("github-release:acme/pkg", "OWNER/REPO@TAG"),
        ("github-release:acme/pkg@nigthly", "404.*contents: read"),
        ("github-artifact:acme/pkg/other.yml/wheels", "404.*actions: read"),
        ("github-artifact:acme/pkg/nightly.yml/dist", "no artifact named dist; they have logs and wheels"),
        (ARTIFACT, "expired"),
        (RELEASE, "503"),
    ],
)
def test_a_failure_is_never_no_baseline(check, github, source, cause):
    github.add_run(day(1), zipped("1"))
    github.add_run(day(2), zipped("2"))["artifacts"][1]["expired"] = True
    github.fail("tags/nightly", Answer(503), times=10)
    with pytest.raises(wheelgate.WheelgateError, match=cause):
        check(source, if_no_baseline="pass")


def test_without_a_token_a_public_release_works_and_the_rest_says_what_is_missing(check, github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.add_release("nightly", wheel("1"))
    github.add_run(day(1), zipped("1"))
    assert check(RELEASE).version == "1"
    for source in (ARTIFACT, "github-release:acme/private@nightly"):
        with pytest.raises(wheelgate.WheelgateError, match="set GITHUB_TOKEN"):
            check(source)


@pytest.mark.parametrize("state", ["starter", "open"])
def test_an_asset_that_is_still_uploading_is_neither_missing_nor_passed_over(check, github, state):
    for files in (wheel("2"), {**wheel("1"), **wheel("2")}):
        github.add_release("nightly", files)[-1]["state"] = state
        with pytest.raises(wheelgate.WheelgateError, match="still uploading"):
            check(RELEASE, if_no_baseline="pass")


def test_an_old_upload_that_never_finished_is_harmless(check, github):
    github.add_release("nightly", {**wheel("1"), **wheel("2")})[0]["state"] = "starter"
    assert check(RELEASE).version == "2"


@pytest.mark.parametrize("source", [RELEASE, ARTIFACT])
@pytest.mark.parametrize("body", [{}, {"message": "Sign in"}, {"assets": None}, [], b"", b"<html></html>"])
def test_some_other_reply_is_not_an_empty_list(check, github, source, body):
    github.fail("GET", Answer(200, body))
    with pytest.raises(wheelgate.WheelgateError, match="not that of GitHub's API"):
        check(source, if_no_baseline="pass")


def test_a_run_that_the_search_index_lacks_is_found(check, github):
    github.add_run(day(2), zipped("2"), is_unindexed=True)
    assert check(f"{ARTIFACT}@main", if_no_baseline="pass").version == "2"
    github.add_run(day(1), zipped("1"))
    github.add_run(day(3), zipped("3"), conclusion=None)
    assert check(f"{ARTIFACT}@main").version == "2"


def test_a_busy_workflow_is_not_paged_to_its_end(check, github):
    github.add_run(day(1), zipped("1"))
    for _ in range(900):
        github.add_run(day(2), {}, head_branch="topic")
    assert check(f"{ARTIFACT}@main").version == "1"
    assert len(github.seen("runs$")) == 6


def test_ranges_go_to_storage_and_an_expired_link_is_renewed(github, monkeypatch):
    monkeypatch.setattr(ranges, "MIN_RANGED_BYTES", 1_000_000)
    files = {f"pkg/{number}.bin": random.Random(number).randbytes(50_000) for number in range(60)}
    github.add_release("nightly", wheel("1", files=files))
    with SourceResolver(SourceOptions(github_token=TOKEN)) as resolver:
        (candidate,) = resolver.candidates([str(WheelSpec(version="9").write(Path("dist")))])
        baseline = resolver.baseline(candidate, RELEASE).found.wheel
        for number, path in enumerate(list(files)[:20]):
            github.signature = "first" if number < 10 else "second"
            assert baseline.read(path) == files[path]
        assert baseline.is_partial
    assert len(github.seen("assets/")) == 3
    assert not any("Authorization" in each.headers for each in github.storage_requests)


@pytest.mark.parametrize("source", [RELEASE, ARTIFACT])
@pytest.mark.parametrize(
    ("answer", "pause"),
    [
        (Answer(403, headers={"retry-after": 30}), 30),
        (Answer(429, headers={"retry-after": 45}), 45),
        (Answer(403, {"message": "You have exceeded a secondary rate limit"}), 60),
    ],
)
def test_a_rate_limited_download_waits(check, github, pauses, source, answer, pause):
    github.add_release("nightly", wheel("1"))
    github.add_run(day(1), zipped("1"))
    github.fail("assets/|/zip", answer)
    assert (check(source).version, pauses) == ("1", [pause])


def test_a_download_names_a_rate_limit_that_is_too_long_to_wait_for(check, github, pauses):
    github.add_release("nightly", wheel("1"))
    used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3000}
    github.fail("assets/", Answer(403, headers=used_up), times=9)
    with pytest.raises(wheelgate.WheelgateError, match="rate limit is used up"):
        check(RELEASE)
    assert (pauses, len(github.seen("assets/"))) == ([], 1)
