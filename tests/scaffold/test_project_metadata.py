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
