"""The baseline under the library profile."""

from pathlib import Path

import pytest

import wheelgate as api
from tests.sources.resolving import CANDIDATE, release
from tests.support.running import wheelgate

PUBLISHED = ("8.0.0", "8.1.7", "8.2.0rc1", "8.2.0", "9.0.dev1")


@pytest.fixture
def published(index):
    for version in PUBLISHED:
        index.add(release(version))
        release(version).write(Path("old"))
    index.add(release("8.1.8"), yanked=True)
    index.add(release("9.0.dev20250101", "pkg-nightly"))


def check(version, *words):
    return wheelgate(
        "check", CANDIDATE.but(version=version).write(Path("dist")), "--format=json", *words
    ).json


def baseline_of(report):
    return report["comparisons"][0]["baseline"]["version"]


@pytest.mark.parametrize("source", [[], ["--baseline=pkg>=0"], ["--baseline=./old"]])
@pytest.mark.parametrize(
    ("candidate", "baseline"),
    [
        ("8.1.9", "8.1.7"),
        ("8.2.0rc2", "8.1.7"),
        ("8.2.0", "8.2.0"),
        ("8.2.1.dev3+g1a2b3c", "8.2.0"),
        ("9.0.0", "8.2.0"),
        ("0.0.0", "8.2.0"),
    ],
)
def test_a_candidate_meets_its_own_series(published, source, candidate, baseline):
    assert baseline_of(check(candidate, "--profile=library", *source)) == baseline


def test_a_published_release_meets_the_stable_one_before_it(published):
    assert api.check("pkg==8.2.0", profile="library").comparisons[0].baseline.version == "8.1.7"


def test_one_named_version_is_taken_as_it_is(published):
    assert baseline_of(check("8.1.9", "--profile=library", "--baseline=pkg==9.0.dev1")) == "9.0.dev1"


@pytest.mark.parametrize(
    ("candidate", "baseline"), [("0.4b2", "0.4b1"), ("0.6b0", "0.5b0"), ("0.0.0", "0.5b0")]
)
def test_without_a_stable_release_pre_releases_stand_in(index, candidate, baseline):
    for version in ("0.3b0", "0.4b1", "0.5b0"):
        index.add(release(version))
    report = check(candidate, "--profile=library")
    assert baseline_of(report) == baseline
    assert "none is stable" in report["comparisons"][0]["baseline_reason"]


def test_the_flag_wins_over_the_policy(published):
    Path("wheelgate.yml").write_text("profile: library")
    assert baseline_of(check("8.1.9")) == "8.1.7"
    assert baseline_of(check("8.1.9", "--profile=nightly")) == "9.0.dev1"


@pytest.mark.parametrize("profile", ["nightly", "library"])
@pytest.mark.parametrize(
    ("candidate", "baseline", "is_said"),
    [
        ("8.1.9", "9.0.dev1", True),
        ("8.1.9", "8.2.0rc1", True),
        ("9.0.dev0", "9.0.dev1", False),
        ("8.1.9", "8.2.0", False),
    ],
)
def test_a_pre_release_of_a_later_series_is_pointed_out(published, profile, candidate, baseline, is_said):
    notes = check(candidate, f"--profile={profile}", f"--baseline=pkg=={baseline}")["notes"]
    assert any("later series" in note for note in notes) == is_said


def test_a_librarys_history_is_of_its_stable_releases(published):
    report = wheelgate("history", "pkg", "--profile=library", "--format=json").json
    assert [each["candidate"]["version"] for each in report["comparisons"]] == ["8.1.7", "8.2.0"]


def test_with_no_candidate_the_wheels_in_dist_are_checked(published):
    assert "no wheel matches dist/*.whl" in wheelgate("check").err
    CANDIDATE.but(version="8.1.9").write(Path("dist"))
    assert "8.1.7 → 8.1.9" in wheelgate("check", "--profile=library").out
