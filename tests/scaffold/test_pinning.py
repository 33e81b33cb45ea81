"""The `pin` that `init` chooses."""

import pytest

from tests.scaffold.trees import init
from tests.support.wheels import WheelSpec
from wheelgate.policy.loading import load_policy

# Two exact versions, three caps and four floors among five requirements.
MIXED = ["a==1.0", "b==2", "c~=1.2", "d>=1", "e"]
COUNTS = "In the source tree, of 5 requirements: 2 exact, 3 capped, 4 with a floor."
LISTED = "\n".join(MIXED)
COMPUTED = "import runpy\nsetup(name='pkg', install_requires=runpy.run_path('needs.py')['needs'])"


def pin():
    return load_policy().policy.dependencies.pin


@pytest.mark.parametrize(
    ("requirements", "chosen"),
    [
        (["a==1", "b==2", "c<3"], "exact"),
        (["a==1", "b==2.*", "c"], "upper-bound"),
        (["a>=1", "b~=1.2"], "lower-bound"),
        (["a", "b", "c<2"], "lower-bound"),
        (["a>=1", "a<2"], "upper-bound"),
        (["a<2; os_name == 'nt'", "a; os_name != 'nt'"], "lower-bound"),
        (["a<2", "pkg[more]", "!!"], "upper-bound"),
    ],
)
def test_it_is_the_strictest_that_most_requirements_meet_with_a_command_too(requirements, chosen):
    project = f'[project]\nname = "pkg"\nscripts = {{a = "a:main"}}\ndependencies = {requirements}'

    init({"pyproject.toml": project}, "--offline")

    assert pin() == chosen


@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": f"[project]\ndependencies = {MIXED[:3]}\n[project.optional-dependencies]\n"
            "more = ['a', 'd>=1; os_name == \"nt\"', 'e']\nTest_Slow = ['x==1', 'd==1']"
        },
        {
            "pyproject.toml": "[tool.setuptools.dynamic]\ndependencies.file = ['needs/all.txt']\n"
            "optional-dependencies.more.file = 'more.in'",
            "needs/all.txt": "\ufeff-r base.txt\r\n--pre\r\n# x==1\r\nc~=1.2  # Why.\r\n-r all.txt\r\n",
            "needs/base.txt": "a==1.0 \\\n  --hash=sha256:00\nb==2 --hash=sha256:00\n-r missing.txt",
            "more.in": "d>=1\ne",
        },
        {
            "pyproject.toml": "[tool.hatch.metadata.hooks.requirements_txt]\nfiles = ['a.txt']",
            "a.txt": LISTED,
        },
        {
            "pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.9'\na = '1.0'\nb = [{version = '==2'}]\n"
            "c = {version = '^0.9 || ^1.2'}\nd = '>=1'\ne = '*'\nx = {version = '1', optional = true}\n"
            "[tool.poetry.extras]\ndocs = ['x']\n[tool.poetry.group.dev.dependencies]\ny = '1'"
        },
        {
            "setup.cfg": "[options]\ninstall_requires =\n  a==1.0\n  b==2\n  c~=1.2\n"
            "[options.extras_require]\nmore = file: more.txt\ndev = x==1",
            "more.txt": "d>=1\ne",
        },
        {
            "setup.py": f"base = {MIXED[:2]}\nextras = {{'dev': ['x']}}\nextras['more'] = {MIXED[3:]}\n"
            "setup(install_requires=base + ['c~=1.2'], extras_require=extras)"
        },
        {
            "setup.py": "setup(install_requires=open('requirements.txt').readlines())",
            "requirements.txt": LISTED,
        },
        {
            "setup.py": "setup(install_requires=read('base.txt'), tests_require=read('test.txt'))",
            "requirements/base.txt": LISTED,
            "requirements/test.txt": "x",
        },
        {"setup.py": f"options = dict(install_requires={MIXED})\nsetup(**options)"},
        {"setup.py": COMPUTED, "PKG-INFO": "".join(f"Requires-Dist: {each}\n" for each in MIXED)},
    ],
)
def test_requirements_count_however_they_are_declared(files):
    assert COUNTS in init(files, "--offline")
    assert pin() == "upper-bound"


def test_pinned_extras_do_not_outvote_the_base_install():
    project = "[project]\ndependencies = ['a>=1']\noptional-dependencies.more = ['b==1', 'c==1']"

    assert "Without extras, of 1 requirement: 0 exact" in init({"pyproject.toml": project}, "--offline")
    assert pin() == "lower-bound"


@pytest.mark.parametrize(("requirements", "is_said"), [(["a", "b", "c>=1"], True), (["a>=1"], False)])
def test_it_says_so_if_even_the_mildest_asks_more_than_the_project_does(requirements, is_said):
    said = init({"pyproject.toml": f"[project]\ndependencies = {requirements}"}, "--offline")

    assert ("No value asks less" in said) is is_said


def test_the_last_release_tells_what_is_computed(index):
    index.add(WheelSpec(requires=("a==1", "b==1", "c", 'x; extra == "dev"'), extras=("dev",)))

    assert "In the last release, of 3 requirements: 2 exact" in init({"setup.py": COMPUTED})
    assert pin() == "exact"


def test_what_cannot_be_read_is_said_and_a_lock_file_is_no_evidence():
    said = init({"setup.py": COMPUTED, "requirements.txt": "a==1"}, "--offline")

    assert "no requirement was found in the source tree" in said
    assert pin() == "lower-bound"


def test_a_workspace_counts_what_its_published_members_need_of_others():
    def member(name, more):
        return {f"{name}/pyproject.toml": f'[build-system]\n[project]\nname = "{name}"\n{more}'}

    files = {
        "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']",
        **member("a", "dependencies = ['x<2']"),
        **member("b", "dependencies = ['a', 'x<2', 'y']"),
        **member("c", "dependencies = ['v', 'w']\nclassifiers = ['Private :: Do Not Upload']"),
    }

    assert "upper-bound. In the source tree, of 3 requirements" in init(files, "--offline")
