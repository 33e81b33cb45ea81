"""How a project publishes, as far as the index and the repository tell."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from wheelgate.errors import WheelgateError
from wheelgate.plaintext import some_of
from wheelgate.scaffold.checkout import GitCheckout
from wheelgate.settings import Profile
from wheelgate.sources.nightly import Published
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver
from wheelgate.sources.same_project import SUFFIX


class Publishing(NamedTuple):
    """`found` is by project name. `may_lack_baseline` says that a first release is to be expected."""

    profile: Profile
    found: dict[str, Published]
    may_lack_baseline: bool
    notes: list[str]
    # The projects that the index certainly lacks.
    missing: list[str]

    @property
    def released_wheels(self) -> list[str]:
        return [name for each in self.found.values() for name in each.wheels]


def find_publishing(
    names: Sequence[str],
    repository: GitCheckout,
    index: SourceOptions | None,
    profile: Profile | None,
    *,
    is_workspace: bool,
) -> Publishing:
    """With no `index`, only the repository is looked at."""
    found: dict[str, Published] = {}
    missing, notes = [], []
    if names and index:
        try:
            with SourceResolver(index, profile or "nightly") as resolver:
                found = {name: each for name in names if (each := resolver.published(name))}
            missing = [name for name in names if name not in found]
        except WheelgateError as error:
            notes.append(f"The index could not be asked ({error}), so make sure of `profile` and `baseline`.")
    if found:
        has_nightly = any(each.is_nightly for each in found.values())
    else:
        workflows = (repository.root / ".github/workflows").glob("*nightly*")
        has_nightly = any(name.endswith(SUFFIX) for name in names) or any(workflows)
    doubt = _doubt(repository, index, bool(found)) if missing and index else None
    if doubt:
        notes.append(
            f"The index shows no {some_of(missing)}, but {doubt}. Checks fail until they find a baseline; "
            "set `if-no-baseline: pass` only for a first release."
        )
    elif missing:
        notes.append(
            f"The index has no {some_of(missing)}, so checks pass until there is something to compare with."
        )
    elif is_workspace:
        notes.append("With `if-no-baseline: pass`, a member that you add passes until it is published.")
    may_lack_baseline = bool(missing or is_workspace) and not doubt
    return Publishing(
        profile or ("nightly" if has_nightly else "library"), found, may_lack_baseline, notes, missing
    )


def on_index(project: str, *folders: Path) -> str:
    """The source for a project. A bare name would be read as the folder of that name, where there is one."""
    return f"{project}>=0" if any((folder / project).exists() for folder in folders) else project


def _doubt(repository: GitCheckout, index: SourceOptions, has_siblings: bool) -> str | None:
    """Why a project that the index does not show may be published all the same."""
    if has_siblings:
        return None
    if "@" in urlsplit(index.chosen_index).netloc:
        return "it may hide the project from these credentials"
    return "the repository's tags suggest releases elsewhere" if repository.has_version_tags else None
