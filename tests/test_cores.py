import os
import threading

import pytest

import wheelgate
from tests.support.published import nightly
from tests.support.running import NEW, OLD, pair
from wheelgate import cores
from wheelgate.cores import in_halves

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded")


@pytest.fixture
def forking(monkeypatch):
    """Whatever the test runner's own threads and the machine's cores."""
    monkeypatch.setattr(cores, "_can_fork", lambda: not cores._forked.locked())


def processes(**options):
    with in_halves(lambda item: (item, os.getpid()), "abc", **options) as results:
        return [(item, pid == os.getpid()) for item, pid in results]


def test_the_second_half_is_done_elsewhere_and_keeps_its_place(forking):
    assert processes() == [("a", True), ("b", True), ("c", False)]
    assert processes(worthwhile=False) == [("a", True), ("b", True), ("c", True)]


def test_no_fork_beside_another_thread():
    stop = threading.Event()
    threading.Thread(target=stop.wait).start()
    try:
        assert all(here for _, here in processes())
    finally:
        stop.set()


def test_a_refused_fork_loses_nothing(forking, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)

    assert processes() == [("a", True), ("b", True), ("c", True)]


def test_a_copy_that_dies_loses_nothing(forking):
    parent = os.getpid()

    with in_halves(lambda item: item if os.getpid() == parent else os._exit(9), [1, 2]) as results:
        assert list(results) == [1, 2]


@pytest.mark.parametrize("items", [[1, 0], [0, 1]])
def test_an_error_in_either_half_is_raised_here(forking, items):
    with pytest.raises(ZeroDivisionError), in_halves(lambda item: 1 / item, items) as results:
        list(results)


def on_one_core_and_two(monkeypatch, *arguments):
    on_two = wheelgate.check(*arguments)
    monkeypatch.setattr(cores, "_can_fork", lambda: False)
    return wheelgate.check(*arguments), on_two


def test_a_file_that_only_the_copy_needed_is_still_not_analysed(forking, monkeypatch):
    bulk = "#" * 400_000
    files = {"pkg/__init__.py": "from .fast import f", "pkg/fast.abi3.so": "", "pkg/bulk.py": bulk}
    old = OLD.but(files=files | {"pkg/fast.pyi": "def f(): ..."})
    new, _, old = pair(old, NEW.but(files=files | {"pkg/fast.pyi": "def f(:", "pkg/bulk.py": bulk + "#"}))

    on_one, on_two = on_one_core_and_two(monkeypatch, new, old)

    assert on_one == on_two
    assert ("not-analysed", "pkg/fast.pyi") in [(each.rule, each.subject) for each in on_two.findings]


@pytest.mark.published
@pytest.mark.parametrize("days", [["20250927"], ["20250927", "20251021"]])
def test_two_cores_find_the_same_on_real_wheels(forking, monkeypatch, days):
    on_one, on_two = on_one_core_and_two(monkeypatch, [nightly(day) for day in days], nightly("20250925"))

    assert on_one == on_two
    assert on_two.verdict == "fail"
