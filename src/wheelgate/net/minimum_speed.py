"""Aborts transfers that are too slow. A socket's own time-out restarts with every byte."""

import http.client
import io
import socket
import time
from functools import cache
from typing import Any

# Far below any working link, and enough to stop a server from holding a job for hours.
MIN_BYTES_PER_SECOND = 2_000


class _MinimumSpeedReader(io.RawIOBase):
    """Times out when the transfer falls below MIN_BYTES_PER_SECOND for longer than the socket's time-out."""

    def __init__(self, stream: io.RawIOBase, connection: socket.socket, timeout: float) -> None:
        self._stream = stream
        self._connection = connection
        self._timeout = self._seconds_left = timeout

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._seconds_left <= 0:
            raise TimeoutError
        self._connection.settimeout(self._seconds_left)
        started = time.monotonic()
        length = self._stream.readinto(buffer) or 0
        earned = length / MIN_BYTES_PER_SECOND - (time.monotonic() - started)
        self._seconds_left = min(self._seconds_left + earned, self._timeout)
        return length

    def close(self) -> None:
        self._stream.close()
        super().close()


class _MinimumSpeedResponse(http.client.HTTPResponse):
    def __init__(self, connection: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(connection, *arguments, **options)
        if timeout := connection.gettimeout():
            self.fp = io.BufferedReader(_MinimumSpeedReader(self.fp.detach(), connection, timeout))


@cache
def with_minimum_speed(connection_class: type) -> type:
    """A subclass that enforces the minimum speed on the headers and the body."""
    return type(connection_class.__name__, (connection_class,), {"response_class": _MinimumSpeedResponse})
