"""A script that runs one command under a time limit, and ends every process that the command started.

Usage: supervisor.py SECONDS COMMAND... It prints the outcome as JSON. It also stops when its stdin closes,
so nothing is left even if wheelgate is killed.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

MAX_OUTPUT_BYTES = 1 << 18
KILL_SECONDS = 30
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    if sys.platform == "linux":  # A daemon that leaves the process group then becomes our child.
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(
            sys.argv[2:],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        print(json.dumps({"code": 127, "output": str(error)}), flush=True)
        return
    output, ended = bytearray(), threading.Event()

    def keep_tail() -> None:
        assert child.stdout
        while chunk := os.read(child.stdout.fileno(), 1 << 16):
            output.extend(chunk)
            del output[:-MAX_OUTPUT_BYTES]

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        ended.set()

    reader = threading.Thread(target=keep_tail, daemon=True)
    reader.start()
    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=end_after, args=[wait], daemon=True).start()
    ended.wait(float(sys.argv[1]))
    code = child.returncode
    _kill_tree(child)
    reader.join(1)
    print(json.dumps({"code": code, "output": output.decode(errors="replace")}), flush=True)


def _kill_tree(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        # A process that inherits our stdin, on which a read is pending, may hang as it starts.
        command, nothing = ["taskkill", "/F", "/T", "/PID", str(child.pid)], subprocess.DEVNULL
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, stdin=nothing, stdout=nothing, stderr=nothing, timeout=KILL_SECONDS)
        child.kill()
        return
    with suppress(OSError):
        os.killpg(child.pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        while sys.platform == "linux":
            os.waitpid(-1, os.WNOHANG)  # Raises once there is no child left.
            for orphan in _children():
                with suppress(OSError):
                    os.kill(orphan, signal.SIGKILL)
                    os.waitpid(orphan, 0)


def _children() -> list[int]:
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    main()
    os._exit(0)  # Shutting down in the usual way touches stdin, which a thread is still reading.
