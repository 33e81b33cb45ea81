import pytest

from wheelgate.decoding import decode, encode_like

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
SAVED = [("", "cp1252"), *((mark, encoding) for mark in ("", "\ufeff") for encoding in UNICODE)]


@pytest.mark.parametrize(("mark", "encoding"), SAVED)
@pytest.mark.parametrize("text", ["# —\n", "# ñ\n", "# “x” €5 … \xa0Ã\r\n", "labels: no"])
def test_short_texts_are_read_and_written_back(text, mark, encoding):
    content = (mark + text).encode(encoding)

    assert decode(content) == text
    assert encode_like(content, text) == content


@pytest.mark.parametrize("content", [b"a\x81b", b"\xef\xbb\xbfa\xe9b", "a".encode("utf-16") + b"\0\xd8b\0"])
def test_what_cannot_be_read_is_replaced_unless_strict(content):
    assert decode(content) == "a\ufffdb"
    with pytest.raises(UnicodeDecodeError):
        decode(content, "strict")
