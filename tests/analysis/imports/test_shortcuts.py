"""What is learnt from bytes, or from part of a file, is held against a whole parse of real code."""

from contextlib import closing

import pytest

from tests.support.published import published
from wheelgate.analysis.contents import Contents, FactStore
from wheelgate.analysis.imports.index import importers_of, plainly_imports
from wheelgate.analysis.imports.statements import imports_anywhere, imports_in, imports_on_load, package_of
from wheelgate.analysis.imports.worlds import EVERYWHERE
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel

pytestmark = pytest.mark.published


@pytest.fixture(
    params=[
        "rich-13.9.4-py3-none-any.whl",
        "docker-4.4.4-py2.py3-none-any.whl",
        "locust-2.14.1-py3-none-any.whl",
    ]
)
def contents(request):
    with closing(Wheel.open(published(request.param))) as wheel:
        yield Contents(wheel, Settings(), FactStore())


def test_cutting_a_file_down_loses_no_import(contents):
    for path in contents.python_paths:
        source = contents.source(path)

        assert imports_on_load(source) == imports_in(source.parse()), path


def test_the_index_knows_every_import(contents):
    for path in contents.python_paths:
        for statement in imports_anywhere(contents.source(path)).statements:
            assert path in importers_of(contents, statement.target(package_of(path))), statement


def test_a_plain_import_is_sure_to_run(contents):
    plain = 0
    for path in contents.python_paths:
        source, package = contents.source(path), package_of(path)
        sure = [
            each.target(package)
            for each in imports_on_load(source).statements
            if each.reach.sure == EVERYWHERE
        ]
        for name in contents.modules:
            if plainly_imports(contents, path, name):
                plain += 1
                assert any(f"{each}.".startswith(f"{name}.") for each in sure), (path, name)

    assert plain > 50
