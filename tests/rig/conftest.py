import shutil

import pytest

from tests.rig.image import built_container


@pytest.fixture(scope="session")
def container(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    yield built_container(folder)
    shutil.rmtree(folder, ignore_errors=True)
