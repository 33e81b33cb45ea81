from pathlib import Path

import pytest

from tests.sources.resolving import release
from tests.support.index import status
from wheelgate.errors import SourceError
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver
from wheelgate.wheel.archive import METADATA

LINUX, NEWER, WINDOWS = "cp312-cp312-linux_x86_64", "cp313-cp313-linux_x86_64", "cp312-cp312-win_amd64"


def history(*bounds):
    with SourceResolver(SourceOptions()) as resolver:
        (batch,) = resolver.history("pkg", *bounds)
        return [found.wheel.filename.removesuffix(".whl") for found in batch]


def pair(old, new):
    with SourceResolver(SourceOptions()) as resolver:
        return [found.wheel.filename.removesuffix(".whl") for found in resolver.pair(str(old), str(new))]


@pytest.fixture
def nine(index):
    for version in "123456789":
        index.add(release(version), yanked=version == "7")
    return index


@pytest.mark.parametrize(
    ("bounds", "versions"),
    [
        ((3,), "5689"),
        ((99,), "12345689"),
        ((None, "2", "4"), "234"),
        ((None, "4.5", "7"), "56"),
        ((None, "6"), "689"),
        ((1, None, "4"), "34"),
    ],
)
def test_history_fetches_each_release_in_range_once(nine, bounds, versions):
    assert "".join(name.split("-")[1] for name in history(*bounds)) == versions
    assert sorted(nine.downloads) == [release(version).filename for version in versions]


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ((0,), "at least 1"),
        ((None, "9"), "needs two"),
        ((None, "4", "2"), "after"),
        ((None, "x"), "not a version"),
    ],
)
def test_a_history_that_cannot_be(nine, bounds, message):
    with pytest.raises(SourceError, match=message):
        history(*bounds)


def test_a_long_history_keeps_one_batch_open(nine, monkeypatch):
    monkeypatch.setattr("wheelgate.sources.resolver.HISTORY_BATCH", 3)
    with SourceResolver(SourceOptions()) as resolver:
        batches = resolver.history("pkg")
        first, second, third = batches
        versions = [[found.wheel.filename[4] for found in batch] for batch in (first, second, third)]
        assert ["".join(batch) for batch in versions] == ["1234", "4568", "89"]
        assert third[-1].wheel.read(METADATA)
        with pytest.raises(ValueError, match="closed"):
            first[0].wheel.read(METADATA)
    assert len(nine.downloads) == 8


def test_history_does_not_skip_a_release_that_is_gone(nine):
    nine.fail("pkg-3-", status(404))
    with pytest.raises(SourceError, match="404"):
        history()


def test_history_stays_on_one_platform_and_variant(index):
    for version, tags in (("1", [WINDOWS, LINUX]), ("2", [NEWER, WINDOWS, LINUX])):
        for tag in tags:
            index.add(release(f"{version}+cpu", tag=tag))
            index.add(release(f"{version}+gpu", tag=tag))
    assert history() == [f"pkg-1+gpu-{LINUX}", f"pkg-2+gpu-{LINUX}"]


def test_history_bounds_may_be_builds(index):
    for day, commit in enumerate("dcba", 1):
        index.add(release(f"1+{commit}"), f"2025-01-0{day}")
    assert history(None, "1+c", "1+b") == ["pkg-1+c-py3-none-any", "pkg-1+b-py3-none-any"]


def test_a_pair_of_releases_is_on_a_platform_that_both_have(index):
    for version, tags in (("1", [WINDOWS, LINUX]), ("2", [NEWER, WINDOWS, LINUX])):
        for tag in tags:
            index.add(release(version, tag=tag))
    assert pair("pkg==1", "pkg==2") == pair("pkg", "pkg==2") == [f"pkg-1-{LINUX}", f"pkg-2-{LINUX}"]
    with pytest.raises(SourceError, match="first release"):
        pair("pkg", "pkg==1")
    with pytest.raises(SourceError, match="no project other"):
        pair("other", "pkg==1")


def test_a_folder_of_platform_wheels_pairs_only_if_the_other_side_decides():
    old = [release("1", tag=tag).write(Path("old")) for tag in (WINDOWS, LINUX)]
    new = [release("2", tag=tag).write(Path("new")) for tag in (WINDOWS, LINUX)]
    assert pair(old[0], "new") == pair("old", new[0]) == [f"pkg-1-{WINDOWS}", f"pkg-2-{WINDOWS}"]
    with pytest.raises(SourceError, match="name one of them"):
        pair("old", "new")
