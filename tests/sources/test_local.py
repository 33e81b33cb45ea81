import subprocess
import sys
from pathlib import Path

import pytest

from tests.sources.resolving import CANDIDATE, candidates, meets, meets_each, release
from tests.support.running import pair
from tests.support.wheels import WheelSpec
from wheelgate.errors import SourceError
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver

A, B = release("1.0", "a"), release("1.0", "b")


def folder(name, *specs):
    for spec in specs:
        spec.write(Path(name))
    return name


def project(name, *modules, version="2.0"):
    return WheelSpec(dict.fromkeys(modules, ""), name, version)


@pytest.mark.parametrize("source", ["my dïst [1]", "my dïst [1]/*", "my*/*.whl", "**/?-1.0-*.whl", "my*"])
def test_folders_and_globs_name_their_wheels_in_order(source):
    Path(folder("my dïst [1]", B, A), "a-1.0.tar.gz").touch()
    Path("my dïst [1]", "._" + A.filename).touch()
    assert candidates(source) == [A.filename, B.filename]


def test_a_wheel_named_twice_is_checked_once():
    path = A.write(Path("dist")).resolve()
    assert candidates("dist", path, path.as_uri()) == [A.filename]


@pytest.mark.parametrize(
    "source",
    ["old.whl", A.filename, "old/", "./old", "../old", "old/*.whl", "*.whl", "a-1.0.tar.gz", "old\\a"],
)
def test_a_missing_path_is_never_looked_up(source, index):
    with pytest.raises(SourceError, match=r"no such file|no wheel matches"):
        meets(source)
    assert not index.requests


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("dist", "add a version specifier"),
        (" ", "is empty"),
        ("pkg=1.0", "write a requirement as"),
        ("github:o/r", "github-release:OWNER"),
        ("ftp://example.com/a.whl", "ftp:// addresses are not supported"),
    ],
)
def test_what_is_no_candidate(source, message, index):
    with pytest.raises(SourceError, match=message):
        candidates(source)
    assert not index.requests


@pytest.mark.parametrize(
    ("content", "hint"),
    [("a-1.0.tar.gz", "sdist"), ("wheels.zip", "unzip"), ("sub/a.whl", r"\*\*"), ("notes", "out>=0")],
)
def test_a_folder_without_wheels_says_what_to_do(content, hint):
    Path("out/sub").mkdir(parents=True)
    Path("out", content).touch()
    with pytest.raises(SourceError, match=f"holds no wheel.*{hint}"):
        meets("out")


def test_an_existing_folder_wins_over_the_index(index):
    index.add(release("2.0"))
    assert meets(folder("pkg", release("1.0"))).release == "pkg 1.0"


def test_the_packages_own_folder_does_not_hide_the_project(index):
    index.add(release("2.0"))
    Path("pkg").mkdir()
    Path("pkg/__init__.py").touch()
    assert meets("pkg").release == "pkg 2.0"


def test_a_folder_of_releases_gives_the_newest_before_the_candidate_itself():
    folder("old", release("1.9"), release("1.10"))
    assert meets("old").release == "pkg 1.10"
    assert meets("old", release("1.10")).release == "pkg 1.9"
    assert meets("old", release("1.9")).release == "pkg 1.10"


def test_a_renamed_wheel_is_known_by_its_metadata():
    for name, tag in (("one.whl", "cp312-cp312-win_amd64"), ("two.whl", "py3-none-any")):
        release("not a version", tag=tag).write(Path("old")).rename(Path("old", name))
    assert meets("old")[:2] == ("two.whl", "as named")


def test_each_project_meets_its_own_baseline():
    folder("old", A, release("1.0", "b-nightly"), project("unrelated", "other.py"))
    met = meets_each([project(name, f"{name}.py") for name in "abc"], "old")
    assert [each.release for each in met] == ["a 1.0", "b_nightly 1.0", None]
    assert "no wheel of c" in met[2].reason


def test_one_named_wheel_is_not_every_projects_baseline():
    met = meets_each([A.but(version="2"), B.but(version="2")], A.write(Path("old")))
    assert [each.release for each in met] == ["a 1.0", None]


def test_one_named_baseline_may_have_another_name():
    assert meets(project("former", "other.py").write(Path("old"))).release == "former 2.0"


def test_a_folder_of_another_name_must_share_a_package():
    assert meets(folder("kin", project("former", "pkg/other.py"))).release == "former 2.0"
    assert meets(folder("stranger", project("former", "other.py"))).release is None


def test_a_renamed_project_is_told_from_its_namespace_siblings():
    folder("old", project("former", "ns/__init__.py", "ns/core/a.py", version="1"))
    siblings = [project(name, "ns/__init__.py", f"ns/{name}/a.py") for name in ("cli", "core")]
    assert [each.release for each in meets_each(siblings, "old")] == [None, "former 1"]


def test_a_dedicated_source_needs_no_likeness():
    folder("old", project("former", "other.py"))
    with SourceResolver(SourceOptions()) as resolver:
        first, _ = resolver.candidates([folder("dist", A, B)])
        assert resolver.baseline(first, "old").found is None
        assert resolver.baseline(first, "old", dedicated=True).found.wheel.filename.startswith("former")


def test_a_base_may_lack_a_project_but_must_exist():
    with SourceResolver(SourceOptions()) as resolver:
        first, second = resolver.candidates([folder("dist", A, B)])
        assert resolver.base(first, folder("base", A)).wheel.filename == A.filename
        assert resolver.base(second, "base") is None
        with pytest.raises(SourceError, match="no such file"):
            resolver.base(first, "missing")


def test_before_does_not_unname_a_file():
    assert meets(release("1.0").write(Path("old")), CANDIDATE, before="2001-01-01").release == "pkg 1.0"


def test_a_local_check_loads_no_network_library():
    script = "import sys; from wheelgate.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script, "check", *pair()], capture_output=True, text=True)
    loaded = set(ran.stdout.split())
    assert "wheelgate.sources.resolver" in loaded
    assert not loaded & {"requests", "urllib3", "pypi_simple", "ssl", "concurrent.futures"}
