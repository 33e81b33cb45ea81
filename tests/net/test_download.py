import io
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.index import stall, status
from tests.support.wheels import WheelSpec
from wheelgate.errors import SourceError
from wheelgate.net.cache import Cache
from wheelgate.net.download import download
from wheelgate.net.remote import RemoteFile, best_digest
from wheelgate.net.session import Session


def publish(index, version="1.0", size=0):
    spec = WheelSpec({"blob": random.Random(0).randbytes(size)}, version=version)
    upload = index.add(spec)
    url = f"{index.root}/files/{spec.filename}"
    return RemoteFile(spec.filename, url, digest=best_digest(upload.hashes)), upload.content


def fetched(remote):
    with Session() as session, download(session, remote) as file:
        return file.read()


def cached():
    return {path.name for path in Cache().folder.iterdir()}


def test_a_second_download_comes_from_the_cache(index):
    remote, content = publish(index)
    assert fetched(remote) == fetched(remote) == content
    assert len(index.requests) == 1
    assert Cache().folder.is_relative_to(os.environ["XDG_CACHE_HOME"])


def test_a_damaged_entry_is_fetched_again(index):
    remote, content = publish(index)
    fetched(remote)
    (Cache().folder / remote.sha256).write_bytes(content[:-1])
    assert fetched(remote) == content == (Cache().folder / remote.sha256).read_bytes()


def test_a_digest_is_never_taken_for_a_path(index):
    remote, _ = publish(index)
    fetched(remote)
    bystander = Cache().folder.parent / "bystander"
    bystander.write_text("kept")
    with pytest.raises(SourceError, match="does not match"):
        fetched(remote._replace(digest=best_digest({"sha256": "../bystander"})))
    assert bystander.read_text() == "kept"


def test_the_least_recently_used_entries_make_room(index, monkeypatch):
    monkeypatch.setenv("WHEELGATE_CACHE_MB", "1")
    first, second, third = (publish(index, version, 400_000)[0] for version in "123")
    for moment, remote in enumerate([first, second]):
        fetched(remote)
        os.utime(Cache().folder / remote.sha256, (moment, moment))
    fetched(first)
    fetched(third)
    assert cached() == {first.sha256, third.sha256}
    oversized, content = publish(index, "4", 1_100_000)
    assert fetched(oversized) == content
    assert cached() == {first.sha256, third.sha256}


def test_a_bad_cache_size(index, monkeypatch):
    monkeypatch.setenv("WHEELGATE_CACHE_MB", "lots")
    with pytest.raises(SourceError, match="whole number"):
        fetched(publish(index)[0])


def test_concurrent_downloads_leave_one_sound_entry(index):
    remote, content = publish(index, size=500_000)
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(fetched, [remote] * 6)) == {content}
    assert cached() == {remote.sha256}


def test_a_cache_that_cannot_be_written_is_done_without(index):
    Path(os.environ["XDG_CACHE_HOME"]).write_text("not a folder")
    remote, content = publish(index)
    assert fetched(remote) == content


def test_a_full_disk(index):
    remote, _ = publish(index, size=500_000)
    script = (
        "import os, resource; from wheelgate.cli.main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)); os._exit(main())"
    )
    ran = subprocess.run([sys.executable, "-Bc", script, "check", "pkg==1.0"], capture_output=True, text=True)
    assert (ran.returncode, cached()) == (2, set())
    assert f"cannot store {remote.filename}" in ran.stderr


def test_a_kill_while_writing_leaves_no_entry_and_its_litter_goes(index):
    remote, content = publish(index)
    begun = threading.Event()
    index.fail("/files/", lambda handler: (begun.set(), stall(handler)), times=1)
    with subprocess.Popen([sys.executable, "-m", "wheelgate", "check", "pkg==1.0"]) as process:
        assert begun.wait(60)
        process.kill()
    [litter] = cached()
    assert litter.endswith(".part")
    os.utime(Cache().folder / litter, (0, 0))
    assert fetched(remote) == content
    assert cached() == {remote.sha256}


def test_an_enormous_file_is_refused_unread(index):
    index.fail("/files/", status(200, Content_Length=10**12))
    with pytest.raises(SourceError, match="larger than the limit"):
        fetched(publish(index)[0])


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(index, monkeypatch, is_terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    fetched(publish(index)[0]._replace(filename="[bold]\x07.whl"))
    assert (r"[bold]\x07.whl" in stderr.getvalue()) if is_terminal else not stderr.getvalue()
