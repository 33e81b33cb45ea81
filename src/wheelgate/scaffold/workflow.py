"""A project's first workflow: examples/pull-request.yml, fitted to the project."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from wheelgate.scaffold.declared import BUILD_FILES, Declared
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.origin import PLACEHOLDER
from wheelgate.scaffold.repository import Repository

WORKFLOW_PATH = ".github/workflows/wheelgate.yml"

# In order of preference.
_PYTHONS = ("3.13", "3.14", "3.15", "3.12", "3.11", "3.10", "3.9")
_COMPILING_BACKENDS = frozenset({"maturin", "mesonpy", "scikit_build_core"})


def existing_workflow(root: Path) -> Path | None:
    """One of our name, or any that already uses the action."""
    ours = root / WORKFLOW_PATH
    for path in (ours, ours.with_suffix(".yaml")):
        if os.path.lexists(path):
            return path
    for path in sorted(ours.parent.glob("*.y*ml")):
        if path.is_file() and re.search(rb"(?m)^[ -]*uses:.*/wheelgate[@:]", path.read_bytes()):
            return path
    return None


def draft_workflow(
    folder: Path, repository: Repository, declared: Declared, policy: Path, action: str, index_url: str | None
) -> Draft:
    root = repository.root
    index = urlsplit(index_url or "")
    notes = [f"It gates pull requests into {repository.default_branch}. Make `wheelgate` a required check."]
    if action == PLACEHOLDER:
        notes.append(f"Replace {PLACEHOLDER} in it with the repository that you take wheelgate from.")
    if not any((folder / name).is_file() for name in BUILD_FILES):
        notes.append("There is no pyproject.toml or setup.py here, so adjust its two build steps.")
    if declared.backend in _COMPILING_BACKENDS:
        notes.append(f"{declared.backend} builds a wheel per platform, and it checks the one for Linux.")
    if "@" in index.netloc:
        notes.append("Set the repository secrets INDEX_USERNAME and INDEX_PASSWORD.")
    text = render(
        "workflow.yml.jinja",
        branch=re.sub(r"([+!])", r"\\\1", repository.default_branch),
        submodules=repository.has_submodules,
        python=next((each for each in _PYTHONS if f"{each}.99" in declared.pythons), _PYTHONS[0]),
        subfolder="" if folder == root else "/" + folder.relative_to(root).as_posix(),
        action=action,
        is_pinned=re.search(r"@[0-9a-f]{40}$", action),
        policy=None if folder == root else policy.relative_to(root).as_posix(),
        index_url=index._replace(netloc=index.netloc.rpartition("@")[2]).geturl(),
        index_is_private="@" in index.netloc,
    )
    return Draft(text, notes)
