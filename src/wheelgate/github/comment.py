"""Keeps one comment on a pull request up to date."""

import hashlib
import time
from contextlib import suppress
from urllib.parse import quote

from msgspec import Struct

from wheelgate.github.payloads import Account, Comment
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.net.github import GitHubError

# With the markers, well under the 65,536 characters that GitHub takes.
MAX_COMMENT_BYTES = 60_000
TRIES = 3

# On GitHub, where accounts have a type, a person could take the name of Gitea's.
_ACTIONS_ACCOUNTS = (
    Account("github-actions[bot]", "Bot"),
    Account("github-actions[bot]"),
    Account("gitea-actions"),
)


class _Viewer(Struct):
    viewer: Account


class _ViewerAnswer(Struct):
    data: _Viewer


class StickyComment:
    """A comment is ours if it starts with our marker and the token's account wrote it. Anyone can do the first."""

    def __init__(self, repository: Repository, trigger: Trigger, key: str | None) -> None:
        assert trigger.pull is not None
        self._repository = repository
        self._client = repository.client
        self._trigger = trigger
        self._pull = trigger.pull
        self._marker = _marker(key)
        self._login: str | None = None

    def publish(self, markdown: str, *, create: bool) -> bool:
        """Update the comment, or post it if `create`. False if it was left to a run for a newer commit."""
        body = "\n".join(filter(None, [self._marker, _commit_marker(self._trigger.head), markdown]))
        marked = self._marked()
        if not self._own(marked):
            # A token that cannot tell its name learns it by posting.
            if not create and (self._login or not any(map(_may_be_a_token, marked))):
                return True
            posted = self._post(body, marked)
            self._login = _author(posted)
            if not self._own(marked):
                return True
            marked.append(posted)
        kept, *copies = self._own(marked)
        is_superseded = self._trigger.is_outdated and _is_about(kept, self._pull.head.sha)
        if not is_superseded:
            self._update(kept, body)
        for copy in copies:
            with suppress(GitHubError):
                self._client.send("DELETE", self._path_of(copy), object)
        return not is_superseded

    def _marked(self) -> list[Comment]:
        comments = self._repository.every(f"/issues/{self._pull.number}/comments", list[Comment])
        return [each for each in comments if (each.body or "").startswith(self._marker)]

    def _own(self, marked: list[Comment]) -> list[Comment]:
        if marked and self._login is None:
            self._login = self._identify(marked)
        return [each for each in marked if self._login and _author(each) == self._login]

    def _identify(self, marked: list[Comment]) -> str:
        """The token's login, or "" if it cannot be told."""
        try:
            return self._client.get("/user", Account).login
        except GitHubError as error:
            # Installation tokens, GITHUB_TOKEN among them, are refused here.
            if not error.is_refusal:
                raise
        for comment in marked:
            if comment.user in _ACTIONS_ACCOUNTS:
                return _author(comment)
        if any(_author(each).endswith("[bot]") for each in marked):
            with suppress(GitHubError):
                login = self._client.graphql("{viewer{login}}", _ViewerAnswer).data.viewer.login
                return f"{login.removesuffix('[bot]')}[bot]"
        return ""

    def _post(self, body: str, earlier: list[Comment]) -> Comment:
        """A request that failed may still have posted, so look before trying again."""
        path = f"{self._repository.path}/issues/{self._pull.number}/comments"
        attempt = 0
        while True:
            try:
                return self._client.send("POST", path, Comment, {"body": body})
            except GitHubError as error:
                if not error.is_transient:
                    raise
                attempt += 1
                time.sleep(attempt)
                for comment in self._marked():
                    if comment not in earlier and (comment.body or "").strip() == body.strip():
                        return comment
                # After a time-out, the server may be at work on it still.
                if attempt == TRIES or error.timed_out:
                    raise

    def _update(self, comment: Comment, body: str) -> None:
        try:
            self._client.send("PATCH", self._path_of(comment), object, {"body": body})
        except GitHubError as error:
            if error.status is None:
                self._client.send("PATCH", self._path_of(comment), object, {"body": body})
            elif error.status == 404:  # Deleted since it was listed.
                self._post(body, [comment])
            else:
                raise

    def _path_of(self, comment: Comment) -> str:
        return f"{self._repository.path}/issues/comments/{comment.id}"


def _marker(key: str | None) -> str:
    if not key:
        return "<!-- wheelgate -->"
    spelled = quote(key, safe="", errors="backslashreplace")
    if len(spelled) > 100 or "--" in spelled:
        spelled = hashlib.sha256(spelled.encode()).hexdigest()
    return f"<!-- wheelgate:{spelled} -->"


def _commit_marker(commit: str) -> str:
    return f"<!-- commit {quote(commit)} -->" if commit else ""


def _is_about(comment: Comment, commit: str) -> bool:
    return _commit_marker(commit) in (comment.body or "").splitlines()[1:2]


def _author(comment: Comment) -> str:
    return comment.user.login if comment.user else ""


def _may_be_a_token(comment: Comment) -> bool:
    """On GitHub, a person's token can always tell its name. Gitea's accounts have no type."""
    return comment.user is not None and comment.user.type is None
