from pathlib import Path

import pytest

from tests.sources.resolving import CANDIDATE, candidates, meets, release
from tests.support.index import status
from tests.support.published import nightly
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.dates import parse_moment
from wheelgate.errors import SourceError
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver


def guessed_project():
    with SourceResolver(SourceOptions()) as resolver:
        return (found := resolver.published("Pkg")) and found.project


@pytest.fixture
def mentioned():
    Path("setup.py").write_text("name = 'pkg-nightly' if NIGHTLY else 'pkg'")


@pytest.fixture
def both(index):
    index.add(release("2.0"))
    index.add(release("1.0.dev1", "pkg-nightly"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "other-pkg-nightly pkg-nightly-tools pkg-nightly.yml pkg-nightlyx pkg-nightly-3.12",
        "a/pkg-nightly:latest -c pkg-nightly https://example.com/pkg-nightly/simple",
    ],
)
def test_a_nightly_project_that_the_project_does_not_mention_is_a_strangers(index, both, text):
    Path("pyproject.toml").write_text(text)
    Path("notes.txt").write_text("pkg-nightly")

    met = meets()

    assert met.release == "pkg 2.0"
    assert "if you publish pkg-nightly, name it as the `baseline`" in met.reason
    assert guessed_project() == "pkg"
    assert not any("pkg_nightly" in path for path, _ in index.requests)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "path", ["setup.cfg", "libs/pkg/pyproject.toml", "../.github/workflows/night.yaml", "../.gitlab-ci.yml"]
)
def test_a_build_file_or_workflow_mentions_the_nightly(both, monkeypatch, path, encoding):
    Path(".git").mkdir()
    Path("project").mkdir()
    monkeypatch.chdir("project")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("twine upload dist/Pkg_Nightly-*.whl", encoding)

    assert (meets().release, guessed_project()) == ("pkg_nightly 1.0.dev1", "pkg-nightly")


def test_files_above_the_repository_do_not_count(both, mentioned, monkeypatch):
    Path("project/.git").mkdir(parents=True)
    monkeypatch.chdir("project")

    assert meets().release == "pkg 2.0"


def test_the_description_mentions_the_nightly(both):
    Path("README.md").write_text(advice := "Or install pkg-nightly.")

    assert meets(candidate=CANDIDATE.but(metadata=("", advice))).release == "pkg_nightly 1.0.dev1"
    assert guessed_project() == "pkg-nightly"


def test_the_nightly_project_is_called_a_guess(index, mentioned):
    index.add(release("2.0"), "2025-09-01")
    index.add(release("1.0.dev1", "pkg-nightly"), "2025-08-20")
    met = meets()
    assert met.release == "pkg_nightly 1.0.dev1"
    assert "guess" in met.reason
    assert guessed_project() == "pkg-nightly"


@pytest.mark.parametrize(
    ("files", "upload", "why"),
    [
        ({"other/__init__.py": "", "tests/a.py": ""}, {}, "shares no package"),
        ({"pkg/__init__.py": ""}, {"time": "2025-03-01"}, "abandoned"),
        ({"pkg/__init__.py": ""}, {"yanked": True}, "yanked"),
    ],
)
def test_a_nightly_project_that_is_passed_over(index, mentioned, files, upload, why):
    own = WheelSpec({"pkg/__init__.py": "", "tests/a.py": ""})
    index.add(own, "2025-09-01")
    index.add(WheelSpec(files, "pkg-nightly", "9.0"), **upload)
    met = meets(candidate=own.but(version="0"))
    assert met.release == "pkg 1.0"
    assert why in met.reason
    assert guessed_project() == "pkg"


def test_abandonment_is_judged_as_of_before(index, mentioned):
    index.add(release("2.0"), "2025-09-01")
    index.add(release("1.0.dev1", "pkg-nightly"), "2024-01-01")
    assert meets(before="2024-02-01").release == "pkg_nightly 1.0.dev1"


def test_a_nightly_has_no_nightly(index):
    index.add(release("1.0", "pkg-nightly"))
    assert meets(candidate=CANDIDATE.but(name="pkg-nightly")).release == "pkg_nightly 1.0"
    assert not any("nightly-nightly" in path for path, _ in index.requests)


def test_no_project_is_no_baseline(index, mentioned):
    assert meets()[:2] == (None, "the index has no project pkg; the index has no project pkg-nightly")
    assert guessed_project() is None


def test_a_failure_to_ask_for_the_nightly_is_no_reason_to_fall_back(index, mentioned):
    index.add(release("1.0"))
    index.fail("pkg-nightly", status(403))
    with pytest.raises(SourceError, match=r"403.*Name a baseline"):
        meets()


@pytest.mark.parametrize("api", ["json", "html"])
def test_the_highest_version_with_a_wheel_that_is_not_yanked(index, api):
    index.api = api
    for version in ("1.10.dev2+cpu", "1.9", "1.10.dev1"):
        index.add(release(version))
    index.add(release("1.10"), yanked=True)
    index.add(release("1.11"), filename="pkg-1.11.tar.gz")
    index.add(release("1.12"), filename="pkg-bad-name.whl")
    met = meets()
    assert (met.release, met.verified) == ("pkg 1.10.dev2+cpu", True)


@pytest.mark.parametrize("api", ["json", "html"])
def test_upload_time_orders_builds_of_one_public_version(index, api):
    index.api = api
    index.add(release("1.0.dev0+gfff"), "2025-01-01T10:00:00.123456Z")
    index.add(release("1.0.dev0+gaaa"), "2025-01-02T10:00:00")
    index.add(release("0.9+gbbb"), "2025-01-03")
    assert meets().release == "pkg 1.0.dev0+gaaa"


