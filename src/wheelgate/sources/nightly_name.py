"""Whether a project calls `NAME-nightly` its own. Anyone can register that name, and the probe would run it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from wheelgate.decoding import decode
from wheelgate.memo import once
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.same_project import SUFFIX
from wheelgate.wheel.archive import METADATA, Wheel

_MAX_FILE_BYTES = 1_000_000
_BUILD_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "hatch.toml", "hatch_build.py"),
    *("Makefile", "justfile", "noxfile.py", "tox.ini"),
)
_WORKFLOWS = (
    *(".github/workflows/*.y*ml", ".github/actions/*/action.y*ml", ".gitea/workflows/*.y*ml"),
    *(".forgejo/workflows/*.y*ml", ".gitlab-ci.yml", ".gitlab/**/*.y*ml", ".circleci/*.y*ml"),
    *(".buildkite/*.y*ml", "azure-pipelines.yml", "Jenkinsfile"),
)
# Those of a project in a subfolder, or of a workspace's members.
_BELOW = tuple(f"{folders}{name}" for folders in ("*/", "*/*/") for name in ("pyproject.toml", "setup.py"))


def mentions_nightly(
    catalogue: Catalogue, project: str, wheel: Wheel, more_files: Iterable[Path] = ()
) -> bool:
    """In the wheel's metadata, or in the build files and workflows around the working folder."""
    # Not as part of a longer name, like `pkg-nightly.yml`, nor as a conda channel, an image or an index.
    spelled = "[-_.]+".join(map(re.escape, (project + SUFFIX).split("-")))
    before, after = r"(?<![\w.-])(?<!-c )(?<!--channel )", r"(?!\w|[.:]\w|/simple|-(?!\*|\S*\.whl))"
    name = re.compile(before + spelled + after, re.IGNORECASE)
    if name.search(decode(wheel.read(METADATA))):
        return True
    return any(map(name.search, (*map(_text_of, more_files), *_project_texts(catalogue))))


@once
def _project_texts(_: Catalogue) -> list[str]:
    """Read once in a run, however many wheels it checks."""
    return list(map(_text_of, _project_files()))


def _project_files() -> Iterator[Path]:
    """In each folder up to the top of the repository, if there is one."""
    folders = [Path.cwd(), *Path.cwd().parents]
    top = next((position for position, each in enumerate(folders) if (each / ".git").exists()), 0)
    for folder in folders[: top + 1]:
        yield from (path for pattern in (*_BUILD_FILES, *_WORKFLOWS) for path in folder.glob(pattern))
    yield from (path for pattern in _BELOW for path in folders[0].glob(pattern))


def _text_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
            return decode(path.read_bytes())
    return ""
