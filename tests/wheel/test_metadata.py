from contextlib import closing
from email.parser import HeaderParser

import pytest

from tests.support.wheels import WheelSpec
from wheelgate.errors import BadWheelError
from wheelgate.wheel.archive import METADATA, Wheel
from wheelgate.wheel.metadata import MAX_FIELDS, metadata_of


def read(content, folder):
    with closing(Wheel.open(WheelSpec({METADATA: content.encode()}).write(folder))) as wheel:
        return metadata_of(wheel)


@pytest.mark.parametrize(
    "text",
    [
        "Name: a\nRequires-Dist: b\nrequires-dist:c\n\nRequires-Dist: in the description",
        "Name: a\r\nLicense: one\r\n        \r\n\ttwo: 2\r\nVersion: 1\r\n\r\nBody: x",
        "Name: a\rVersion: 1",
        "Summary: broken\nacross lines\nRequires-Dist: lost, for installers too",
        "Author: Zoë\u2028Version: 2\nEmpty:\nName: a",
        "",
    ],
)
def test_fields_are_read_as_the_email_parser_reads_them(text, tmp_path):
    expected = {}
    for name, value in HeaderParser().parsestr(text).raw_items():
        expected.setdefault(name.lower(), []).append(value.split())

    fields = read(text, tmp_path).fields

    assert {name: [value.split() for value in values] for name, values in fields.items()} == expected


def test_name_and_version_fall_back_on_the_folder(tmp_path):
    assert read("Summary: x", tmp_path)[:2] == ("pkg", "1.0")


def test_too_many_fields_are_refused(tmp_path):
    with pytest.raises(BadWheelError, match="limit of 20,000 fields"):
        read("Requires-Dist: a\n" * (MAX_FIELDS + 1), tmp_path)
