"""A fault ends in the right verdict or in exit 2, even where a missing baseline would pass."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.index import JSON, cut_short, reset, silence, stall, status, trickle, trickle_after
from tests.support.remote import free_port
from tests.support.running import NEW, OLD, pair, wheelgate
from wheelgate.sources import index as index_module
from wheelgate.sources.index_page import listed_files

LOGIN = b'<!DOCTYPE html><html><a href="/help">Help</a><form><input type="password"></form></html>'


def check(*words):
    return wheelgate("check", NEW.write(Path("dist")), "--if-no-baseline", "pass", *words)


def page(body, kind="text/html"):
    return status(200, body, Content_Type=kind)


@pytest.fixture
def upload(index):
    return index.add(OLD)


@pytest.mark.parametrize("where", ["/simple/pkg/", "/files/"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (silence, "timed out"),
        (stall, "timed out"),
        (trickle, "timed out"),
        (trickle_after(b"HTTP/1.1 200 OK\r\nETag: "), "timed out"),
        (trickle_after(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"), "timed out"),
        (trickle_after(b"HTTP/1.1 503 Busy\r\nContent-Length: 1000000\r\n\r\n"), "HTTP 503"),
        (reset, "connection broke"),
        (cut_short, "connection broke"),
        (status(500), "HTTP 500"),
        (status(503, Retry_After="soon"), "HTTP 503"),
        (status(429, Retry_After=86400), "HTTP 429"),
        (status(401), "no credentials"),
        (status(403), "HTTP 403"),
        (lambda handler: handler.answer(302, b"Moved", {"Location": handler.path}), "redirects"),
        (status(302, Location="/login"), "HTTP 404"),
        (status(302, Location="file:///missing"), "not a valid http"),
        (page(LOGIN), "log"),
    ],
)
def test_a_lasting_fault_is_exit_2(index, upload, monkeypatch, where, fault, cause):
    if cause == "timed out":
        monkeypatch.setenv("WHEELGATE_TIMEOUT", "0.2")
    index.fail(where, fault)
    ran = check()
    assert ran.code == 2
    assert cause in ran.err
    assert not [path for path in Path(".cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("where", ["/simple/pkg/", "/files/"])
@pytest.mark.parametrize("fault", [reset, cut_short, status(502), status(429, Retry_After=0)])
def test_a_passing_fault_is_retried(index, upload, where, fault):
    index.fail(where, fault, times=2)
    assert check().code == 1


@pytest.mark.parametrize(
    "answer",
    [
        page(b""),
        page(b"<html><body>Please sign in</body></html>"),
        page(b'<html><script src="app.js"></script></html>'),
        page(b'{"error": "denied"}', "application/json"),
        page(b'{"meta": {"api-version": "1.0"}, "name": "pkg", "files": [', JSON),
        page(b"[" * 100_000, JSON),
        page(b'{"files": []}', JSON),
        page(b'{"name": "pkg", "files": {}}', JSON),
        page(b'{"meta": {"api-version": "1.0"}, "name": "other", "files": []}', JSON),
        page(b"<a " + b"a " * 200_000),
        page(b'<meta name="pypi:repository-version" content="2.0">'),
        page(b'{"meta": {"api-version": "2.0"}, "name": "pkg", "files": []}', JSON),
    ],
)
def test_some_other_page_is_not_an_empty_project(index, answer):
    index.fail("/simple/", answer)
    assert check().code == 2


@pytest.mark.parametrize(
    "answer",
    [
        status(404),
        page(b"<html><head><title>Links for Pkg</title></head><body><h1>Links for pkg</h1></body></html>"),
        page(b'<meta name="pypi:repository-version" content="1.0">Nothing yet'),
        page(b'<a href="pkg-1.0.tar.gz">source</a>'),
        page(json.dumps({"meta": {"api-version": "1.9"}, "name": "pkg", "files": []}).encode(), JSON),
    ],
)
def test_the_index_may_say_that_there_is_no_baseline(index, answer):
    index.fail("/simple/pkg/", answer)
    assert check().code == 0
    assert check("--if-no-baseline", "fail").code == 2


def test_a_name_in_metadata_cannot_steer_the_request(index):
    spec = NEW.but(tampered={".dist-info/METADATA": "Name: a/b?c\nVersion: 1"})
    assert wheelgate("check", spec.write(Path("dist"))).code == 2
    assert not index.requests


def test_an_index_that_is_down(offline):
    ran = check("--index-url", f"http://me:hunter2@127.0.0.1:{free_port()}/simple?token=hunter2")
    assert (ran.code, "refused" in ran.err, "hunter2" in ran.err + ran.out) == (2, True, False)


@pytest.mark.parametrize("url", ["http://me:hun/ter2@127.0.0.1/simple", "me:hunter2@127.0.0.1/simple"])
def test_a_malformed_index_url_is_not_echoed(offline, url):
    ran = check("--index-url", url)
    assert (ran.code, "ter2" in ran.err + ran.out) == (2, False)


def test_a_listed_file_that_is_gone_does_not_make_an_older_one_the_baseline(index, upload):
    index.add(NEW.but(version="0.9"))
    index.fail(OLD.filename, status(404))
    assert check().code == 2


@pytest.mark.parametrize("algorithm", ["sha256", "md5"])
def test_a_wrong_digest(index, algorithm):
    index.add(OLD, hashes=[algorithm]).content += b"\0"
    ran = check()
    assert (ran.code, f"{algorithm} digest" in ran.err) == (2, True)


@pytest.mark.parametrize("hashes", [("sha256",), ("sha512",), ()])
def test_an_overwritten_file_is_not_served_from_the_cache(index, hashes):
    index.add(OLD, hashes=hashes)
    first = check("--format", "json")
    index.add(NEW.but(version=OLD.version), hashes=hashes)
    assert (first.code, check().code) == (1, 0)
    assert first.json["comparisons"][0]["baseline"]["verified"] == bool(hashes)


@pytest.mark.parametrize(("limit", "value"), [("MAX_PAGE_BYTES", 100), ("MAX_PAGE_ELEMENTS", 3)])
def test_an_index_page_over_a_limit(index, upload, monkeypatch, limit, value):
    monkeypatch.setattr(index_module, limit, value)
    ran = check()
    assert (ran.code, "large" in ran.err) == (2, True)


def test_a_base_tag_and_a_shortened_name(index, upload):
    index.fail(
        "/simple/pkg/", page(f'<base href="/files/"><a href="{OLD.filename}">pkg-1..&gt;</a>'.encode())
    )
    assert check().code == 1


def test_links_are_resolved_after_redirects(index, elsewhere):
    elsewhere.add(OLD)
    index.fail("/simple/pkg/", status(301, b"Moved" * 10_000, Location=f"{elsewhere.url}pkg/"))
    assert check().code == 1
    assert elsewhere.downloads == [OLD.filename]


@pytest.mark.parametrize("filename", [OLD.filename, "latest"])
def test_a_url_is_verified_by_its_fragment_and_shown_without_secrets(index, filename):
    digest = index.add(OLD, filename=filename).hashes["sha256"]
    url = f"{index.root.replace('//', '//me:hunter2@')}/files/{filename}?signature=hunter2#sha256="
    ran = check("--baseline", url + digest, "--format", "json")
    baseline = ran.json["comparisons"][0]["baseline"]
    assert (baseline["source"], baseline["verified"]) == (f"{index.root}/files/{filename}", True)
    assert "hunter2" not in ran.out + ran.err
    assert check("--baseline", url + "0" * 64).code == 2


def test_a_direct_reference_with_extras_is_a_url(index):
    ran = check("--baseline", f"pkg[a,b] @ {index.root.replace('//', '//me:sec/ret@')}/{OLD.filename}")
    assert "cannot fetch" in ran.err
    assert "sec" not in ran.err


PAGE = f"""<!DOCTYPE html>
<html><head><meta name="pypi:repository-version" content="1.1"><title>Links for pkg</title></head>
<body><h1>Links for pkg</h1>
<a href="/files/pkg-0.9.tar.gz">pkg-0.9.tar.gz</a><br>
<a href="/files/{OLD.filename}">{OLD.filename}</a><br>
</body></html>""".encode()


def test_no_page_that_is_cut_short_gives_a_shorter_list():
    for length in range(PAGE.index(b"</body>")):
        with pytest.raises(ValueError):
            listed_files(PAGE[:length], "text/html", "https://example.com/", "pkg")


@pytest.mark.parametrize("has_length", [True, False])
def test_a_page_that_is_cut_short_is_fetched_again_and_then_exit_2(index, upload, has_length):
    start = PAGE[: PAGE.rindex(b"<a ")]
    cut = (
        page(start) if has_length else lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + start)
    )
    index.fail("/simple/pkg/", cut, times=4)
    ran = check()
    assert (ran.code, "cut short" in ran.err) == (2, True)
    assert check().code == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"yanked": None},
        {"yanked": ""},
        {"upload-time": ""},
        {"upload-time": None, "size": None, "hashes": None},
        {"upload-time": "yesterday", "size": "large"},
        {"provenance": "../provenance.json"},
        {"requires-python": 3, "core-metadata": "true", "gpg-sig": "no"},
        {"filename": None},
    ],
    ids=str,
)
def test_json_that_pip_accepts(index, upload, fields):
    file = {"filename": OLD.filename, "url": f"/files/{OLD.filename}", **fields}
    index.fail("/simple/pkg/", page(json.dumps({"files": [file]}).encode(), JSON))
    assert check().code == 1


@pytest.mark.parametrize("kind", ["json", "text"])
def test_a_killed_run_leaves_no_earlier_pass(index, kind):
    assert check("--format", kind, "--output", "out").code == 0
    asked = threading.Event()
    index.fail("/simple/", lambda handler: (asked.set(), silence(handler)))
    command = [sys.executable, "-m", "wheelgate", "check", "dist", f"--format={kind}", "--output=out"]
    with subprocess.Popen(command) as process:
        assert asked.wait(120)
        process.kill()
    assert "did not finish" in Path("out").read_text()
    assert wheelgate("report", "out").code == 2


@pytest.mark.parametrize("named", ["legs", "legs/*.json", "legs/a.json"])
def test_a_report_that_is_both_input_and_output_is_read_first(named):
    wheelgate("check", *pair(), "--format=json", "--output=legs/a.json")
    assert wheelgate("report", named, "--format=json", "--output=legs/a.json").code == 1


@pytest.mark.parametrize("closed", [">&-", "2>&-", "--output /dev/stdout >>log"])
def test_a_closed_or_redirected_stream_leaves_the_verdict(closed):
    Path("log").write_text("earlier\n")
    command = [sys.executable, "-m", "wheelgate", "check", *pair()]
    ran = subprocess.run(["sh", "-c", f'"$@" {closed}', "sh", *command], capture_output=True, text=True)
    assert (ran.returncode, "internal error" in ran.stderr) == (1, False)
    assert Path("log").read_text().startswith("earlier\n")