def test_builds_without_upload_times_are_a_guess(index):
    index.add(release("1.0+gfff"))
    index.add(release("1.0+gaaa"))
    assert "guess" in meets().reason


def test_a_variant_meets_the_same_variant(index):
    for day, version in enumerate(["1.0+cpu", "1.0+cu126", "1.1+cpu", "1.1+cu126"], 1):
        index.add(release(version), f"2025-01-0{day}")
    assert meets(candidate=CANDIDATE.but(version="1.2+cpu")).release == "pkg 1.1+cpu"
    assert meets(candidate=release("1.1+cu126")).release == "pkg 1.0+cu126"


@pytest.mark.parametrize("hashes", [("sha256",), ("md5",), ()])
@pytest.mark.parametrize("source", [None, "pkg", "pkg>=1"])
def test_a_published_candidate_meets_the_release_before_it(index, hashes, source):
    for version in ("1.0", "1.1", "1.2", "1.3"):
        index.add(release(version), hashes=hashes, yanked=version == "1.1")
    assert meets(source, release("1.2")).release == "pkg 1.0"
    assert meets(source, CANDIDATE.but(version="1.2")).release == "pkg 1.3"
    assert meets(source, release("1.0")).release is None


def test_a_published_release_does_not_meet_a_later_nightly(index, mentioned):
    for spec in (release("1.0"), release("1.1"), release("2.0.dev1", "pkg-nightly")):
        index.add(spec)
    assert meets(candidate=release("1.1")).release == "pkg 1.0"


def test_a_rebuild_meets_the_build_before_it(index):
    first, second = release("1.0", tag="9-py3-none-any"), CANDIDATE.but(version="1.0", tag="10-py3-none-any")
    index.add(first)
    index.add(second)
    assert meets().filename == second.filename
    assert meets(candidate=second).filename == first.filename


@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("pkg~=1.4.0", "1.4.2.dev1"),
        ("PKG == 1.4.*", "1.4.2.dev1"),
        ("stable:pkg", "1.4.1"),
        ("stable:pkg<1.4.1", "1.4.0"),
        ("pkg==1.4.3", "1.4.3"),
        ("pkg~=1.6.0", None),
    ],
)
def test_a_requirement_narrows_the_choice(index, source, version):
    for each in ("1.4.0", "1.4.1", "1.4.2.dev1", "1.4.3", "1.5.0rc1"):
        index.add(release(each), yanked=each == "1.4.3")
    met = meets(source)
    assert met.release == (version and f"pkg {version}")
    assert ("yanked" in met.reason) == (version == "1.4.3")


def test_an_exact_baseline_may_be_the_candidate(index):
    index.add(release("1.0"))
    index.add(release("1.1"))
    assert meets("pkg==1.1", release("1.1")).release == "pkg 1.1"


@pytest.mark.parametrize(
    ("before", "expected"), [("2025-01-03", "pkg 2"), ("2025-01-03T04:00Z", "pkg 3"), ("2024-01-01", None)]
)
def test_before_goes_by_upload_time(index, before, expected):
    for day in "123":
        index.add(release(day), f"2025-01-0{day}")
    assert meets(before=before).release == expected


@pytest.mark.parametrize("spelling", ["1.0.dev{}", "1.0.dev{}1230+cpu", "1.0a{}", "0.{}", "1.0+gabc.d{}"])
def test_before_falls_back_on_the_date_in_a_version(index, spelling):
    for day in (20250101, 20250102, 20250103):
        index.add(release(spelling.format(day)))
    met = meets(before="2025-01-03")
    assert met.release == "pkg " + spelling.format(20250102)
    assert "date in its version" in met.reason


def test_before_is_refused_where_there_are_no_dates(index):
    index.add(release("1.0.dev20259999"))
    with pytest.raises(SourceError, match=r"--before.*no upload time"):
        meets(before="2025-01-03")


def test_a_base_is_the_newest_whatever_the_candidate_and_the_date(index):
    for day in "12":
        index.add(release(day), f"2025-01-0{day}")
    with SourceResolver(SourceOptions(before=parse_moment("2025-01-02"))) as resolver:
        [candidate] = resolver.candidates(["pkg==2"])
        assert resolver.base(candidate, "pkg>=0").wheel is candidate.wheel
        with pytest.raises(SourceError, match="no wheel of pkg==3"):
            resolver.base(candidate, "pkg==3")


def test_a_requirement_as_candidate_is_a_whole_release(index):
    wheels = [release("1.1", tag=f"cp3{minor}-none-win_amd64") for minor in range(10, 17)]
    for spec in (release("1.0"), *wheels):
        index.add(spec)
    index.add(release("1.2"), yanked=True)
    assert candidates("pkg>=1") == [spec.filename for spec in wheels]
    assert candidates("pkg==1.2") == [release("1.2").filename]
    for source, message in (("pkg>1.1", "yanked"), ("pkg==3", "no wheel"), ("other==1", "no project")):
        with pytest.raises(SourceError, match=message):
            candidates(source)


@pytest.mark.published
@pytest.mark.parametrize(("day", "previous"), [(20250927, 20250926), (20250514, 20250510)])
def test_a_real_nightly_meets_the_one_before_it(day, previous):
    [comparison] = wheelgate("check", nightly(day), "--format", "json").json["comparisons"]
    assert comparison["baseline"]["version"] == f"1.0.0.dev{previous}"
    assert comparison["baseline"]["verified"]
