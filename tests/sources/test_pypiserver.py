import os
import random
import sys
from pathlib import Path

import pytest
from passlib.apache import HtpasswdFile

from tests.sources.resolving import meets, release
from tests.support.remote import free_port, running
from tests.support.running import NEW, OLD, wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.errors import SourceError
from wheelgate.net import ranges

PASSWORD = "p@ss/wörd"
LARGE = WheelSpec({"large/blob": random.Random(0).randbytes(500_000)}, "large")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pypiserver")
    for spec in (OLD, release("0.9"), release("2.0.dev1+cpu", "pkg-nightly"), LARGE):
        spec.write(folder / "wheels")
    users = HtpasswdFile(folder / "users", new=True, default_scheme="apr_md5_crypt")
    users.set_password("me", PASSWORD)
    users.save()
    port = free_port()
    options = [
        "-i",
        "127.0.0.1",
        "-p",
        str(port),
        "--disable-fallback",
        "-a",
        "list,download",
        "-P",
        users.path,
    ]
    with running([sys.executable, "-m", "pypiserver", "run", *options, folder / "wheels"], port) as root:
        yield f"{root}/simple"


@pytest.fixture
def private(server, offline):
    return {"index_url": server, "index_username": "me", "index_password": PASSWORD}


def test_the_last_nightly_and_a_series(private):
    Path("setup.py").write_text("name = 'pkg-nightly'")
    assert meets(**private)[::2] == ("pkg_nightly-2.0.dev1+cpu-py3-none-any.whl", True)
    assert meets("pkg~=0.9.0", **private).release == "pkg 0.9"
    assert meets("absent", **private).release is None


def test_credentials_in_pip_index_url(server, offline, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", server.replace("//", "//me:p%40ss%2Fw%C3%B6rd@"))
    ran = wheelgate("check", NEW.write(Path("dist")), "--baseline", "pkg", "--format", "json")
    assert (ran.code, "p%40ss" in ran.out + ran.err) == (1, False)


def test_credentials_in_netrc(server, offline):
    Path(os.environ["NETRC"]).write_text(f"machine 127.0.0.1 login me password {PASSWORD}", "utf-8")
    assert meets("pkg", index_url=server).release == "pkg 1.0"


@pytest.mark.parametrize(
    ("username", "message"), [(None, "401.*no credentials"), ("you", "403.*not accepted")]
)
def test_missing_or_wrong_credentials(server, offline, username, message):
    with pytest.raises(SourceError, match=message):
        meets(index_url=server, index_username=username, index_password=username and "wrong")


def test_ranges(private, monkeypatch):
    monkeypatch.setattr(ranges, "MIN_RANGED_BYTES", 100_000)
    assert meets("large", **private)[::2] == (LARGE.filename, False)
    assert not Path(".cache/wheelgate/downloads").exists()
