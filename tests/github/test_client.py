import time
from contextlib import closing

import pytest

from tests.support.fake_github import FORBIDDEN, REPOSITORY, TOKEN, Answer
from wheelgate.net.github import MAX_PAGES, GitHubClient, GitHubError

PULL = f"/repos/{REPOSITORY}/pulls/1"
COMMENTS = f"/repos/{REPOSITORY}/issues/1/comments"
SECONDARY = {"message": "You have exceeded a secondary rate limit."}


@pytest.fixture
def client(github):
    github.add_pull(1)
    with closing(GitHubClient(TOKEN)) as client:
        yield client


def primary_limit(seconds):
    return Answer(403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds})


@pytest.mark.parametrize("variable", ["GITHUB_TOKEN", "GH_TOKEN"])
def test_the_environment_gives_the_address_and_the_token(github, monkeypatch, variable):
    monkeypatch.setenv("GITHUB_API_URL", f"{github.api_url}/")
    monkeypatch.setenv(variable, f"{TOKEN}\n")
    github.add_pull(1)
    with closing(GitHubClient()) as client:
        assert client.get(PULL, dict)["number"] == 1
    (request,) = github.requests
    assert request.path == f"/api/v3{PULL}"
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"


@pytest.mark.parametrize(
    ("answer", "pause"),
    [
        (Answer(403, SECONDARY, {"retry-after": 7}), 7),
        (Answer(429, {}, {"retry-after": 3, "x-ratelimit-remaining": 0, "x-ratelimit-reset": 9 * 10**9}), 3),
        (Answer(403, SECONDARY, {"x-ratelimit-remaining": 900, "x-ratelimit-reset": 9 * 10**9}), 60),
        (Answer(429, b""), 60),
    ],
)
def test_a_rate_limit_is_waited_out_even_for_a_post(client, github, pauses, answer, pause):
    github.fail("POST", answer)
    client.send("POST", COMMENTS, dict, {"body": "Hello"})
    assert (pauses, len(github.comments)) == ([pause], 1)


def test_the_hourly_limit_is_waited_out_if_it_ends_soon(client, github, pauses, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    github.fail("GET", primary_limit(20))
    client.get(PULL, dict)
    github.fail("GET", primary_limit(3000))
    with pytest.raises(GitHubError, match="rate limit"):
        client.get(PULL, dict)
    assert pauses == [21]


def test_the_wait_is_bounded_over_all_requests(client, github, pauses):
    github.fail("GET", Answer(429, {}, {"retry-after": 40}), times=50)
    for _ in range(3):
        with pytest.raises(GitHubError, match="rate limit"):
            client.get(PULL, dict)
    assert pauses == [40, 40]


def test_server_errors_are_retried_but_not_for_a_post(client, github):
    github.fail("GET", Answer(502), times=2)
    assert client.get(PULL, dict)["number"] == 1
    github.fail("POST", Answer(502))
    with pytest.raises(GitHubError, match="502 Bad Gateway"):
        client.send("POST", COMMENTS, dict, {"body": "Hello"})
    assert github.comments == []


def test_a_refusal_is_not_a_rate_limit(client, github, pauses):
    github.fail("GET", FORBIDDEN)
    with pytest.raises(GitHubError, match="not accessible"):
        client.get(PULL, dict)
    assert pauses == []


def test_an_echoed_token_is_blanked(client, github):
    github.fail("GET", Answer(400, {"message": f"Bad header {TOKEN}"}))
    with pytest.raises(GitHubError, match=r"Bad header \*\*\*$"):
        client.get(PULL, dict)


def test_a_login_page_is_not_an_answer(client, github):
    github.fail("GET", Answer(200, b"<html>Sign in</html>"))
    with pytest.raises(GitHubError, match="GITHUB_API_URL"):
        client.get(PULL, dict)


def test_a_link_to_another_host_does_not_take_the_token_there(client, github):
    github.fail("GET", Answer(200, [1], {"Link": f'<{github.storage}/1?page=2>; rel="next"'}))
    assert list(client.pages(COMMENTS, list)) == [[1], []]
    assert (github.requests[-1].query, github.storage_requests) == ({"page": "2"}, [])


def test_endless_pages_are_refused(client, github):
    link = {"Link": f'<{github.api_url}{COMMENTS}>; rel="next"'}
    github.fail("GET", Answer(200, [], link), times=MAX_PAGES + 1)
    with pytest.raises(GitHubError, match="limit"):
        list(client.pages(COMMENTS, list))
