import gzip
import io
import os
import struct
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.running import capped, wheelgate
from tests.support.wheels import WheelSpec, write_zip
from wheelgate.errors import BadWheelError
from wheelgate.wheel.archive import METADATA, RECORD, SIZE_LIMITS, Wheel
from wheelgate.wheel.record import MAX_RECORD_ROWS, record_of
from wheelgate.wheel.zip import MAX_MEMBERS

SPEC = WheelSpec({"pkg/a.py": "a = 1\n" * 20_000, "pkg/b.py": "b = 1"})
# Offsets into an entry of the zip's directory.
FLAGS, CRC, PACKED_SIZE, SIZE, OFFSET = 8, 16, 20, 24, 42


def zipped(members, *arguments):
    return write_zip(io.BytesIO(), members, *arguments).getvalue()


def plus(*names):
    return zipped({**SPEC.members(), **dict.fromkeys(names, b"x")})


def declaring(field, value):
    """SPEC, whose directory says something else of pkg/a.py."""
    content = bytearray(plus())
    struct.pack_into(
        "<H" if field == FLAGS else "<L", content, content.rindex(b"pkg/a.py") - 46 + field, value
    )
    return bytes(content)


BROKEN = {
    "is empty": b"",
    "not a zip": b"hello",
    "truncated": plus()[:-30],
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "sdist, not a wheel": gzip.compress(b"tar"),
    "like an sdist;": zipped({"pkg-1.0/PKG-INFO": b""}),
    "unzip it": zipped({SPEC.filename: plus()}),
    "no .dist-info": zipped({"pkg/a.py": b""}),
    "several .dist-info": plus("other-1.dist-info/METADATA"),
    "has no pkg-1.0.dist-info/METADATA": zipped(SPEC.but(tampered={METADATA: None}).members()),
    "a duplicate member": plus().replace(b"pkg/b.py", b"pkg/a.py"),
    "which copy wins": plus("pkg\\a.py"),
    "install as pkg/a.py": plus("pkg-1.0.data/purelib/pkg/a.py"),
    "folder: ../a": plus("../a"),
    "folder: pkg\\..\\..\\a": plus("pkg\\..\\..\\a"),
    "folder: /a": plus("/a"),
    "folder: C:a": plus("C:a"),
    "folder: pkg/b\\x00py": plus().replace(b"pkg/b.py", b"pkg/b\0py"),
    "characters": plus("a/" * 600 + "b"),
    "encrypted": declaring(FLAGS, 1),
    "compression method": zipped(SPEC.members(), zipfile.ZIP_BZIP2),
    "larger than its declared size": declaring(SIZE, 5),
    "smaller than its declared size": declaring(SIZE, 10**6),
    "runs into the next file": declaring(PACKED_SIZE, 10**6),
    "cannot be decompressed": declaring(PACKED_SIZE, 9),
    "CRC": declaring(CRC, 0),
    "overlap": declaring(OFFSET, 0),
    "would inflate to": declaring(SIZE, 4 * 10**9),
    "and header b'pkg/c.py' differ": plus().replace(b"pkg/a.py", b"pkg/c.py", 1),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_candidate_is_refused_with_its_cause(cause):
    Path(SPEC.filename).write_bytes(BROKEN[cause])
    ran = wheelgate("check", SPEC.filename, "--baseline", SPEC.write(Path("old")))
    assert ran.code == 2
    assert cause in ran.err
    assert SPEC.filename in ran.err


def test_a_size_that_lies_is_refused_even_with_the_checksum_of_that_much():
    content = bytearray(declaring(SIZE, 6))
    struct.pack_into("<L", content, content.rindex(b"pkg/a.py") - 46 + CRC, zlib.crc32(b"a = 1\n"))
    assert zipfile.ZipFile(io.BytesIO(content)).read("pkg/a.py") == b"a = 1\n"

    with pytest.raises(BadWheelError, match=r"corrupt at pkg/a\.py"):
        Wheel("pkg.whl", io.BytesIO(content)).read("pkg/a.py")


def test_a_pipe_is_refused_and_not_waited_for():
    os.mkfifo("pipe.whl")
    with pytest.raises(BadWheelError, match="not a regular file"):
        Wheel.open(Path("pipe.whl"))


SOUND = zipped(WheelSpec().members())


@given(st.lists(st.tuples(st.integers(0, len(SOUND) - 1), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_is_refused_or_changes_no_content(edits):
    damaged = bytearray(SOUND)
    for position, value in edits:
        damaged[position] = value
    with suppress(BadWheelError):
        wheel = Wheel("pkg.whl", io.BytesIO(damaged))
        record_of(wheel)
        assert {wheel.read(path) for path in wheel.members} <= set(WheelSpec().members().values())


def with_too_many_members():
    content = plus()
    entry = content[content.rindex(b"PK\1\2") : content.rindex(b"PK\5\6")]
    directory = entry * (MAX_MEMBERS + 1)
    return directory + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(directory), 0, 0)


def replacing(path, content):
    return zipped(SPEC.but(tampered={path: content}).members())


@pytest.mark.parametrize(
    "build",
    [
        with_too_many_members,
        lambda: replacing(METADATA, bytes(SIZE_LIMITS[METADATA] + 1)),
        lambda: replacing(METADATA, b"a:\n" * (SIZE_LIMITS[METADATA] // 3)),
        lambda: replacing(RECORD, bytes(SIZE_LIMITS[RECORD] + 1)),
        lambda: replacing(RECORD, b"a\n" * (MAX_RECORD_ROWS + 1)),
    ],
)
def test_what_is_over_a_limit_is_refused_within_1_gib_and_30_cpu_seconds(build):
    Path(SPEC.filename).write_bytes(build())
    ran = capped("check", SPEC.filename, "--baseline", SPEC.filename)
    assert (ran.code, "limit" in ran.err) == (2, True)
