import pytest

from wheelgate.report.locations import RepositoryFiles


@pytest.mark.parametrize(
    ("files", "path", "expected"),
    [
        (["pkg/a.py", "build/lib/pkg/a.py"], "pkg/a.py", "pkg/a.py"),
        (["src/pkg/a.py", "base/src/pkg/a.py"], "pkg/a.py", "src/pkg/a.py"),
        (["libs/one/src/pkg/a.py", "build/lib/pkg/a.py"], "pkg/a.py", "libs/one/src/pkg/a.py"),
        (["python/pkg/a.py", "base/.git/HEAD", "base/python/pkg/a.py"], "pkg/a.py", "python/pkg/a.py"),
        (["one/pkg/a.py", "two/pkg/a.py"], "pkg/a.py", None),
        (["other/__init__.py", "other/a.py"], "a.py", None),
        (["a.py"], "pkg/../a.py", None),
        (["pyproject.toml"], ".dist-info/METADATA", "pyproject.toml"),
        (["pyproject.toml", "setup.py"], ".dist-info/METADATA", "setup.py"),
        ([], ".dist-info/METADATA", None),
    ],
)
def test_locate(files, path, expected, tmp_path):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    assert RepositoryFiles(tmp_path).locate(path) == expected
