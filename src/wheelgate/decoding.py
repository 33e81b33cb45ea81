"""Turns bytes into text, for files that people save: policies, reports and SQL.

charset-normalizer is not used, because it ranks encodings by how the text looks. Limited to these, it still
takes some short Windows-1252 files for UTF-16.
"""

import json


def decode(content: bytes, errors: str = "replace", legacy: str = "cp1252") -> str:
    """UTF-8, -16 or -32, with or without a byte order mark, else `legacy`. Only "strict" `errors` raise."""
    return content.decode(encoding_of(content, legacy), errors).lstrip("\ufeff")


def encoding_of(content: bytes, legacy: str = "cp1252") -> str:
    encoding = json.detect_encoding(content)
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return legacy if encoding == "utf-8" else encoding
    return encoding


def encode_like(original: bytes, text: str) -> bytes:
    """In the encoding and byte order of `original`, and with its byte order mark."""
    encoding = encoding_of(original)
    if encoding in ("utf-16", "utf-32"):
        return f"\ufeff{text}".encode(f"{encoding}-le" if original[0] == 0xFF else f"{encoding}-be")
    return text.encode(encoding)
