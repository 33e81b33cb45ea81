"""Runs that GitHub gives no secrets, against a private index."""

import pytest

from tests.github.job import PULL
from tests.support.index import serving, status


@pytest.fixture(params=[401, 404])
def run(job, request):
    with serving() as index:
        index.fail("/simple/", status(request.param))
        yield lambda **inputs: job.run(baseline="", index_url=index.url, if_no_baseline="pass", **inputs)


def test_dependabot_is_told_where_its_secrets_go(job, run):
    job.environment["GITHUB_ACTOR"] = "dependabot[bot]"
    assert run().code == 2
    assert "Dependabot secrets" in job.comment


def test_a_fork_is_told_that_it_has_none(job, github, run):
    github.add_pull(PULL, home="someone/pkg")
    result = run()
    assert (result.code, "run gets no secrets" in result.summary) == (2, True)


def test_other_runs_get_no_such_hint(job, run):
    assert run(index_password="expired").code == 2
    assert "secrets" not in job.comment


def test_other_failures_get_no_such_hint(job):
    job.environment["GITHUB_ACTOR"] = "dependabot[bot]"
    assert job.run(candidate="missing/*.whl").code == 2
    assert "Dependabot" not in job.comment
