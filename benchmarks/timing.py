"""Times whole processes, and takes their peak memory."""

import statistics
import subprocess
import sys
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small launcher stands between the two.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""
_RSS_PER_MIB = 1024**2 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def run_once(command, exits=(0, 1)):
    words = [str(word) for word in command]
    launched = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *words], stdout=subprocess.PIPE, check=True
    )
    seconds, peak, code = launched.stdout.split()
    if int(code) not in exits:
        raise SystemExit(f"exit {int(code)} from: {' '.join(words)}")
    return Cost(float(seconds), int(peak) / _RSS_PER_MIB)


def measure(*commands, runs=7, exits=(0, 1)):
    """The median of each command. They take turns, so that a busy spell falls on all alike."""
    rounds = [[run_once(command, exits) for command in commands] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
