import zlib

import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec

# Two texts of one length with one CRC-32.
ONE, OTHER = b"plumless", b"buckeroo"


@pytest.mark.parametrize(
    "new", [WheelSpec({"a.txt": OTHER}), WheelSpec({"a.txt": ONE}, tampered={"a.txt": OTHER})]
)
def test_neither_an_equal_crc_nor_the_candidates_record_proves_files_equal(new, tmp_path):
    assert zlib.crc32(ONE) == zlib.crc32(OTHER)

    with compared(
        WheelSpec({"a.txt": ONE}).write(tmp_path / "old"), new.write(tmp_path / "new")
    ) as comparison:
        assert "a.txt" in comparison.changed


def test_paths_are_compared_as_installed(tmp_path):
    old = WheelSpec({"pkg/a.py": "", ".data/scripts/run": "1", "gone.txt": ""})
    new = WheelSpec({".data/purelib/pkg/a.py": "", ".data/scripts/run": "2", "come.txt": ""}, version="2")

    with compared(old.write(tmp_path), new.write(tmp_path)) as comparison:
        assert (comparison.added, comparison.removed) == (["come.txt"], ["gone.txt"])
        assert comparison.changed == [".data/scripts/run", ".dist-info/METADATA", ".dist-info/RECORD"]
