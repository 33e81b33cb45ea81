"""A private index can answer 404 to credentials that it does not accept."""

import os
from pathlib import Path

import pytest

from tests.support.index import JSON, status
from tests.support.running import NEW, OLD, wheelgate

PROJECTS = status(200, b'<html><body><a href="login/">login</a></body></html>')


@pytest.fixture
def check(index):
    private = index.url.replace("//", "//me:hunter2@")
    return lambda *words, url=private: wheelgate(
        "check", NEW.write(Path("dist")), "--if-no-baseline=pass", "--index-url", url, *words
    )


def serve_root(index, answer):
    index.fail(
        "/simple/", lambda handler: answer(handler) if handler.route == "/simple/" else handler.serve()
    )


@pytest.mark.parametrize("place", ["login", "query", "netrc"])
def test_a_404_alone_is_no_first_release(index, check, place):
    if place == "netrc":
        Path(os.environ["NETRC"]).write_text("machine 127.0.0.1 login me password hunter2")
    ran = check() if place == "login" else check(url=index.url + "?token=hunter2" * (place == "query"))
    assert (ran.code, "expired" in ran.err, "hunter2" in ran.err) == (2, True, False)


@pytest.mark.parametrize(
    ("root", "code"),
    [
        (PROJECTS, 0),
        (status(200, b'{"meta": {"api-version": "1.0"}, "projects": []}', Content_Type=JSON), 0),
        (status(200, b'{"message": "Denied"}', Content_Type=JSON), 2),
        (status(200, b'<form><input type="password"></form>'), 2),
        (status(200), 2),
        (status(302, Location="/welcome"), 2),
        (status(401), 2),
        (status(503), 2),
    ],
)
def test_the_list_of_projects_shows_that_the_credentials_work(index, check, root, code):
    serve_root(index, root)
    index.fail("/welcome", PROJECTS)
    assert check().code == code


@pytest.mark.parametrize("name", ["pkg", "pkg-nightly"])
def test_an_index_without_that_list_serves_a_project_that_has_only_one_of_its_names(index, check, name):
    Path("setup.py").write_text(f"name = {name!r}")
    index.add(OLD.but(name=name))
    assert check().code == 1


def test_the_user_can_vouch_for_the_404(check, monkeypatch):
    monkeypatch.setenv("WHEELGATE_TRUST_404", "1")
    assert check().code == 0


def test_init_does_not_recommend_passing_on_such_a_404(index):
    Path("pyproject.toml").write_text('[project]\nname = "pkg"\nversion = "1"\n')
    ran = wheelgate("init", "--index-url", index.url.replace("//", "//me:hunter2@"))
    assert "expired" in ran.out
    assert "\nif-no-baseline" not in Path(".github/wheelgate.yml").read_text()
