"""The one place where work goes to the machine's other cores: a map over files."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer bytes to read than this, starting processes costs more than it saves.
_WORTHWHILE = {"fork": 400_000, "spawn": 4_000_000}
_MAX_PROCESSES = 16
_BATCHES_PER_PROCESS = 16
_LARGEST_BATCH = 32
# Set by our own commands. A spawned process imports `__main__`, which another host may not expect.
may_spawn = False


def is_memory_capped() -> bool:
    """As by `ulimit -v`. A pool whose own thread runs out of memory waits for ever, so none is used then."""
    if sys.platform == "win32":
        return False
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return any(limit != resource.RLIM_INFINITY for limit in limits)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 1 if is_memory_capped() else min(cores, _MAX_PROCESSES)


def parallel_map(
    work: Callable[[Item], Result], readers: Sequence[Callable[[], Item]], size: int
) -> Generator[Result, None, None]:
    """The `readers` give `size` bytes in all. They run here after the fork, so that no worker holds them all.

    Whatever other processes fail to do is done in this one.
    """
    done = 0
    if size >= _WORTHWHILE["fork"] and (cores := usable_cores()) > 1:
        method = "fork" if _can_fork() else "spawn"
        if method == "fork" or (may_spawn and size >= _WORTHWHILE[method]):
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            batch = min(len(readers) // (cores * _BATCHES_PER_PROCESS) + 1, _LARGEST_BATCH)
            with suppress(Exception):  # An error in the work comes again below, with its own traceback.
                pool = ProcessPoolExecutor(cores, get_context(method), _start_worker)
                processes = pool._processes
                manager: Any = None
                try:
                    results = pool.map(work, (read() for read in readers), chunksize=batch)
                    manager = pool._executor_manager_thread
                    pool.shutdown(wait=False)  # The workers and their memory go as soon as the work is done.
                    for result in results:
                        done += 1
                        yield result
                finally:
                    # Killing is quicker than asking, and also works if the pool's thread did not start.
                    for process in list(processes.values()):
                        process.kill()
                    pool.shutdown(cancel_futures=True)
                    if manager:
                        manager.join()
    yield from (work(read()) for read in readers[done:])


def _can_fork() -> bool:
    """A fork is unsafe on macOS, and beside other threads, of which `threading` knows only Python's."""
    with suppress(OSError):
        for _ in range(10 if sys.platform == "linux" and threading.active_count() == 1 else 0):
            if len(os.listdir("/proc/self/task")) == 1:
                return True
            time.sleep(0.001)  # A thread lingers for a moment after it is joined.
    return False


def _start_worker() -> None:
    """The parent handles Ctrl-C, and if it is killed, its workers must not linger."""
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()  # Visiting the parent's objects would copy their pages.
    gc.set_threshold(700_000)  # Syntax trees hold no cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
