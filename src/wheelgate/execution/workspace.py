"""A temporary folder and the processes that run in it. Closing it ends them all and removes the folder."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from wheelgate.errors import WheelgateError

_SUPERVISOR = Path(__file__).with_name("supervisor.py")


class Finished(msgspec.Struct, frozen=True):
    """`code` is None if time ran out, and negative for a signal. `output` is the end of stdout and stderr."""

    code: int | None
    output: str


class Workspace:
    """Several threads may use it at once."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="wheelgate-", ignore_cleanup_errors=True)
        self.root = Path(self._temporary.name).resolve()
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopped = False

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self.root))

    def run(
        self, command: Sequence[str | Path], variables: Mapping[str, str], folder: Path, seconds: float
    ) -> Finished:
        with self._lock:
            if self._is_stopped:
                raise WheelgateError("interrupted")
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR, str(seconds), *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=variables,
                start_new_session=True,  # Ctrl-C must not end it before it has cleaned up.
            )
            self._running.add(process)
        assert process.stdin and process.stdout
        with process.stdout:
            answer = process.stdout.read()
        process.wait()
        with self._lock:
            process.stdin.close()
            self._running.remove(process)
        if not answer or self._is_stopped:
            raise WheelgateError(f"{Path(command[0]).name} was interrupted")
        return msgspec.json.decode(answer, type=Finished)

    def stop(self) -> None:
        """Ends what runs, and lets nothing else start."""
        with self._lock:
            self._is_stopped = True
            running = list(self._running)
            for process in running:
                assert process.stdin
                process.stdin.close()
        for process in running:
            process.wait()

    def close(self) -> None:
        self.stop()
        self._temporary.cleanup()
