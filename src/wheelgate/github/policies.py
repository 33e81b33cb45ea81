"""Finds the policy for a run, and notes when a pull request edits it."""

import os
import posixpath
import re
from functools import cached_property, partial

from wheelgate.errors import PolicyError
from wheelgate.github.inputs import Inputs
from wheelgate.github.optional_steps import OptionalSteps
from wheelgate.github.payloads import PullRequest
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.github.workspace import escapes_workspace
from wheelgate.model import Report
from wheelgate.net.github import GitHubError
from wheelgate.policy.document import PolicyValue, policy_text, read_toml
from wheelgate.policy.loading import (
    POLICY_PATHS,
    PolicyFile,
    is_toml,
    is_waiver_file,
    list_on_disk,
    load_policy,
    read_from_disk,
    waiver_folders,
)
from wheelgate.policy.schema import Policy

_QUALIFIER = re.compile(r"^(?:refs/(?:heads|tags)/|(?:refs/remotes/)?origin/)")


class Policies:
    def __init__(
        self, inputs: Inputs, trigger: Trigger, repository: Repository, optional: OptionalSteps
    ) -> None:
        self._path = inputs.source("policy")
        self._ref = inputs.text("policy-ref")
        self._trigger = trigger
        self._repository = repository
        self._optional = optional

    def for_check(self) -> PolicyFile:
        if not self._ref:
            return load_policy(self._path, _read_in_workspace, _list_in_workspace)
        try:
            return self._at(self._ref, self._path)
        except PolicyError:
            # Not every forge accepts `refs/heads/main`, and none accepts `origin/main`.
            if (short := _QUALIFIER.sub("", self._ref)) == self._ref or self._repository.has_ref(self._ref):
                raise
            return self._at(short, self._path)

    def for_reports(self, report: Report) -> Policy:
        """The policy that saved reports were checked under. If it cannot be read, one that waives nothing."""
        if self._ref:
            return self.for_check().policy
        if not report.findings:
            return Policy()
        with self._optional.attempt("read the policy"):
            if self._trigger.is_untrusted and (pull := self._trigger.pull):
                found = self._at(pull.head.sha if self._edited else pull.base.ref, self._path)
                return (found if found.path or found.folder else self._checked_out()).policy
            # A job that only merges often has no checkout.
            found, path = self._checked_out(), self._path or report.policy
            return (
                self._at(os.environ.get("GITHUB_SHA", ""), path) if path and not found.path else found
            ).policy
        return Policy(labels=False)

    def note(self) -> str | None:
        if not self._edited:
            return None
        if self._ref:
            return (
                f"This pull request edits the policy, `{self._edited}`, but the one at `{self._ref}` applies."
            )
        return f"This pull request edits the policy, `{self._edited}`: review that change too."

    def _checked_out(self) -> PolicyFile:
        return PolicyFile() if self._path and not os.path.lexists(self._path) else self.for_check()

    def _at(self, ref: str, path: str | None) -> PolicyFile:
        """Gives the defaults if the ref has no policy, and raises if the ref cannot be read."""
        pull = self._trigger.pull
        is_known = pull is not None and ref in (pull.base.ref, pull.base.sha)
        try:
            found = load_policy(
                path and posixpath.normpath(path),
                partial(self._repository.file_at, ref=ref),
                partial(self._repository.names_in, ref=ref),
            )
            if found.path or is_known or self._repository.has_ref(ref):
                return found
        except GitHubError as error:
            remedy = "; check the ref, and that the token has `contents: read`" if error.is_refusal else ""
            raise PolicyError(f"cannot read the policy at {ref}: {error}{remedy}") from error
        except PolicyError as error:
            raise PolicyError(f"at {ref}, {error}") from error
        raise PolicyError(f"cannot read the policy at {ref}: there is no such branch, tag or commit")

    @cached_property
    def _edited(self) -> str | None:
        """The policy file that the pull request adds, changes or removes, unless it is merged already."""
        if (pull := self._trigger.pull) is None or self._trigger.branch:
            return None
        with self._optional.attempt("look for edits to the policy"):
            changed = self._repository.changed_paths(pull.number)
            places = [posixpath.normpath(self._path)] if self._path else POLICY_PATHS
            for path in places:
                if path in changed and (not is_toml(path) or self._edits_table(pull, path)):
                    return path
            folders = [folder for place in places for folder in waiver_folders(place)]
            return min((path for path in changed if is_waiver_file(path, folders)), default=None)
        return None

    def _edits_table(self, pull: PullRequest, path: str) -> bool:
        """Most edits to pyproject.toml leave [tool.wheelgate] alone."""

        def table(ref: str) -> PolicyValue | None:
            content = self._repository.file_at(path, ref)
            return read_toml(policy_text(content, path), path) if content else None

        return table(pull.base.sha or pull.base.ref) != table(pull.head.sha)


def _read_in_workspace(path: str) -> bytes | None:
    # An error message would quote whatever file the pull request linked to.
    if escapes_workspace(path):
        raise PolicyError(f"the policy {path} is a link to somewhere outside the workspace")
    return read_from_disk(path)


def _list_in_workspace(folder: str) -> list[str] | None:
    if os.path.isdir(folder) and escapes_workspace(folder):
        raise PolicyError(f"{folder} is a link to somewhere outside the workspace")
    return list_on_disk(folder)
