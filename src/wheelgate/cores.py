"""Shares work that is bound by Python's speed between two cores, by forking."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_forked = threading.Lock()


@contextmanager
def in_halves(
    work: Callable[[Item], Result], items: Sequence[Item], *, worthwhile: bool = True
) -> Iterator[Iterator[Result]]:
    """Gives `map(work, items)`, while a copy of this process works on the second half.

    Only the copy's results come back, not its side effects. If it fails in any way, its half is done
    again here, where the error belongs.
    """
    if not (worthwhile and len(items) > 1 and _can_fork()):
        yield map(work, items)
        return
    import pickle
    import signal

    middle = (len(items) + 1) // 2
    reader, writer = os.pipe()

    def results() -> Iterator[Result]:
        yield from map(work, items[:middle])
        try:
            theirs = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            theirs = map(work, items[middle:])
        yield from theirs

    with _forked, open(reader, "rb") as pipe:
        child = _fork()
        if child == 0:
            gc.freeze()  # Visiting the original's objects would copy their pages.
            pipe.close()
            _send(lambda: pickle.dumps([work(item) for item in items[middle:]]), writer)
        os.close(writer)
        try:
            yield results()
        finally:
            if child:
                with suppress(OSError):  # A program that ignores SIGCHLD has none to wait for.
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)


def _can_fork() -> bool:
    """A fork is unsafe beside other threads, and on macOS."""
    if sys.platform != "linux" or _forked.locked() or len(os.sched_getaffinity(0)) < 2:
        return False
    if threading.active_count() == 1 and not _is_only_thread():
        time.sleep(0.002)  # A thread that was just joined takes a moment to go.
    return _is_only_thread()


def _is_only_thread() -> bool:
    """`threading` does not know of the threads that native libraries start."""
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def _fork() -> int | None:
    try:
        return os.fork()
    except OSError:
        return None


def _send(compute: Callable[[], bytes], descriptor: int) -> NoReturn:
    """Ends the copy without running the exit handlers or flushing the buffers of the original."""
    try:
        with open(descriptor, "wb") as pipe:
            pipe.write(compute())
    finally:
        os._exit(0)
