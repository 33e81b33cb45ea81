import hashlib
import io
import random
import zipfile
from pathlib import Path

import pytest

from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec, write_zip
from wheelgate.wheel.archive import METADATA, Wheel
from wheelgate.wheel.record import record_of
from wheelgate.wheel.zip import CHUNK, Zip

FILES = {
    "pkg/__init__.py": b"a = 1\n",
    "pkg/empty.py": b"",
    'pkg/data/caf\xe9, "noir"\u2028.txt': b"odd name",
    "pkg/_vendor/six-1.0.dist-info/METADATA": b"Name: six\n",
}
SPEC = WheelSpec(FILES)


class Unseekable(io.BytesIO):
    """Makes zipfile write sizes after each member, in data descriptors."""

    def tell(self):
        raise OSError


def zipped(members, compression=zipfile.ZIP_DEFLATED, into=io.BytesIO):
    return write_zip(into(), members, compression).getvalue()


def renamed(rename):
    return zipped({rename(name): content for name, content in SPEC.members().items()})


def as_zip64():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        patch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in SPEC.members().items():
                with archive.open(name, "w", force_zip64=True) as member:
                    member.write(content)
    assert b"PK\6\6" in stream.getvalue()
    return stream.getvalue()


def without_the_utf8_flag():
    [odd] = [name.encode() for name in FILES if not name.isascii()]
    return renamed(lambda name: name if name.isascii() else "?" * len(odd)).replace(b"?" * len(odd), odd)


VARIETIES = {
    "zip64": as_zip64,
    "stored": lambda: zipped(SPEC.members(), zipfile.ZIP_STORED),
    "data descriptors": lambda: zipped(SPEC.members(), into=Unseekable),
    "directory entries": lambda: zipped({"./": b"", "pkg/": b"", "pkg\\data\\": b"", **SPEC.members()}),
    "backslashes": lambda: renamed(lambda name: name.replace("/", "\\")),
    "dot slash": lambda: renamed(lambda name: "./" + name.replace("/", "//")),
    "reversed": lambda: zipped(dict(reversed(SPEC.members().items()))),
    "prefixed": lambda: b"#!/bin/sh\n" + zipped(SPEC.members()),
    "unflagged UTF-8": without_the_utf8_flag,
    "purelib": lambda: zipped(WheelSpec({f".data/purelib/{k}": v for k, v in FILES.items()}).members()),
}


@pytest.mark.parametrize("variety", VARIETIES)
def test_ordinary_variety_reads_the_same_and_checks_clean(variety):
    content = VARIETIES[variety]()
    wheel = Wheel(SPEC.filename, io.BytesIO(content))
    assert {path: wheel.read(path) for path in wheel.members if not path.startswith(".")} == FILES
    assert all(record_of(wheel)[path].vouches_for(wheel.digest(path)) for path in FILES)
    Path(SPEC.filename).write_bytes(content)
    ran = wheelgate("check", SPEC.filename, "--baseline", SPEC.write(Path("old")), "--format", "json")
    assert (ran.code, ran.statuses) == (0, {})


@pytest.mark.parametrize("changes", [{"name": "My.Pkg"}, {"name": "MY_PKG", "tag": "1b-py2.py3-none-any"}])
def test_names_in_any_spelling_pair_up(changes):
    for name in ("my-pkg", "other"):
        SPEC.but(name=name).write(Path("old"))
    ran = wheelgate("check", SPEC.but(**changes).write(Path("new")), "--baseline", "old", "--format", "json")
    assert (ran.code, ran.json["comparisons"][0]["baseline"]["name"]) == (0, "my-pkg")


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_digests_of_members_of_every_size(compression):
    noise = random.Random(0)
    sizes = [0, 1, 70_000, CHUNK - 40, CHUNK, CHUNK + 1, 2 * CHUNK + 5]
    files = {f"{make.__name__}{size}": make(size) for size in sizes for make in (bytes, noise.randbytes)}
    content = zipped(WheelSpec(files).members(), compression)
    wheel = Wheel("pkg.whl", io.BytesIO(content))
    wheel.hash_all(wheel.members)
    assert all(wheel.digest(path) == hashlib.sha256(files[path]).digest() for path in files)
    assert wheel.sha256 == hashlib.sha256(content).hexdigest()


def test_wheels_that_share_a_memo_inflate_shared_members_once(monkeypatch):
    first, second = (Wheel("pkg.whl", io.BytesIO(zipped(SPEC.but(version=v).members()))) for v in "12")
    first.memo = second.memo = {}
    first.hash_all(first.members)
    inflated, chunks = [], Zip.chunks
    monkeypatch.setattr(
        Zip, "chunks", lambda zip, entry: inflated.append(entry.filename) or chunks(zip, entry)
    )
    second.hash_all(second.members)
    assert sorted(inflated) == [f"pkg-2.dist-info/{name}" for name in ("METADATA", "RECORD", "WHEEL")]
    assert first.digest(METADATA) != second.digest(METADATA)


def test_a_memo_holds_across_build_dates():
    def built_in(year):
        members = {
            zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)): data for name, data in SPEC.members().items()
        }
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for entry, data in members.items():
                archive.writestr(entry, data)
        return Wheel("pkg.whl", stream)

    memo = {}
    for wheel in map(built_in, (2020, 2021)):
        wheel.memo = memo
        wheel.hash_all(wheel.members)

    assert len(memo) == len(wheel.members)


def test_a_name_without_the_utf8_flag_that_is_not_utf8_is_cp437():
    content = zipped(WheelSpec({"caf?": ""}).members()).replace(b"caf?", "café".encode("cp437"))

    assert Wheel("pkg.whl", io.BytesIO(content)).read("café") == b""


def test_a_memo_does_not_go_by_crc():
    contents = [b"plumless", b"buckeroo"]
    wheels = [Wheel("pkg.whl", io.BytesIO(zipped(WheelSpec({"a": each}).members()))) for each in contents]
    wheels[0].memo = wheels[1].memo = {}
    assert wheels[0].members["a"].CRC == wheels[1].members["a"].CRC
    assert wheels[0].digest("a") != wheels[1].digest("a")
