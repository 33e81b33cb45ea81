"""Wheels that GitHub holds: a release's assets, or an artifact of a workflow's newest successful run."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from urllib.parse import quote

from msgspec import Struct

from wheelgate.errors import SourceError
from wheelgate.net.github import GitHubClient, GitHubError, Query
from wheelgate.net.remote import Digest, RemoteFile, best_digest
from wheelgate.plaintext import some_of

# A nightly with nothing new to build succeeds without an artifact, so older runs are looked at too.
MAX_RUNS = 10
# A filtered list of runs comes from a search index, which can lag, so this many pages are read unfiltered.
_UNFILTERED_PAGES = 5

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
    assets: list[_Asset]


class _Repository(Struct):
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


def list_files(source: str, client: GitHubClient, before: datetime | None) -> list[RemoteFile]:
    """A release's wheels, or one artifact. Empty only if there certainly is no wheel yet."""
    try:
        if named := _RELEASE.fullmatch(source):
            return _release_files(client, **named.groupdict())
        if named := _ARTIFACT.fullmatch(source):
            return _artifact_files(client, before, **named.groupdict())
    except GitHubError as error:
        raise SourceError(f"cannot read {source}: {error}{_hint(source, error, client)}") from error
    raise SourceError(
        f"{source} is neither github-release:OWNER/REPO@TAG "
        "nor github-artifact:OWNER/REPO/WORKFLOW_FILE/ARTIFACT_NAME[@BRANCH]"
    )


def _hint(source: str, error: GitHubError, client: GitHubClient) -> str:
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
            is_on_github=True,
            is_uploading=asset.state != "uploaded",
        )
        for asset in release.assets
        if asset.name.lower().endswith(".whl")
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
    runs = _successful_runs(client, repository, workflow, branch, before)
    others: set[str] = set()
    run = None
    for run in islice(runs, MAX_RUNS):
        pages = client.pages(f"{actions}/runs/{run.id}/artifacts", _Artifacts)
        # Each attempt at a run can upload the same name again, and the last one counts.
        artifacts = sorted((each for page in pages for each in page.artifacts), key=lambda each: each.id)
        by_name = {each.name: each for each in artifacts}
        if (artifact := by_name.get(name)) is None:
            others.update(by_name)
            continue
        if artifact.expired:
            raise SourceError(f"the artifact {name} of the newest successful run of {workflow} has expired")
        if not client.token:
            raise SourceError("GitHub serves artifacts only with a token; set GITHUB_TOKEN")
        url = f"{client.api_url}{actions}/artifacts/{artifact.id}/zip"
        # What merged after the run began is not in it, however late the upload.
        built = run.created_at or artifact.created_at
        return [
            RemoteFile(
                name, url, client.headers(), _digest(artifact.digest), published=built, is_on_github=True
            )
        ]
    if run is None:
        return []
    offered = some_of(sorted(others)) or "none"
    raise SourceError(
        f"the newest successful runs of {workflow} have no artifact named {name}; they have {offered}"
    )


def _successful_runs(
    client: GitHubClient, repository: str, workflow: str, branch: str | None, before: datetime | None
) -> Iterator[_Run]:
    """Newest first."""
    query = {"status": "success"}
    if branch:
        query["branch"] = branch
    if before:
        query["created"] = f"<{before.isoformat(timespec='seconds')}"
    for page in _run_pages(client, f"/repos/{repository}/actions/workflows/{quote(workflow)}/runs", query):
        for run in sorted(page, key=_by_start, reverse=True):
            is_late = before and run.created_at and run.created_at >= before
            is_elsewhere = branch and run.head_branch and run.head_branch != branch
            if run.conclusion == "success" and not (is_late or is_elsewhere or _is_unmerged(run, repository)):
                yield run


def _run_pages(client: GitHubClient, path: str, query: Query) -> Iterator[list[_Run]]:
    """All the recent runs, then the older ones that match `query`."""
    seen: set[int] = set()
    for number, page in enumerate(client.pages(path, _Runs), 1):
        seen.update(run.id for run in page.workflow_runs)
        yield page.workflow_runs
        if number == _UNFILTERED_PAGES:
            for older in client.pages(path, _Runs, query):
                yield [run for run in older.workflow_runs if run.id not in seen]
            return


def _is_unmerged(run: _Run, repository: str) -> bool:
    """Whether the run built a pull request or a fork, whose branch can be called `main` too."""
    home = (run.repository and run.repository.full_name) or repository
    origin = (run.head_repository and run.head_repository.full_name) or home
    return run.event.startswith(("pull_request", "merge_group")) or origin.lower() != home.lower()


def _by_start(run: _Run) -> float:
    return run.created_at.timestamp() if run.created_at else 0


def _digest(text: str | None) -> Digest | None:
    algorithm, _, value = (text or "").partition(":")
    return best_digest({algorithm: value})
