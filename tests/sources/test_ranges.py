import hashlib
import random
import runpy
from pathlib import Path

import pytest

from tests.support.index import reset, status
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.errors import SourceError
from wheelgate.net import ranges
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver

NOISE = random.Random(0).randbytes(4_000_000)
OLD = WheelSpec({"pkg/__init__.py": "a = 1", "pkg/b.py": "b = 1", "pkg/blob.bin": NOISE}, requires=("kept",))
NEW = OLD.but(
    version="1.1", requires=("loose",), files={**OLD.files, "pkg/b.py": "", "pkg/blob.bin": NOISE[1:]}
)


@pytest.fixture(autouse=True)
def small_wheels_count_as_large(monkeypatch):
    monkeypatch.setattr(ranges, "MIN_RANGED_BYTES", 1_000_000)


@pytest.fixture
def open_baseline(index):
    with SourceResolver(SourceOptions()) as resolver:
        [candidate] = resolver.candidates([str(WheelSpec(version="2").write(Path("dist")))])
        yield lambda: resolver.baseline(candidate, "pkg").found.wheel


def compared(baseline="pkg"):
    ran = wheelgate("check", NEW.write(Path("dist")), "--baseline", baseline, "--format", "json")
    return ran.json["comparisons"][0]


@pytest.mark.parametrize(("api", "hashes"), [("json", ["sha256"]), ("html", ["sha256"]), ("html", [])])
def test_ranges_give_the_same_findings_and_claim_no_verified_digest(index, api, hashes):
    index.api = api
    upload = index.add(OLD, hashes=hashes)
    remote, local = compared(), compared(OLD.write(Path("old")))
    assert remote["findings"] == local["findings"] != []
    assert (remote["baseline"]["verified"], remote["baseline"]["sha256"]) == (
        False,
        upload.hashes.get("sha256", ""),
    )
    assert index.sent < 0.05 * len(upload.content)
    assert len(index.requests) <= 6


def test_a_server_that_ignores_ranges_sends_the_file_once(index):
    index.ranges = False
    upload = index.add(OLD)
    assert compared()["baseline"]["verified"]
    assert compared()["baseline"]["sha256"] == hashlib.sha256(upload.content).hexdigest()
    assert index.downloads == [OLD.filename]


@pytest.mark.parametrize(
    "fault", [status(416), status(501), status(206, b"xx", Content_Range="bytes 5-6/7"), reset]
)
def test_a_server_that_stops_serving_ranges(index, open_baseline, fault):
    index.add(OLD)
    wheel = open_baseline()
    index.fail("/files/", fault, times=1)
    assert wheel.read("pkg/b.py") == b"b = 1"


@pytest.mark.parametrize("etags", [True, False])
@pytest.mark.parametrize("hashes", [["sha256"], []])
def test_a_file_that_changes_underneath_is_noticed(index, open_baseline, etags, hashes):
    index.etags = etags
    index.add(OLD, hashes=hashes)
    wheel = open_baseline()
    index.add(OLD.but(files={**OLD.files, "pkg/b.py": "b = 2"}))
    with pytest.raises(SourceError, match=r"changed on the server|does not match"):
        wheel.read("pkg/b.py")


def test_a_member_that_record_does_not_vouch_for_needs_the_whole_digest(index, open_baseline):
    genuine = index.add(OLD).hashes
    index.add(OLD.but(tampered={"pkg/b.py": "b = 2"})).hashes = genuine
    with pytest.raises(SourceError, match="does not match"):
        open_baseline().read("pkg/b.py")


@pytest.mark.parametrize(
    "tampered", [{"pkg/b.py": "b = 2"}, {"pkg/b.py": "b = 2", ".dist-info/RECORD": None}]
)
def test_a_baseline_that_was_published_with_a_bad_record_is_still_read(index, open_baseline, tampered):
    index.add(OLD.but(tampered=tampered))
    assert open_baseline().read("pkg/b.py") == b"b = 2"
    assert index.downloads == [OLD.filename]


def test_reading_most_of_a_wheel_becomes_a_download(index, open_baseline):
    index.add(OLD)
    assert open_baseline().read("pkg/blob.bin") == NOISE
    assert index.downloads == [OLD.filename]


def test_too_many_requests_become_a_download(index, open_baseline, monkeypatch):
    index.add(OLD)
    wheel = open_baseline()
    monkeypatch.setattr(ranges, "MAX_REQUESTS", 1)
    assert wheel.read("pkg/b.py") == b"b = 1"
    assert index.downloads == [OLD.filename]


def test_ranges_that_end_in_a_download_are_reported_as_verified(index, monkeypatch):
    index.add(OLD)
    assert "read in parts" in compared()["baseline_reason"]
    monkeypatch.setattr(ranges, "MAX_REQUESTS", 1)
    result = compared()
    assert result["baseline"]["verified"]
    assert "read in parts" not in result["baseline_reason"]


def test_the_benchmark_at_a_small_scale(offline):
    measure = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "ranges.py"))["measure"]
    fetched = measure(megabytes=20, modules=80)
    assert fetched.bytes_fetched < 0.05 * fetched.wheel_bytes
    assert fetched.requests < 20
    assert fetched.report["comparisons"][0]["changes"]["files_changed"] >= 40
