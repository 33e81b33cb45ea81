"""The builds that `init` writes for other layouts and other hosts."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from platform import machine

import pytest

from tests.scaffold.trees import PROJECT, WORKFLOW, commit, git, init, lay_out, step
from tests.support.published import published
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from tests.support.workflows import read_yaml, steps_of
from wheelgate.policy.loading import load_policy

GITLAB = Path(".gitlab/wheelgate.yml")
# A backend that needs no download: it hands over the wheel that lies beside it.
BACKEND = """\
import glob, shutil
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    (name,) = glob.glob("*.whl")
    shutil.copy(name, wheel_directory)
    return name
"""


def package(folder, spec, more=""):
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    project = f'[project]\nname = "{spec.name}"\nversion = "{spec.version}"\n{more}\n'
    lay_out({f"{folder}/pyproject.toml": build + project, f"{folder}/backend.py": BACKEND})
    spec.write(Path(folder))


def shell(script, **variables):
    """Tools are already installed."""
    lines = [line for line in script.splitlines() if " install " not in line and "uv tool" not in line]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "UV_OFFLINE": "1", "PIP_NO_INDEX": "1", **variables}
    return subprocess.run(["bash", "-ec", "\n".join(lines)], env=environment, capture_output=True, text=True)


WORKSPACE = '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/d"]'
PRIVATE = 'classifiers = ["Private :: Do Not Upload"]'


def built_in(folder):
    return "".join(sorted(path.name[0] for path in Path(folder).glob("*.whl")))


def add_members_that_are_not_published():
    """None of them builds."""
    package("libs/c", WheelSpec(name="c"), PRIVATE)
    package("libs/d", WheelSpec(name="d"))
    package("libs/e", WheelSpec(name="e"), "[tool.uv]\npackage = false")
    package("libs/f", WheelSpec(name="f"), "[tool.uv]\nmanaged = false")
    lay_out({"libs/app/pyproject.toml": '[project]\nname = "app"\nversion = "1"', "libs/notes.md": ""})
    for name in "cdef":
        Path(f"libs/{name}/backend.py").unlink()


@pytest.mark.parametrize("root", ["", "r"])
def test_the_workflow_and_a_build_take_the_same_members_also_later_ones(root, tmp_path_factory):
    package("libs/a", WheelSpec(name="a"), f"# {PRIVATE}")
    lay_out({"pyproject.toml": f'[project]\nname = "root"\nversion = "0"\n{WORKSPACE}'})
    if root:
        package(".", WheelSpec(name=root), WORKSPACE)
    init({}, "--offline")
    commit()
    package("libs/b c", WheelSpec(name="b"))
    add_members_that_are_not_published()

    for name in ("Build the candidate", "Build the target branch"):
        ran = shell(step(name)["run"], BASE="HEAD", RUNNER_TEMP=str(tmp_path_factory.mktemp("runner")))
        assert ran.returncode == 0, ran.stderr
    checked = wheelgate("check", "build:.", "--baseline=dist/base", "--format=json")

    assert (built_in("dist/candidate"), built_in("dist/base")) == (f"ab{root}", f"a{root}")
    assert checked.code == 0
    assert "".join(each["candidate"]["name"] for each in checked.json["comparisons"]) == f"ab{root}"


@pytest.mark.published
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", f'[tool.uv]\nrequired-version = ">=0.8, <0.9"\n{WORKSPACE}'),
        ("uv.toml", 'required-version = "0.8.22"'),
    ],
)
def test_the_workspace_is_built_with_the_uv_that_it_requires(file, text):
    uv = published(f"uv-0.8.22-py3-none-manylinux_2_17_{machine()}.manylinux2014_{machine()}.whl")
    package("libs/a", WheelSpec(name="a"))
    init({"pyproject.toml": WORKSPACE}, "--offline")
    lay_out({file: text})

    ran = shell(step("Build the candidate")["run"], PIP_FIND_LINKS=str(uv.parent))

    assert built_in("dist/candidate") == "a", ran.stderr


@pytest.mark.parametrize("profile", ["nightly", "library"])
def test_the_policy_lets_a_later_member_pass_and_still_guards_the_others(index, profile):
    package("libs/a", WheelSpec(name="a"))
    index.add(WheelSpec(name="a", extras=("gpu",), requires=('x; extra == "gpu"',)))
    init({"pyproject.toml": WORKSPACE}, f"--profile={profile}")
    package("libs/b", WheelSpec({"b.py": ""}, name="b"))

    ran = wheelgate("check", "build:.", "--format=json")

    old, new = ran.json["comparisons"]
    assert (old["verdict"], new["verdict"], new["baseline"]) == ("fail", "pass", None)


def test_a_workspace_that_seems_to_be_published_elsewhere_does_not_pass(index):
    package("libs/a", WheelSpec(name="a"))

    commit()
    git("tag", "v1.2.0")

    init({"pyproject.toml": WORKSPACE})

    assert load_policy().policy.if_no_baseline == "fail"


def test_the_gitlab_job_builds_a_later_member(tmp_path_factory):
    package("libs/a", WheelSpec(name="a"))
    old = WheelSpec(name="a").write(tmp_path_factory.mktemp("old")).parent
    lay_out({"wheelgate.yml": f"baseline: {old}\nif-no-baseline: pass"})
    init({"pyproject.toml": WORKSPACE}, "--offline", "--forge=gitlab")
    commit()
    package("libs/b", WheelSpec({"b.py": ""}, name="b"))
    add_members_that_are_not_published()

    ran = shell("\n".join(read_yaml(GITLAB)["wheelgate"]["script"]), CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD")

    assert ran.returncode == 0, ran.stderr
    assert (built_in("dist/candidate"), built_in("dist/base")) == ("ab", "a")


def test_each_member_of_a_workspace_gets_its_own_nightly(index):
    for name in "ab":
        package(name, WheelSpec(name=name))
        index.add(WheelSpec(name=name))
    index.add(WheelSpec(name="a-nightly"))

    init({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["a", "b"]', "Makefile": "N = a-nightly"})

    assert load_policy().policy.baseline == {"a": "a-nightly", "b": "b>=0"}


USUAL = ["ubuntu-latest", "macos-latest", "windows-latest"]


@pytest.mark.parametrize(
    ("options", "released", "runners"),
    [
        ("", [], USUAL),
        ('skip = ["*-win*", "pp*"]', [], USUAL[:2]),
        ('build = "cp3{11,12}-{many,musl}linux*"', [], USUAL[:1]),
        ('linux.archs = ["x86_64", "aarch64"]', [], [*USUAL, "ubuntu-24.04-arm"]),
        ("", ["manylinux_2_17_x86_64", "macosx_11_0_x86_64"], [*USUAL[:2], "macos-15-intel"]),
        ('macos.archs = "x86_64 arm64"', ["macosx_11_0_x86_64"], ["macos-latest"]),
    ],
)
def test_cibuildwheel_gets_a_matrix_in_which_each_system_probes(index, options, released, runners):
    for platform in released:
        index.add(WheelSpec(tag=f"cp312-cp312-{platform}"))

    init({"pyproject.toml": f'[project]\nname = "pkg"\n[tool.cibuildwheel]\n{options}'})

    assert read_yaml(WORKFLOW)["jobs"]["build"]["strategy"]["matrix"]["os"] == runners
    written = [step("Probe")["with"]["report"].replace("${{ matrix.os }}", each) for each in runners]
    assert step("Gate")["with"]["probe-report"].split() == written


LINUX = "cp312-cp312-manylinux2014_x86_64.manylinux_2_17_x86_64"


@pytest.mark.parametrize(
    ("options", "released", "is_complete"),
    [
        ("", [LINUX, "cp312-cp312-macosx_11_0_arm64", "cp314-cp314t-win_amd64"], True),
        ("", ["cp38-abi3-musllinux_1_2_aarch64", "cp38-abi3-macosx_10_9_x86_64"], True),
        ('macos.archs = "universal2"', ["cp312-cp312-macosx_10_13_universal2"], True),
        ("", ["cp312-cp312-macosx_10_13_universal2"], False),
        ('linux.archs = "all"', [LINUX, "cp312-cp312-manylinux_2_17_s390x"], False),
        ("", [LINUX, "cp312-cp312-manylinux_2_17_i686"], False),
        ("", [LINUX, "pp311-pypy311_pp73-manylinux_2_17_x86_64"], False),
        ("", [LINUX, "py3-none-any"], False),
        ('skip = "cp312-*"', [LINUX], False),
        ("", [], False),
    ],
)
def test_a_missing_wheel_counts_only_if_the_workflow_builds_all_of_a_release(
    index, options, released, is_complete
):
    for tag in released:
        index.add(WheelSpec(tag=tag))

    said = init({"pyproject.toml": f'[project]\nname = "pkg"\n[tool.cibuildwheel]\n{options}'})

    assert load_policy().policy.platforms.complete is is_complete
    assert ("`platforms.complete` is off" in said) is not is_complete


def test_a_kept_policy_that_expects_more_wheels_than_the_workflow_builds_is_pointed_out():
    said = init({**PROJECT, "wheelgate.yml": "platforms: {complete: true}"}, "--offline")

    assert "or turn that key off" in said


@pytest.mark.parametrize(
    ("remote", "version"),
    [
        ("git@github.com:some-org/pkg.git", "v7"),
        ("git@work:some-org/pkg.git", "v7"),
        ("../pkg.git", "v7"),
        ("https://me@git.example.com/some-org/pkg", "v3"),
        ("ssh://git@github.example.com:22/some-org/pkg", "v3"),
    ],
)
def test_an_enterprise_server_gets_artifact_actions_that_run_there(remote, version):
    git("init")
    git("remote", "add", "origin", remote)

    init({"pyproject.toml": "[tool.cibuildwheel]"}, "--offline")

    assert all(
        f"# {version}." in line for line in WORKFLOW.read_text().splitlines() if "upload-artifact" in line
    )
    (download,) = (each for each in steps_of(read_yaml(WORKFLOW)) if "download-" in each.get("uses", ""))
    assert ("pattern" in download["with"]) == (version != "v3")


@pytest.mark.parametrize("tools", ["", "[tool.cibuildwheel]"])
def test_the_base_gets_a_submodule_with_an_ssh_address(tools, tmp_path_factory):
    served, runner = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("runner")
    lay_out({"sub/file": ""})
    commit("sub")
    git("clone", "--bare", "sub", served / "sub.git")
    git("-C", served / "sub.git", "update-server-info")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            host = f"127.0.0.1:{server.server_port}"
            modules = f'[submodule "sub"]\npath = sub\nurl = ssh://git@{host}/sub.git\n'
            init({"pyproject.toml": tools, ".gitmodules": modules}, "--offline")
            commit()
            checkout = step("Build the target branch")["run"].partition("python -m")[0]
            ran = shell(
                checkout,
                BASE="HEAD",
                RUNNER_TEMP=str(runner),
                GITHUB_SERVER_URL=f"http://{host}",
                GIT_SSH_COMMAND="false",
            )
        finally:
            server.shutdown()

    assert (runner / "base/sub/file").exists(), ran.stderr
