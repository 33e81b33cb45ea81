"""Keeps one comment on a pull request up to date."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from msgspec import Struct

from wheelgate.github.payloads import Account, Comment
from wheelgate.github.record import Record, record_in_comment
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.net.github import GitHubError

# With the markers, well under the 65,536 characters that GitHub takes.
MAX_COMMENT_BYTES = 60_000
TRIES = 3
_ANY_MARKER = "<!-- wheelgate"

# The type is compared too, since a person on GitHub could register the name `gitea-actions`.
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
    """Our comment starts with our marker and was written by the token's account. Anyone can paste the marker."""

    def __init__(self, repository: Repository, trigger: Trigger, key: str | None) -> None:
        assert trigger.pull is not None
        self._repository = repository
        self._client = repository.client
        self._trigger = trigger
        self._pull = trigger.pull
        self._marker = _marker(key)
        self._login: str | None = None

    def publish(self, render: Callable[[int], str], record: Record | None = None, *, create: bool) -> bool:
        """Update the comment, or post it if `create`. False if it was left to a run for a newer commit.

        `render` gives the text, within a number of bytes.
        """
        marked = self._marked(self._marker)
        # A run that does not gate the pull request, such as the push of its merge, keeps the record.
        record = record or next(iter(_records_in(self._own(marked))), None)
        line = record.line if record else ""
        lines = [
            self._marker,
            _commit_marker(self._trigger.head),
            line,
            render(MAX_COMMENT_BYTES - len(line)),
        ]
        body = "\n".join(filter(None, lines))
        if not self._own(marked):
            # If the token's login is unknown, the posted comment reveals it.
            if not create and (self._login or not any(map(_has_untyped_author, marked))):
                return True
            posted = self._post(body, marked)
            self._login = _author(posted)
            if not self._own(marked):
                return True
            marked.append(posted)
        kept, *copies = self._own(marked)
        is_superseded = self._trigger.is_outdated and _names_commit(kept, self._pull.head.sha)
        if not is_superseded:
            self._update(kept, body)
        for copy in copies:
            with suppress(GitHubError):
                self._client.send("DELETE", self._path_of(copy), object)
        return not is_superseded

    def records(self) -> list[Record]:
        """Those of every gate on the pull request, whatever its key."""
        marked = [each for each in self._marked(_ANY_MARKER) if record_in_comment(each.body or "")]
        others = [each for each in marked if each.user not in _ACTIONS_ACCOUNTS]
        return _records_in([*(each for each in marked if each not in others), *self._own(others)])

    def _marked(self, marker: str) -> list[Comment]:
        comments = self._repository.list_all(f"/issues/{self._pull.number}/comments", list[Comment])
        return [each for each in comments if (each.body or "").startswith(marker)]

    def _own(self, marked: list[Comment]) -> list[Comment]:
        if marked and self._login is None:
            self._login = self._identify(marked)
        return [each for each in marked if self._login and _author(each) == self._login]

    def _identify(self, marked: list[Comment]) -> str:
        """The token's login, or "" if it is unknown."""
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
                for comment in self._marked(self._marker):
                    if comment not in earlier and (comment.body or "").strip() == body.strip():
                        return comment
                # After a time-out the server may still post it, so a retry could duplicate it.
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


def _records_in(comments: list[Comment]) -> list[Record]:
    return [record for each in comments if (record := record_in_comment(each.body or ""))]


def _marker(key: str | None) -> str:
    if not key:
        return "<!-- wheelgate -->"
    spelled = quote(key, safe="", errors="backslashreplace")
    if len(spelled) > 100 or "--" in spelled:
        spelled = hashlib.sha256(spelled.encode()).hexdigest()
    return f"<!-- wheelgate:{spelled} -->"


def _commit_marker(commit: str) -> str:
    return f"<!-- commit {quote(commit)} -->" if commit else ""


def _names_commit(comment: Comment, commit: str) -> bool:
    return _commit_marker(commit) in (comment.body or "").splitlines()[1:2]


def _author(comment: Comment) -> str:
    return comment.user.login if comment.user else ""


def _has_untyped_author(comment: Comment) -> bool:
    """True on Gitea, where a person's token may be unable to look up its own login."""
    return comment.user is not None and comment.user.type is None
