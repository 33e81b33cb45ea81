"""Reads the policy from the workspace or from a ref, and tells whether a pull request edits it."""

import posixpath
from functools import partial

from wheelgate.errors import PolicyError
from wheelgate.github.payloads import PullRequest
from wheelgate.github.repository import Repository
from wheelgate.github.workspace import leaves_by_link
from wheelgate.net.github import GitHubError
from wheelgate.policy.document import Value, decode, read_toml
from wheelgate.policy.loading import POLICY_PATHS, PolicyFile, is_toml, load_policy, read_from_disk


def policy_in_workspace(path: str | None) -> PolicyFile:
    return load_policy(path, _read_in_workspace)


def _read_in_workspace(path: str) -> bytes | None:
    # An error message would quote whatever file the pull request linked to.
    if leaves_by_link(path):
        raise PolicyError(f"the policy {path} is a link to somewhere outside the workspace")
    return read_from_disk(path)


def policy_at(repository: Repository, path: str | None, ref: str, pull: PullRequest | None) -> PolicyFile:
    """A ref that holds no policy means the defaults. One that cannot be read never does."""
    try:
        found = load_policy(path and posixpath.normpath(path), partial(repository.file_at, ref=ref))
        is_known = pull is not None and ref in (pull.base.ref, pull.base.sha)
        if found.path or is_known or repository.has_ref(ref):
            return found
    except GitHubError as error:
        remedy = "; check the ref, and that the token has `contents: read`" if error.is_refusal else ""
        raise PolicyError(f"cannot read the policy at {ref}: {error}{remedy}") from error
    except PolicyError as error:
        raise PolicyError(f"at {ref}, {error}") from error
    raise PolicyError(f"cannot read the policy at {ref}: there is no such branch, tag or commit")


def edited_policy(repository: Repository, pull: PullRequest, path: str | None) -> str | None:
    """The policy file that the pull request adds, changes or removes."""
    changed = repository.changed_paths(pull.number)
    for place in [posixpath.normpath(path)] if path else POLICY_PATHS:
        if place in changed and (not is_toml(place) or _edits_table(repository, pull, place)):
            return place
    return None


def _edits_table(repository: Repository, pull: PullRequest, path: str) -> bool:
    """Most edits to pyproject.toml leave [tool.wheelgate] alone."""

    def table(content: bytes | None) -> Value | None:
        return read_toml(decode(content, path), path) if content else None

    old, new = (repository.file_at(path, tip.sha or tip.ref) for tip in (pull.base, pull.head))
    return table(old) != table(new)
