"""Wheels that GitHub holds: a release's assets, or an artifact of a workflow's newest successful run."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from wheelgate.errors import SourceError
from wheelgate.net.github import GitHubClient, GitHubError
from wheelgate.net.remote import Digest, RemoteFile, best_digest

# A nightly with nothing new to build succeeds without an artifact, so older runs are looked at too.
MAX_RUNS = 10

_REPOSITORY = r"(?P<repository>[\w.-]+/[\w.-]+)"
_RELEASE = re.compile(rf"github-release:{_REPOSITORY}@(?P<tag>.+)")
_ARTIFACT = re.compile(
    rf"github-artifact:{_REPOSITORY}/(?:\.github/workflows/)?(?P<workflow>[^/]+)"
    r"/(?P<name>[^/@]+)(?:@(?P<branch>.+))?"
)


class _Asset(Struct):
    name: str
    url: str = ""
    browser_download_url: str = ""
    state: str = "uploaded"
    size: int | None = None
    digest: str | None = None
    created_at: datetime | None = None


class _Release(Struct):
    assets: list[_Asset] = []


class _Repository(Struct):
    id: int | None = None
    full_name: str = ""


class _Run(Struct):
    id: int
    event: str = ""
    conclusion: str | None = "success"
    head_branch: str | None = None
    created_at: datetime | None = None
    repository: _Repository | None = None
    head_repository: _Repository | None = None


class _Runs(Struct):
    workflow_runs: list[_Run]


class _Artifact(Struct):
    id: int
    name: str
    expired: bool = False
    digest: str | None = None
    created_at: datetime | None = None


class _Artifacts(Struct):
    artifacts: list[_Artifact]


def list_files(source: str, token: str | None, before: datetime | None) -> list[RemoteFile]:
    """A release's wheels, or one artifact. Empty only if there certainly is no wheel yet."""
    with closing(GitHubClient(token)) as client:
        try:
            if named := _RELEASE.fullmatch(source):
                return _release_files(client, **named.groupdict())
            if named := _ARTIFACT.fullmatch(source):
                return _artifact_files(client, before, **named.groupdict())
        except GitHubError as error:
            raise SourceError(f"cannot read {source}: {error}{_remedy(source, error, client)}") from error
    raise SourceError(
        f"{source} is neither github-release:OWNER/REPO@TAG "
        "nor github-artifact:OWNER/REPO/WORKFLOW_FILE/ARTIFACT_NAME[@BRANCH]"
    )


def _remedy(source: str, error: GitHubError, client: GitHubClient) -> str:
    if not client.token and (error.is_refusal or error.status == 429):
        return "; check the name, or set GITHUB_TOKEN"
    permission = "contents" if source.startswith("github-release:") else "actions"
    return f"; check the name, and that the token has `{permission}: read`" if error.is_refusal else ""


def _release_files(client: GitHubClient, repository: str, tag: str) -> list[RemoteFile]:
    releases = f"/repos/{repository}/releases"
    try:
        release = client.get(f"{releases}/tags/{quote(tag)}", _Release)
    except GitHubError as error:
        if tag != "latest" or error.status != 404:
            raise
        release = client.get(f"{releases}/latest", _Release)
    return [
        RemoteFile(
            filename=asset.name,
            url=url,
            headers=(
                client.headers("application/octet-stream")
                if client.is_own(url)
                else {"Accept": "application/octet-stream"}
            ),
            digest=_digest(asset.digest),
            size=asset.size,
            published=asset.created_at,
        )
        for asset in release.assets
        if asset.name.lower().endswith(".whl") and asset.state == "uploaded"
        # Only `url` works for a private repository on GitHub, and Gitea has only the other.
        for url in [asset.url or asset.browser_download_url]
    ]


def _artifact_files(
    client: GitHubClient,
    before: datetime | None,
    repository: str,
    workflow: str,
    name: str,
    branch: str | None,
) -> list[RemoteFile]:
    actions = f"/repos/{repository}/actions"
    runs = _successful_runs(client, f"{actions}/workflows/{quote(workflow)}/runs", branch, before)
    others: set[str] | None = None
    for _, run in zip(range(MAX_RUNS), runs, strict=False):
        pages = client.pages(f"{actions}/runs/{run.id}/artifacts", _Artifacts)
        artifacts = [artifact for page in pages for artifact in page.artifacts]
        # Each attempt at a run can upload the same name again.
        if artifact := max((each for each in artifacts if each.name == name), key=_by_id, default=None):
            if artifact.expired:
                raise GitHubError(f"the artifact of the newest run that has one, {run.id}, has expired", 410)
            if not client.token:
                raise SourceError("GitHub serves artifacts only with a token; set GITHUB_TOKEN")
            url = f"{client.api_url}{actions}/artifacts/{artifact.id}/zip"
            # What merged after the run began is not in it, however late the upload.
            built = run.created_at or artifact.created_at
            return [RemoteFile(name, url, client.headers(), _digest(artifact.digest), published=built)]
        others = {*(others or ()), *(each.name for each in artifacts)}
    if others is None:
        return []
    offered = f"they have {', '.join(sorted(others)[:10])}" if others else "they have none, or none any more"
    raise SourceError(f"the newest successful runs of {workflow} have no artifact named {name}; {offered}")


def _successful_runs(
    client: GitHubClient, path: str, branch: str | None, before: datetime | None
) -> Iterator[_Run]:
    """Newest first."""
    query = {"status": "success"}
    if branch:
        query["branch"] = branch
    if before:
        query["created"] = f"<{before.isoformat(timespec='seconds')}"
    for page in client.pages(path, _Runs, query):
        for run in sorted(page.workflow_runs, key=_by_start, reverse=True):
            is_late = before and run.created_at and run.created_at >= before
            is_elsewhere = branch and run.head_branch and run.head_branch != branch
            if run.conclusion == "success" and not (is_late or is_elsewhere or _is_proposal(run, path)):
                yield run


def _is_proposal(run: _Run, path: str) -> bool:
    """Unmerged code is no baseline, and a fork's branch can be called `main` too."""
    if run.event.startswith(("pull_request", "merge_group")):
        return True
    if run.head_repository is None or not run.head_repository.full_name:
        return False
    if run.repository and run.repository.full_name:
        return run.head_repository.full_name != run.repository.full_name
    return not path.lower().startswith(f"/repos/{run.head_repository.full_name.lower()}/")


def _by_id(artifact: _Artifact) -> int:
    return artifact.id


def _by_start(run: _Run) -> float:
    return run.created_at.timestamp() if run.created_at else 0


def _digest(text: str | None) -> Digest | None:
    algorithm, _, value = (text or "").partition(":")
    return best_digest({algorithm: value})
