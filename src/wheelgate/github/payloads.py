"""The parts of GitHub's JSON that the action reads. Gitea leaves some out, so little is required."""

from datetime import datetime

from msgspec import Struct


class Account(Struct, frozen=True):
    login: str = ""
    type: str | None = None


class Comment(Struct, frozen=True):
    id: int
    body: str | None = None
    user: Account | None = None


class Label(Struct, frozen=True):
    name: str


class RepositoryName(Struct, frozen=True):
    full_name: str = ""
    default_branch: str = ""


class BranchTip(Struct, frozen=True):
    """One end of a pull request."""

    ref: str = ""
    sha: str = ""
    repo: RepositoryName | None = None


class PullRequest(Struct, frozen=True):
    number: int = 0
    head: BranchTip = BranchTip()
    base: BranchTip = BranchTip()
    labels: tuple[Label, ...] | None = None
    merged: bool | None = None
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None
    updated_at: datetime | None = None


class ChangedFile(Struct, frozen=True):
    filename: str
    previous_filename: str | None = None
    status: str = ""
    # Absent for a large or binary change, and on Gitea.
    patch: str | None = None

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.filename, self.previous_filename) if path]


class CommitRange(Struct, frozen=True):
    total_commits: int


class Content(Struct, frozen=True):
    encoding: str | None = "base64"
    content: str | None = None


class FolderEntry(Struct, frozen=True):
    name: str


class MergeGroup(Struct, frozen=True):
    head_ref: str = ""


class WorkflowRun(Struct, frozen=True):
    id: int = 0
    event: str = "pull_request"
    head_sha: str = ""
    head_branch: str | None = None
    head_repository: RepositoryName | None = None
    pull_requests: tuple[PullRequest, ...] | None = None


class Release(Struct, frozen=True):
    # A branch or a commit.
    target_commitish: str = ""


class Issue(Struct, frozen=True):
    number: int = 0
    pull_request: dict[str, object] | None = None


class Event(Struct, frozen=True):
    """The file at GITHUB_EVENT_PATH. A re-run replays it, so what can change is asked of the API."""

    action: str = ""
    number: int = 0
    ref: str | None = None
    base_ref: str | None = None
    after: str = ""
    repository: RepositoryName | None = None
    pull_request: PullRequest | None = None
    issue: Issue | None = None
    release: Release | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
