"""A package index on loopback, for what pypiserver cannot do: JSON, yanking, upload times and faults."""

import hashlib
import io
import json
import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

from packaging.utils import canonicalize_name

from tests.support.wheels import write_zip


@dataclass
class Upload:
    content: bytes
    hashes: dict
    time: str | None
    yanked: bool


class FakeIndex(ThreadingHTTPServer):
    """`faults` maps part of a path to the answers that its next requests get; the last one stays if `forever`."""

    def __init__(self, api="json", tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.root = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/simple/"
        self.api = api
        self.ranges = True
        self.etags = True
        self.uploads = {}
        self.requests = []
        self.sent = 0
        self.stopping = threading.Event()
        self._faults = []

    def add(self, spec, time=None, *, yanked=False, hashes=("sha256",), filename=None):
        content = write_zip(io.BytesIO(), spec.members()).getvalue()
        digests = {name: hashlib.new(name, content).hexdigest() for name in hashes}
        upload = Upload(content, digests, time and (time if "T" in time else f"{time}T03:00:00Z"), yanked)
        self.uploads[filename or spec.filename] = upload
        return upload

    def fail(self, part_of_path, answer, times=1000):
        """The next `times` requests for such a path are handed to `answer(handler)`."""
        self._faults.append([part_of_path, answer, times])

    def next_fault(self, path):
        for fault in self._faults:
            if fault[0] in path and fault[2]:
                fault[2] -= 1
                return fault[1]
        return None

    @property
    def downloads(self):
        """The file name of each request for a whole file."""
        return [
            path.rpartition("/")[2]
            for path, headers in self.requests
            if path.startswith("/files/") and not (self.ranges and "Range" in headers)
        ]

    def handle_error(self, request, client_address):
        """A client that hangs up is part of many tests."""


@contextmanager
def serving(**options):
    with FakeIndex(**options) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_arguments):
        pass

    def do_GET(self):
        self.route = unquote(urlsplit(self.path).path)
        self.server.requests.append((self.route, self.headers))
        (self.server.next_fault(self.route) or _Handler.serve)(self)

    def do_HEAD(self):
        self.answer(405)

    def serve(self):
        if page := re.fullmatch(r"/simple/([^/]+)/", self.route):
            self._page(page[1])
        elif self.route.rpartition("/")[2] in self.server.uploads:
            self._file(self.content)
        else:
            self.answer(404)

    @property
    def content(self):
        return self.server.uploads[self.route.rpartition("/")[2]].content

    def answer(self, code, body=b"", headers=()):
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.server.sent += len(body)
        self.wfile.write(body)

    def _file(self, content):
        headers = {"ETag": f'"{hash(content)}"'} if self.server.etags else {}
        if not (self.server.ranges and "Range" in self.headers):
            self.answer(200, content, headers)
        elif span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"]):
            start, last = int(span[1]), min(int(span[2]), len(content) - 1)
            headers["Content-Range"] = f"bytes {start}-{last}/{len(content)}"
            self.answer(206, content[start : last + 1], headers)
        else:
            self.answer(501)

    def _page(self, project):
        uploads = self.server.uploads
        own = {name: uploads[name] for name in uploads if canonicalize_name(name.split("-")[0]) == project}
        if not own:
            self.answer(404)
        elif self.server.api == "json":
            files = [_json_file(name, upload) for name, upload in own.items()]
            page = {"meta": {"api-version": "1.1"}, "name": project, "files": files}
            self.answer(200, json.dumps(page).encode(), {"Content-Type": JSON})
        else:
            links = "".join(_link(name, upload) for name, upload in own.items())
            self.answer(200, f"<html><body>{links}</body></html>".encode(), {"Content-Type": "text/html"})


JSON = "application/vnd.pypi.simple.v1+json"


def _json_file(name, upload):
    return {
        "filename": name,
        "url": f"../../files/{quote(name)}",
        "hashes": upload.hashes,
        "size": len(upload.content),
        "yanked": upload.yanked and "a bad build",
        **({"upload-time": upload.time} if upload.time else {}),
    }


def _link(name, upload):
    fragment = "".join(f"#{algorithm}={value}" for algorithm, value in list(upload.hashes.items())[:1])
    extras = " data-yanked" * upload.yanked + f' data-upload-time="{upload.time}"' * bool(upload.time)
    return f'<a href="../../files/{quote(name)}{fragment}"{extras}>{escape(name)}</a><br>'


def status(code, body=b"", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler: handler.answer(code, body, named)


def silence(handler):
    handler.server.stopping.wait()


def trickle_after(opening):
    def answer(handler):
        handler.wfile.write(opening)
        while not handler.server.stopping.wait(0.02):
            handler.wfile.write(b"0")

    return answer


trickle = trickle_after(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")


def stall(handler):
    handler.answer(200, b"PK" * 100_000, {"Content-Length": 10**6})
    silence(handler)


def cut_short(handler):
    handler.answer(200, b"PK", {"Content-Length": 1000})


def reset(handler):
    cut_short(handler)
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    with suppress(OSError):
        socket.close(handler.connection.detach())
