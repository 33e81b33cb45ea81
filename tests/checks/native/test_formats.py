import tracemalloc
from contextlib import suppress
from itertools import chain, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.binaries import elf, mach_o, pe, universal
from tests.support.comparing import compared, findings_between
from tests.support.published import published
from tests.support.wheels import WheelSpec
from wheelgate.checks.native import formats
from wheelgate.checks.native.formats import read_binary
from wheelgate.engine.runner import run_rules
from wheelgate.wheel.contents import UnreadableError

SAMPLES = [elf(needs=["a"], glibc="2.5"), universal(mach_o(needs=["a"]), mach_o("x86_64")), pe()]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.sampled_from(SAMPLES), st.dictionaries(st.integers(4, 150), st.sampled_from([0, 1, 127, 255])))
def test_a_damaged_binary_is_read_or_unreadable(sample, damage):
    content = bytes(damage.get(index, byte) for index, byte in enumerate(sample))

    with suppress(UnreadableError):
        assert {image.format for image in read_binary([content]).images} <= {"ELF", "Mach-O", "PE"}


@pytest.mark.parametrize("sample", SAMPLES, ids=["ELF", "Mach-O", "PE"])
def test_a_large_binary_is_not_held_in_memory(sample):
    small = read_binary([sample])
    tracemalloc.start()
    try:
        large = read_binary(chain([sample], repeat(bytes(1 << 20), 40)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert large == small
    assert peak < 8 << 20


def test_unchanged_binaries_are_not_read(tmp_path, monkeypatch):
    files = {"pkg/__init__.py": "", "pkg/_a.abi3.so": elf(), "pkg/_b.abi3.so": elf(glibc="2.5")}
    old = WheelSpec(files, tag="cp39-abi3-manylinux_2_17_x86_64")
    changed = elf(glibc="2.14")
    new, seen = old.but(files={**files, "pkg/_b.abi3.so": changed}), []
    monkeypatch.setattr(
        formats, "read_binary", lambda chunks, _: seen.append(b"".join(chunks)) or read_binary(seen[-1:])
    )

    with compared(old.write(tmp_path / "old"), new.write(tmp_path / "new")) as comparison:
        assert run_rules(comparison, {}) == []

    assert seen == [changed]


@pytest.mark.published
def test_a_published_wheel_with_libraries_for_another_processor():
    found = findings_between(
        published("pydivsufsort-0.0.11-cp310-cp310-macosx_10_9_x86_64.whl"),
        published("pydivsufsort-0.0.12-cp310-cp310-macosx_11_0_arm64.whl"),
    )

    assert [(each.rule, each.severity) for each in found] == [("binary-mismatch", "error")] * 2
