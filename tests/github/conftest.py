import time

import pytest

from tests.github.job import Job
from tests.support.fake_github import FakeGitHub


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the code under test would have slept."""
    recorded = []
    monkeypatch.setattr(time, "sleep", recorded.append)
    return recorded


@pytest.fixture
def github(monkeypatch, pauses):
    fake = FakeGitHub()
    monkeypatch.setenv("GITHUB_API_URL", fake.api_url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield fake
    fake.close()


@pytest.fixture
def job(github, tmp_path, monkeypatch, capfd):
    return Job(github, tmp_path, monkeypatch, capfd)
