"""Times whole processes, and takes their peak memory, with that of their children."""

import os
import statistics
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def run_once(command, exits=(0, 1), *, watch_memory=False):
    """Watching takes time on a core, so a run is for one or the other."""
    words, peak, start = [str(word) for word in command], 0, time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0)
    while watch_memory and process.poll() is None:
        peak = max(peak, _kibibytes(process.pid))
        time.sleep(0.005)
    if process.wait() not in exits:
        raise SystemExit(f"exit {process.returncode} from: {' '.join(words)}")
    return Cost(time.perf_counter() - start, peak / 1024)


def _kibibytes(group):
    """The proportional set sizes in a process group, which count a shared page once. Only Linux tells them."""
    total = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if os.getpgid(int(folder.name)) == group:
                total += int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total


def measure(*commands, runs=7, exits=(0, 1)):
    """The median time of each command. They take turns, so that a busy spell falls on all alike."""
    peaks = [run_once(command, exits, watch_memory=True).mebibytes for command in commands]
    rounds = [[run_once(command, exits).seconds for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(times), peak) for *times, peak in zip(*rounds, peaks, strict=True)]
