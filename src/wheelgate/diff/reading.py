"""Reads a wheel's files as text, except those that are binary or too large."""

from collections.abc import Iterable
from io import BytesIO

from wheelgate.diff.model import Entry, Side
from wheelgate.wheel.contents import MAX_SOURCE_BYTES, Contents

MAX_LINES = 500_000

# Known by name, so that a remote baseline's copy is never fetched just to look at it.
_BINARY_SUFFIXES = (
    *(".so", ".pyd", ".dll", ".dylib", ".exe", ".a", ".lib", ".wasm", ".pyc", ".jar", ".mo"),
    *(".zip", ".whl", ".gz", ".bz2", ".xz", ".zst", ".npy", ".npz", ".onnx", ".parquet", ".safetensors"),
    *(".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp", ".woff", ".woff2", ".ttf", ".otf", ".eot"),
)
_SMALL = 100_000


def side_of(contents: Contents) -> Side:
    metadata, wheel = contents.metadata, contents.wheel
    return Side(metadata.name, metadata.version, wheel.filename, wheel.size)


def entry_of(contents: Contents, path: str) -> Entry:
    member = contents.wheel.members[path]
    return Entry(path, member.filename, member.file_size, bool(member.external_attr >> 16 & 0o100))


def is_binary(contents: Contents, path: str) -> bool:
    """As for git, a file is binary if it has a zero byte near its start."""
    return _is_plainly_binary(contents, path) or b"\0" in next(contents.wheel.chunks(path), b"")[:8000]


def lines_in(contents: Contents, path: str | None) -> list[str] | None:
    """Empty for no path, and None for a file too large to compare in memory."""
    if path is None:
        return []
    if contents.size(path) > MAX_SOURCE_BYTES:
        return None
    content = contents.read(path)
    return lines_of(content) if content.count(b"\n") <= MAX_LINES else None


def lines_of(content: bytes) -> list[str]:
    """With their endings, and with no byte lost. As for git, only a line feed ends a line."""
    return [line.decode("utf-8", "surrogateescape") for line in BytesIO(content)]


def prefetch_texts(contents: Contents, paths: Iterable[str]) -> None:
    contents.wheel.prefetch(
        path
        for path in paths
        if contents.size(path) <= MAX_SOURCE_BYTES and not _is_plainly_binary(contents, path)
    )


def _is_plainly_binary(contents: Contents, path: str) -> bool:
    return contents.size(path) > _SMALL and (path.endswith(_BINARY_SUFFIXES) or ".so." in path)
