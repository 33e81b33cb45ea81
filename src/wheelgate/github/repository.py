"""The API calls that the action makes about its own repository."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TypeVar
from urllib.parse import quote

from wheelgate.errors import PolicyError
from wheelgate.github.payloads import ChangedFile, CommitRange, Content, FolderEntry, Label, PullRequest
from wheelgate.net.github import GitHubClient, GitHubError, Query

T = TypeVar("T")


class Repository:
    def __init__(self, client: GitHubClient, full_name: str) -> None:
        self.client = client
        self._full_name = full_name

    @property
    def path(self) -> str:
        if not self._full_name:
            raise GitHubError("GITHUB_REPOSITORY is not set", 400)
        return f"/repos/{self._full_name}"

    def list_all(self, path: str, shape: type[list[T]], query: Query | None = None) -> list[T]:
        return [item for page in self.client.pages(f"{self.path}{path}", shape, query) for item in page]

    def pull(self, number: int) -> PullRequest:
        return self.client.get(f"{self.path}/pulls/{number}", PullRequest)

    def labels(self, number: int) -> list[Label]:
        return self.list_all(f"/issues/{number}/labels", list[Label])

    def changed_files(self, number: int) -> list[ChangedFile]:
        return self.list_all(f"/pulls/{number}/files", list[ChangedFile])

    def changed_paths(self, number: int) -> set[str]:
        return {path for file in self.changed_files(number) for path in file.paths}

    def is_ancestor(self, commit: str, of: str) -> bool | None:
        """None if the forge cannot compare the two."""
        with _ignore_not_found():
            path = f"{self.path}/compare/{quote(of)}...{quote(commit)}"
            return self.client.get(path, CommitRange, {"per_page": "1"}).total_commits == 0
        return None

    def open_pulls(self, head: str | None) -> list[PullRequest]:
        """`head` is OWNER:BRANCH, a filter that Gitea ignores."""
        return self.list_all(
            "/pulls", list[PullRequest], {"state": "open", **({"head": head} if head else {})}
        )

    def pulls_with(self, commit: str) -> list[PullRequest]:
        """The pull requests that hold the commit, merged or not."""
        with _ignore_not_found():
            return self.list_all(f"/commits/{commit}/pulls", list[PullRequest])
        # Gitea has this in its place, and answers 404 for a commit that was pushed directly.
        with _ignore_not_found():
            return [self.client.get(f"{self.path}/commits/{commit}/pull", PullRequest)]
        return []

    def merged_since(self, since: datetime) -> Iterator[PullRequest]:
        query = {"state": "closed", "sort": "updated", "direction": "desc"}
        for page in self.client.pages(f"{self.path}/pulls", list[PullRequest], query):
            for pull in page:
                if pull.merged_at and pull.merged_at >= since:
                    yield pull
            # A whole page, since Gitea keeps to its own order.
            if all(pull.updated_at and pull.updated_at < since for pull in page):
                return

    def file_at(self, path: str, ref: str) -> bytes | None:
        """None if the file is not there. Only GitHub, not Gitea, tells that from a wrong ref."""
        try:
            file = self.client.get(f"{self.path}/contents/{quote(path)}", Content, {"ref": ref})
        except GitHubError as error:
            if error.status == 404 and "no commit found" not in str(error).lower():
                return None
            raise
        if file.content is None or file.encoding != "base64":
            raise PolicyError(f"{path} at {ref} is not a file, or is too large for a policy")
        return base64.b64decode(file.content)

    def names_in(self, folder: str, ref: str) -> list[str] | None:
        """None if the folder is not there."""
        with _ignore_not_found():
            found = self.client.get(f"{self.path}/contents/{quote(folder)}", list[FolderEntry], {"ref": ref})
            return [each.name for each in found]
        return None

    def has_ref(self, ref: str) -> bool:
        with _ignore_not_found():
            self.client.get(f"{self.path}/contents", object, {"ref": ref})
            return True
        with _ignore_not_found():
            self.client.get(f"{self.path}/commits/{quote(ref)}", object)
            return True
        return False


@contextmanager
def _ignore_not_found() -> Iterator[None]:
    try:
        yield
    except GitHubError as error:
        if error.status not in (404, 422):
            raise
