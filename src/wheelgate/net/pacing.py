"""Gives up on a server that trickles. A socket's own time-out starts afresh with every byte."""

import http.client
import io
import socket
import time
from functools import cache
from typing import Any

# Far below any working link, and enough to stop a server from holding a job for hours.
MIN_BYTES_PER_SECOND = 2_000


class _PacedReader(io.RawIOBase):
    """Waiting uses the socket's time-out up, and bytes earn it back."""

    def __init__(self, stream: io.RawIOBase, connection: socket.socket, patience: float) -> None:
        self._stream = stream
        self._connection = connection
        self._patience = self._left = patience

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._left <= 0:
            raise TimeoutError
        self._connection.settimeout(self._left)
        started = time.monotonic()
        length = self._stream.readinto(buffer) or 0
        earned = length / MIN_BYTES_PER_SECOND - (time.monotonic() - started)
        self._left = min(self._left + earned, self._patience)
        return length

    def close(self) -> None:
        self._stream.close()
        super().close()


class _PacedResponse(http.client.HTTPResponse):
    def __init__(self, connection: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(connection, *arguments, **options)
        if patience := connection.gettimeout():
            self.fp = io.BufferedReader(_PacedReader(self.fp.detach(), connection, patience))


@cache
def paced(connection_class: type) -> type:
    """That kind of connection, with headers, chunk sizes and body all held to the pace."""
    return type(connection_class.__name__, (connection_class,), {"response_class": _PacedResponse})
