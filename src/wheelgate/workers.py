"""Spreads work over the machine's cores."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

Result = TypeVar("Result")

_BATCH_BYTES = 150_000
# With less to read than this, starting processes costs more than it saves.
_WORTHWHILE = {"fork": 600_000, "spawn": 8_000_000}
_MAX_PROCESSES = 15
# A process that reads whole wheels may come to need as much memory as this one.
_MAX_LONG_PROCESSES = 3
_IDLE_SECONDS = 3
_NO_PROCESSES = (OSError, RuntimeError, AssertionError)

# In a forked process, the work that it was born with.
_inherited: list[Callable[[], Any]] = []


def is_memory_capped() -> bool:
    """As by `ulimit -v`. A pool whose own thread runs out of memory waits for ever, so none is used then."""
    if sys.platform == "win32":
        return False
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return any(limit != resource.RLIM_INFINITY for limit in limits)


def spare_cores() -> int:
    if is_memory_capped():
        return 0
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) - 1


class Job(Generic[Result]):
    def __init__(self, workers: "Workers", work: Callable[[], Result]) -> None:
        self._workers = workers
        self.work: Callable[[], Result] | None = work
        self.batch: _Batch | None = None
        self.value: Result

    def result(self) -> Result:
        if self.work and self.batch:
            self._workers.collect(self.batch)
        if self.work:
            self.value, self.work = self.work(), None
        return self.value


class _Batch:
    def __init__(self, jobs: list[Job[Any]], future: "Future[list[Any]]", *, is_long: bool = False) -> None:
        self.jobs = jobs
        self.future = future
        self.is_long = is_long
        for job in jobs:
            job.batch = self

    def take_back(self) -> list[Job[Any]]:
        """Its jobs, unless another process has begun on them."""
        jobs = self.jobs if self.future.cancel() else []
        for job in jobs:
            job.batch = None
        return jobs


class Workers:
    """Whatever no other process has taken when its result is wanted is done in this one."""

    # Set by our own commands. A spawned process imports `__main__`, which another host may not expect.
    may_spawn = False

    def __init__(self, processes: int) -> None:
        self._processes = min(processes, _MAX_PROCESSES)
        self._pool: ProcessPoolExecutor | None = None
        self._has_spawned = False
        self._last_sent = time.monotonic()
        self._waiting: list[tuple[Job[Any], int]] = []
        self._waiting_bytes = 0
        self._sent: list[_Batch] = []
        self._long: list[_Batch] = []

    def submit(self, work: Callable[[], Result], size: int) -> Job[Result]:
        """`work` can be pickled, and raises nothing. `size` is the number of bytes that it reads."""
        job = Job(self, work)
        if self._processes > 0:
            self._waiting.append((job, size))
            self._waiting_bytes += size
            if self._waiting_bytes > (_BATCH_BYTES if self._pool else _WORTHWHILE["fork"]):
                self._send()
        return job

    def submit_long(self, works: list[Callable[[], Result]], size: int) -> list[Job[Result]]:
        """For work on whole wheels, which cannot be pickled. Only processes forked from now on can take it."""
        jobs = [Job(self, work) for work in works]
        is_busy = not all(each.future.done() for each in self._long)
        if not jobs or self._processes < 1 or size <= _WORTHWHILE["fork"] or is_busy or self._has_spawned:
            return jobs
        self.close()
        if _can_fork():
            if len(jobs) > _MAX_LONG_PROCESSES:
                self._processes = min(self._processes, _MAX_LONG_PROCESSES)
            try:
                self._pool = pool = self._new_pool("fork", works)
                for number, job in enumerate(jobs):
                    future = pool.submit(_run_inherited, number)
                    self._long.append(_Batch([job], future, is_long=True))
            except _NO_PROCESSES:
                self._processes = 0
        return jobs

    def collect(self, batch: _Batch) -> None:
        if batch.take_back():
            return
        # A short batch may be stuck behind a long one.
        is_stuck = not batch.is_long and sum(not each.future.done() for each in self._long) >= self._processes
        if is_stuck and not batch.future.done():
            return
        # While another process is at it, this one works from the far end of the queue.
        while self._sent and not batch.future.done():
            for job in self._sent.pop().take_back():
                job.result()
        with suppress(Exception):  # It is done again here, so that an error comes with its own traceback.
            for job, value in zip(batch.jobs, batch.future.result(), strict=True):
                job.value, job.work = job.value if job.work is None else value, None
        for job in batch.jobs:
            job.batch = None

    def close_if_idle(self) -> None:
        """A forked process keeps its copy of each page that this one has changed since."""
        has_rested = time.monotonic() - self._last_sent > _IDLE_SECONDS and not self._has_spawned
        if has_rested and all(each.future.done() for each in (*self._sent, *self._long)):
            self.close()

    def close(self) -> None:
        if self._pool:
            processes = [*self._pool._processes.values()]
            with suppress(RuntimeError):
                self._pool.shutdown(cancel_futures=True)
            # If the pool's thread did not start, nothing has told them to end, and Python waits for them at exit.
            for process in processes:
                process.kill()
        self._pool, self._sent, self._long = None, [], []

    def _send(self) -> None:
        self._last_sent = time.monotonic()
        self._waiting = [(job, size) for job, size in self._waiting if job.work]
        self._waiting_bytes = sum(size for _, size in self._waiting)
        try:
            self._pool = self._pool or self._start()
            while self._pool and self._waiting_bytes > _BATCH_BYTES:
                jobs, limit = [], self._waiting_bytes - _BATCH_BYTES
                while self._waiting_bytes > limit:
                    job, size = self._waiting.pop(0)
                    self._waiting_bytes -= size
                    jobs.append(job)
                self._sent.append(
                    _Batch(jobs, self._pool.submit(_run, [job.work for job in jobs if job.work]))
                )
        except _NO_PROCESSES:
            self._processes = 0

    def _start(self) -> "ProcessPoolExecutor | None":
        method = "fork" if _can_fork() else "spawn"
        if method == "spawn" and not self.may_spawn:
            self._processes = 0
        if self._waiting_bytes < _WORTHWHILE[method] or not self._processes:
            return None
        self._has_spawned = method == "spawn"
        return self._new_pool(method, [])

    def _new_pool(self, method: str, works: list[Callable[[], Any]]) -> "ProcessPoolExecutor":
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        start = partial(self._inherit, works) if works else _follow_parent
        return ProcessPoolExecutor(self._processes, get_context(method), start)

    def _inherit(self, works: list[Callable[[], Any]]) -> None:
        """The pool is the parent's, and was copied with its lock held."""
        self._processes, self._pool = 0, None
        _inherited[:] = works
        _follow_parent()


def _run(batch: list[Callable[[], Result]]) -> list[Result]:
    return [work() for work in batch]


def _run_inherited(number: int) -> list[Any]:
    """Ctrl-C ends it, and whatever is queued behind it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return [_inherited[number]()]
    except KeyboardInterrupt:
        _inherited.clear()
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _can_fork() -> bool:
    """A fork is unsafe on macOS, and beside other threads, of which `threading` knows only Python's."""
    with suppress(OSError):
        for _ in range(10 if sys.platform == "linux" and threading.active_count() == 1 else 0):
            if len(os.listdir("/proc/self/task")) == 1:
                return True
            time.sleep(0.001)  # A thread lingers for a moment after it is joined.
    return False


def _follow_parent() -> None:
    """The parent handles Ctrl-C, and if it is killed, its workers must not linger."""
    import gc
    import multiprocessing

    def leave() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()  # Visiting the parent's objects would copy their pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave, daemon=True).start()
