"""Progress bars on stderr, when that is a terminal."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wheelgate.plaintext import printable, shorten

if TYPE_CHECKING:
    from rich.progress import Progress

_REDRAW_SECONDS = 0.1

_lock = threading.Lock()
_shared: "list[Progress]" = []


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances the bar. Bars that are open together share one display."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda _amount: None
        return
    with _lock:
        if not _shared:
            _shared.append(_start_display())
        display = _shared[0]
        task = display.add_task(shorten(printable(label), 60), total=total)
    drawn = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal drawn
        display.advance(task, amount)
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            display.refresh()
            drawn = time.monotonic()

    try:
        yield advance
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                _shared.pop().stop()


def _start_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,  # Its thread would keep other work from forking.
        transient=True,
        redirect_stdout=False,
    )
    display.start()
    return display
