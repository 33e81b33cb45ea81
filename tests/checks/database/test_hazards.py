"""Holds the verdicts against real Django and Alembic, on tables with rows."""

import pytest

from tests.checks.database.real_runs import judged
from tests.checks.database.trials import DJANGO_ONLY, generated
from tests.support.postgres import postgres


@pytest.fixture(scope="module")
def server():
    with postgres() as url:
        yield url


def check(tool, count, url, folder):
    trials = [generated(tool, seed) for seed in range(count)] + DJANGO_ONLY * (tool == "django")

    results = list(judged(trials, url, folder))

    assert [(fault, trial.shipped, trial.new) for trial, _, _, fault in results if fault] == []
    seen = {(outcome.harm, verdict) for _, verdict, outcome, _ in results}
    assert seen >= {("fails", "error"), ("", "quiet")}


@pytest.mark.parametrize("tool", ["django", "alembic"])
def test_on_sqlite(tmp_path, tool):
    check(tool, 40, f"sqlite:///{tmp_path}/db", tmp_path)


@pytest.mark.rig
@pytest.mark.parametrize("tool", ["django", "alembic", "sql"])
def test_on_postgresql(tmp_path, server, tool):
    check(tool, 70, server, tmp_path)
