import os

import pytest
from hypothesis import HealthCheck, settings

from wheelgate import redaction

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the project's own policy, the user's cache, another test's secrets, or its own CI run."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.chdir(home)
    monkeypatch.setattr(redaction, "_remembered", {})
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "INPUT_", "GH_", "WHEELGATE_")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)


def pytest_make_parametrize_id(val, argname):
    """A whole program is too long to name a test. pytest numbers the ids that repeat."""
    return argname if isinstance(val, str) and "\n" in val else None
