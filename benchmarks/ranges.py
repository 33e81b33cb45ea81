"""How much of a large baseline a check fetches from an index that serves ranges.

Run it as `python -m benchmarks.ranges [MEGABYTES]`.
"""

import base64
import hashlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

MODULES = 2000
LIBRARIES = 10
# A nightly-sized change: these many modules, scattered through the zip, and the first library.
CHANGED_MODULES = 40


class Fetched(NamedTuple):
    wheel_bytes: int
    bytes_fetched: int
    requests: int
    report: dict


def measure(megabytes: int = 500, modules: int = MODULES) -> Fetched:
    """Builds both wheels, serves the baseline on loopback, and runs `wheelgate check` with an empty cache."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        old, new = (_build(folder, version, megabytes, modules) for version in (1, 2))
        with _Index(old) as index:
            threading.Thread(target=index.serve_forever, args=[0.01], daemon=True).start()
            url = f"http://127.0.0.1:{index.server_port}/simple/"
            command = ["check", new.name, "--baseline", "big", "--index-url", url, "--format", "json"]
            ran = subprocess.run(
                [sys.executable, "-m", "wheelgate", *command],
                cwd=folder,
                env={**os.environ, "XDG_CACHE_HOME": name, "no_proxy": "127.0.0.1"},
                capture_output=True,
                text=True,
            )
            index.shutdown()
        if ran.returncode not in (0, 1):
            raise RuntimeError(ran.stderr)
        return Fetched(old.stat().st_size, sum(index.sent), len(index.sent), json.loads(ran.stdout))


def _files(version: int, megabytes: int, modules: int) -> Iterator[tuple[str, bytes]]:
    yield "big/__init__.py", b""
    for number in range(modules):
        if number % (modules // LIBRARIES) == 0:
            noise = random.Random(number or -version)
            blocks = (noise.randbytes(10**6 // LIBRARIES) for _ in range(megabytes))
            yield f"big/lib/libpart{number}.so", b"".join(blocks)
        words = random.Random(number)
        source = "".join(f"def f{i}(x):\n    return '{words.randbytes(40).hex()}'\n" for i in range(60))
        if version == 1 and number % (modules // CHANGED_MODULES) == 0:
            source += "def dropped():\n    pass\n"
        yield f"big/part{number}.py", source.encode()
    info = f"big-{version}.dist-info"
    yield f"{info}/METADATA", f"Metadata-Version: 2.1\nName: big\nVersion: {version}\n".encode()
    yield f"{info}/WHEEL", b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _build(folder: Path, version: int, megabytes: int, modules: int) -> Path:
    path, record = folder / f"big-{version}-py3-none-any.whl", f"big-{version}.dist-info/RECORD"
    rows = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(version, megabytes, modules):
            archive.writestr(name, content, zipfile.ZIP_STORED if name.endswith(".so") else None)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.append(f"{name},sha256={digest},{len(content)}\n")
        archive.writestr(record, "".join(rows) + f"{record},,\n")
    return path


class _Index(ThreadingHTTPServer):
    def __init__(self, wheel: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wheel = wheel
        self.sent: list[int] = []
        with wheel.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()


class _Handler(BaseHTTPRequestHandler):
    server: _Index

    def log_message(self, *_arguments: object) -> None:
        pass

    def do_GET(self) -> None:
        wheel = self.server.wheel
        if self.path.startswith("/simple/"):
            page = f'<a href="/{wheel.name}#sha256={self.server.digest}">{wheel.name}</a>'.encode()
            self._begin(200, len(page), {"Content-Type": "text/html"})
            self.wfile.write(page)
            return
        size = wheel.stat().st_size
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        start, last = map(int, span.groups()) if span else (0, size - 1)
        self._begin(206 if span else 200, last + 1 - start, {"Content-Range": f"bytes {start}-{last}/{size}"})
        with wheel.open("rb") as file:
            self.connection.sendfile(file, start, last + 1 - start)

    def _begin(self, status: int, length: int, headers: dict[str, str]) -> None:
        self.server.sent.append(length)
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()


if __name__ == "__main__":
    result = measure(*map(int, sys.argv[1:]))
    print(
        f"{result.bytes_fetched / 1e6:.1f} MB of {result.wheel_bytes / 1e6:.0f} MB "
        f"({result.bytes_fetched / result.wheel_bytes:.2%}) in {result.requests} requests"
    )
