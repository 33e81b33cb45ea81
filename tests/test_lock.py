"""The image installs its locks without resolving, so they must hold all that pyproject.toml asks for."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.workflows import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
WANTED = {
    "runtime.txt": PYPROJECT["project"]["dependencies"],
    "build.txt": PYPROJECT["build-system"]["requires"],
}


def entries(lock):
    text = (ROOT / "requirements" / lock).read_text(encoding="utf-8").replace("\\\n", "")
    return [line for line in text.splitlines() if not line.lstrip().startswith("#")]


@pytest.mark.parametrize(("lock", "line"), [(lock, line) for lock in WANTED for line in WANTED[lock]])
def test_the_lock_satisfies_pyproject(lock, line):
    wanted = Requirement(line)
    pins = [Requirement(entry.partition("--hash")[0]) for entry in entries(lock)]
    versions = [
        next(iter(pin.specifier)).version for pin in pins if pin.name == canonicalize_name(wanted.name)
    ]

    assert versions, "run `make lock`"
    assert all(version in wanted.specifier for version in versions), "run `make lock`"


@pytest.mark.parametrize("lock", WANTED)
def test_a_lock_holds_only_pins_with_hashes(lock):
    for entry in entries(lock):
        assert re.fullmatch(r"[\w.-]+==[\w.]+( ;[^/]*?)?( +--hash=sha256:[0-9a-f]{64})+", entry)
