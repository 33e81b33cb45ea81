"""Fixtures for tests that reach servers on loopback."""

import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import pytest
import urllib3

from tests.support.index import serving


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No setting of this machine takes part, and retries do not wait."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "pip_index_url"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setattr(urllib3.Retry, "get_backoff_time", lambda _retry: 0)


@pytest.fixture
def index(offline, monkeypatch):
    """It is also the default index, so that a mistake cannot reach a real one."""
    with serving() as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        yield server


@pytest.fixture
def elsewhere(offline):
    with serving() as server:
        yield server


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, port):
    """A server process, from when it listens on `port`."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            _wait_for(port, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _wait_for(port, process):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args} did not start")
