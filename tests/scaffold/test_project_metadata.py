from pathlib import Path

import pytest

from tests.scaffold.trees import lay_out
from wheelgate.scaffold.project_metadata import read_project_metadata


def metadata(files):
    lay_out(files)
    return read_project_metadata(Path.cwd())


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"pyproject.toml": '\ufeff[project]\nname = "My_Pkg"'}, "my-pkg"),
        ({"pyproject.toml": '[tool.poetry]\nname = "poet"'}, "poet"),
        ({"pyproject.toml": "[tool.ruff]", "setup.cfg": "[metadata]\nname = cfg\nsummary = 100%"}, "cfg"),
        ({"setup.py": "import setuptools\nsetuptools.setup(name='script', version=find())"}, "script"),
        ({"setup.py": "NAME = 'named'\nif True:\n    setup(name=NAME, **more)"}, "named"),
        ({"setup.py": "setup(name=open('NAME').read())"}, None),
        ({"setup.py": "print 'Python 2'"}, None),
        ({"pyproject.toml": '[project]\nname = "a\\nfail-on: never"'}, None),
        ({"pyproject.toml": "project = 1\ntool = []"}, None),
        ({}, None),
    ],
)
def test_the_name(files, name):
    assert metadata(files).name == name


@pytest.mark.parametrize(
    ("files", "is_library"),
    [
        ({"pyproject.toml": '[project]\ndependencies = ["a>=1", "b", "c<2"]'}, True),
        ({"pyproject.toml": '[project]\ndependencies = ["a>=1", "b~=1.2"]'}, False),
        ({"pyproject.toml": '[project]\ndependencies = ["a>=1"]\nscripts = {a = "a:main"}'}, False),
        ({"pyproject.toml": '[project]\ndynamic = ["dependencies"]'}, False),
        ({"setup.cfg": "[options]\ninstall_requires =\n  a>=1\n  b"}, True),
        (
            {"setup.cfg": "[options]\ninstall_requires = a\n[options.entry_points]\nconsole_scripts = a=a:b"},
            False,
        ),
        ({"setup.py": "setup(install_requires=['a'], entry_points={'pytest11': ['a=a']})"}, True),
        ({"setup.py": "setup(install_requires=['a'], entry_points={'console_scripts': ['a=a:b']})"}, False),
    ],
)
def test_a_library_has_no_command_and_few_caps(files, is_library):
    assert metadata(files).is_library is is_library
