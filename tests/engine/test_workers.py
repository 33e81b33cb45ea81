import multiprocessing
import os
import subprocess
import sys
import threading
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import wheelgate
from tests.support.published import nightly
from tests.support.running import NEW, OLD, pair
from wheelgate import workers
from wheelgate.workers import parallel_map

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded")

TEXTS = [letter * 200_000 for letter in "abcdef"]


def where(text):
    return text[0], os.getpid()


def dies_elsewhere(text):
    return text[0] if text.endswith(f" {os.getpid()}") else os._exit(9)


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    """Whatever the test runner's own threads and the machine's cores."""
    monkeypatch.setattr(workers, "_can_fork", lambda: request.param == "fork")
    monkeypatch.setattr(workers, "_WORTHWHILE", {"fork": 0, "spawn": 0})
    monkeypatch.setattr(workers, "may_spawn", True)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)


def results(work, texts):
    return list(parallel_map(work, [text.__str__ for text in texts], sum(map(len, texts))))


def test_work_is_shared_and_keeps_its_place(start_method):
    found = results(where, TEXTS)

    assert [letter for letter, _ in found] == list("abcdef")
    assert os.getpid() not in {pid for _, pid in found}


def test_an_error_in_the_work_is_raised_here(start_method):
    with pytest.raises(ValueError, match="invalid literal"):
        results(int, ["1", "x", "3"])


def test_no_process_outlives_a_map_that_is_given_up(start_method):
    with closing(parallel_map(where, [text.__str__ for text in TEXTS * 20], 1)) as found:
        next(found)

    assert multiprocessing.active_children() == []


def platform_sets(damaged=False):
    """Each of six wheels loses a module of its own."""
    for number in range(6):
        tag = f"cp3{number + 9}-none-any"
        files = {"pkg/__init__.py": "", "pkg/shared.py": ""}
        OLD.but(files={**files, f"pkg/m{number}.py": "def f(): ...\n"}, tag=tag).write(Path("old"))
        last = NEW.but(files=files, tag=tag).write(Path("new"))
    if damaged:
        with zipfile.ZipFile(last, "a") as archive:
            archive.writestr("pkg/data.txt", "original")
        last.write_bytes(last.read_bytes().replace(b"original", b"tampered"))
    return "new", "old"


def test_platform_wheels_keep_their_order(start_method):
    report = wheelgate.check(*platform_sets())

    removed = {
        result.candidate.filename.split("-")[2]: [
            e.subject for e in result.findings if e.rule == "module-removed"
        ]
        for result in report.comparisons
    }
    assert removed == {f"cp3{number + 9}": [f"pkg.m{number}"] for number in range(6)}


def test_a_damaged_wheel_is_refused_whichever_process_meets_it(start_method):
    with pytest.raises(wheelgate.WheelgateError, match=r"pkg/data\.txt"):
        wheelgate.check(*platform_sets(damaged=True))


def test_a_host_with_threads_gets_no_processes(monkeypatch):
    monkeypatch.setattr(workers, "may_spawn", False)
    stop = threading.Event()
    threading.Thread(target=stop.wait).start()
    try:
        assert {pid for _, pid in results(where, TEXTS * 10)} == {os.getpid()}
    finally:
        stop.set()


def test_a_refused_process_loses_nothing(start_method, monkeypatch):
    def refuse(_):
        raise BlockingIOError

    monkeypatch.setattr("multiprocessing.process.BaseProcess.start", refuse)

    assert results(where, TEXTS) == [(letter, os.getpid()) for letter in "abcdef"]


def run_apart(setup):
    """A check in a process of its own, which fails the test if it does not end."""
    script = (
        f"import sys, threading, resource\nfrom wheelgate.cli.main import main\n{setup}\nsys.exit(main())"
    )
    files = {f"pkg/m{n}.py": f"X = '{n}'\n" + "# filler\n" * 10_000 for n in range(30)}
    words = pair(new=NEW.but(files=files))
    return subprocess.run([sys.executable, "-c", script, "check", *words], capture_output=True, timeout=120)


def test_under_a_memory_cap_no_thread_or_process_starts():
    ran = run_apart(
        "resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))\n"
        "import os; os.fork = threading.Thread.start = lambda *_: os._exit(9)"
    )

    assert ran.returncode == 1


def test_a_pool_whose_thread_cannot_start_does_not_keep_the_process_alive():
    ran = run_apart(
        "import os; from wheelgate import workers; workers.usable_cores = lambda: 2\n"
        "def start(thread, start=threading.Thread.start, parent=os.getpid()):\n"
        "    if os.getpid() == parent and 'Manager' in type(thread).__name__:\n"
        "        print('refused', flush=True); raise RuntimeError('cannot start a thread')\n"
        "    start(thread)\n"
        "threading.Thread.start = start"
    )

    assert (ran.returncode, ran.stdout[:7]) == (1, b"refused")


# Python 3.11's pool complains of the work that was taken back from it.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_process_that_dies_loses_nothing(start_method):
    assert results(dies_elsewhere, [f"{text} {os.getpid()}" for text in TEXTS]) == list("abcdef")


@pytest.mark.published
def test_two_cores_find_the_same_on_real_wheels(start_method, monkeypatch):
    on_two = wheelgate.check(nightly("20251021"), nightly("20250925"))
    monkeypatch.setattr(workers, "usable_cores", lambda: 1)

    assert on_two == wheelgate.check(nightly("20251021"), nightly("20250925"))
    assert on_two.verdict == "fail"


def test_checks_on_several_threads_leave_the_warning_filters_alone():
    files = {f"pkg/m{n}.py": f"X = '\\d{n}'\n" * 50 for n in range(100)}
    new, _, old = pair(new=NEW.but(files=files))
    wheelgate.check(new, old)  # Libraries may add filters of their own when they are imported.

    with warnings.catch_warnings(), ThreadPoolExecutor(8) as pool:
        warnings.simplefilter("error")
        before = list(warnings.filters)
        reports = list(pool.map(lambda _: wheelgate.check(new, old), range(16)))

        assert warnings.filters == before
    assert not [each for report in reports for each in report.findings if each.rule == "not-analysed"]
