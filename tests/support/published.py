"""Downloads published wheels by name, once."""

import os
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT, PyPISimple

# Read on import, before any test points these variables elsewhere.
INDEX = os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT
FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wheelgate-corpus"


def published(filename):
    path = FOLDER / filename
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with PyPISimple(INDEX) as index:
            packages = index.get_project_page(filename.split("-")[0], timeout=120).packages
            partial = path.with_suffix(f".{os.getpid()}.part")
            index.download_package(next(p for p in packages if p.filename == filename), partial, timeout=120)
            partial.replace(path)
    return path


def nightly(day):
    return published(f"skypilot_nightly-1.0.0.dev{day}-py3-none-any.whl")
