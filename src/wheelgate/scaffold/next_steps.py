"""The commands with which to try a new policy."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelgate.plaintext import some_of
from wheelgate.scaffold.publishing import Publishing, on_index
from wheelgate.scaffold.workflow import index_secrets

_MAX_COMMANDS = 3


def next_steps(
    names: Sequence[str], publishing: Publishing, policy: str, index_url: str | None
) -> Iterator[str]:
    """`names` are the projects. The commands are for the working folder, and `policy` is a path from there."""
    yield "To list what is guarded, by name:"
    yield "  wheelgate api build:."
    # Those of which the index could not tell count too.
    asked = [name for name in names or ["PROJECT"] if name not in publishing.missing]
    projects = [project for name in asked if (project := _with_history(name, publishing))]
    if not projects:
        yield "`wheelgate history` can try this policy once two releases are published."
        return
    doubt = "" if publishing.found else ", if there are releases on the index"
    yield f"To see how often this policy would have blocked{doubt}:"
    has_secret = bool(index_secrets(index_url))
    options = ["--policy", policy, *(["--index-url", index_url] if index_url and not has_secret else [])]
    for project in projects[:_MAX_COMMANDS]:
        yield "  " + shlex.join(["wheelgate", "history", on_index(project, Path.cwd()), *options])
    if others := projects[_MAX_COMMANDS:]:
        yield f"  and the same for {some_of(others)}"
    if has_secret:
        yield "First set PIP_INDEX_URL to the index's address, with its credentials."


def _with_history(name: str, publishing: Publishing) -> str | None:
    """The project on the index, unless it is known to have nothing to compare."""
    if not (published := publishing.found.get(name)):
        return name
    stable = [each for each in published.versions if not each.is_prerelease]
    releases = stable if publishing.profile == "library" and stable else published.versions
    return published.project if len(releases) > 1 else None
