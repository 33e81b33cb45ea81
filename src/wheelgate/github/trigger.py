"""Works out, for every kind of event, which pull request or branch a run is about."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wheelgate.errors import WheelgateError
from wheelgate.github.payloads import Event, PullRequest, WorkflowRun
from wheelgate.github.repository import Repository
from wheelgate.github.setbacks import Setbacks
from wheelgate.net.github import GitHubError

_NUMBER_IN_REF = re.compile(r"^refs/pull/(\d+)/|(?:^|/)gh-readonly-queue/.+/pr-(\d+)-[^/]+$")
_BRANCH_EVENTS = ("push", "schedule")


@dataclass(frozen=True)
class Trigger:
    # As the API has it now. Only its number is known if the API would not say.
    pull: PullRequest | None = None
    # The pull request's head commit when the run began, if that is what the run checks.
    head: str = ""
    # On a push or a schedule: the labels of pull requests merged into this branch count.
    branch: str = ""
    # Whether the event's artifacts may have been written by a fork.
    is_second_hand: bool = False
    # The run whose reports this one passes on.
    earlier_run: int = 0

    @property
    def run_url(self) -> str | None:
        server, repository = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
        run = self.earlier_run or os.environ.get("GITHUB_RUN_ID")
        return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None

    @property
    def is_outdated(self) -> bool:
        return bool(self.pull and self.pull.head.sha and self.head and self.head != self.pull.head.sha)


def find_trigger(repository: Repository, number: int | None, setbacks: Setbacks) -> Trigger:
    """`number` is the pull request that the workflow names, if it does."""
    name = os.environ.get("GITHUB_EVENT_NAME", "")
    event = Event()
    with setbacks.tolerating("read the event"):
        event = _read_event()
    if name == "workflow_run":
        return _after_run(repository, event.workflow_run or WorkflowRun(), number, setbacks)
    ref = os.environ.get("GITHUB_REF") or event.ref or ""
    branch = _branch_of(event, ref) if name in _BRANCH_EVENTS else ""
    own = _number_in(event, ref)
    if number := number or own:
        head = event.pull_request.head.sha if event.pull_request and number == own else ""
        return Trigger(_live(repository, number), head, branch)
    if name == "push":
        with setbacks.tolerating("find the pull request"):
            return _after_push(repository, os.environ.get("GITHUB_SHA") or event.after, branch)
    return Trigger(branch=branch)


def _read_event() -> Event:
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        return Event()
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Event, strict=False)
    except msgspec.DecodeError as error:
        raise WheelgateError(f"{path} is not an event: {error}") from error


def _number_in(event: Event, ref: str) -> int | None:
    if event.pull_request and (number := event.pull_request.number or event.number):
        return number
    if event.issue and event.issue.pull_request is not None:
        return event.issue.number
    found = _NUMBER_IN_REF.search(event.merge_group.head_ref if event.merge_group else ref)
    return int(found[1] or found[2]) if found else None


def _branch_of(event: Event, ref: str) -> str:
    if ref.startswith("refs/tags/"):
        ref = event.base_ref or ""
    elif not ref and event.repository:
        ref = event.repository.default_branch
    return ref.removeprefix("refs/heads/")


def _live(repository: Repository, number: int) -> PullRequest:
    try:
        return replace(repository.pull(number), number=number)
    except GitHubError:
        # Labels and comments need only the number, and each says so if it fails too.
        return PullRequest(number)


def _after_push(repository: Repository, commit: str, branch: str) -> Trigger:
    """A pull request that is still open, or was merged elsewhere, has approved nothing for this branch."""
    for pull in repository.pulls_with(commit) if commit else []:
        if (pull.merged or pull.merged_at) and (not branch or pull.base.ref in (branch, "")):
            return Trigger(pull, branch=branch or pull.base.ref)
    return Trigger(branch=branch)


def _after_run(repository: Repository, run: WorkflowRun, number: int | None, setbacks: Setbacks) -> Trigger:
    if run.event in _BRANCH_EVENTS and not number:
        with setbacks.tolerating("find the pull request"):
            return _after_push(repository, run.head_sha if run.event == "push" else "", run.head_branch or "")
        return Trigger(branch=run.head_branch or "")
    if run.event.startswith("pull_request") or number:
        with setbacks.tolerating("find the pull request to comment on"):
            pull = _pull_of_run(repository, run, number)
            return Trigger(pull, run.head_sha, is_second_hand=True, earlier_run=run.id)
    return Trigger(is_second_hand=True)


def _pull_of_run(repository: Repository, run: WorkflowRun, number: int | None) -> PullRequest:
    """Only GitHub's word on the run's head commit counts, since `number` may come out of a fork's artifact."""
    source = run.head_repository.full_name if run.head_repository else ""

    def is_of_run(pull: PullRequest) -> bool:
        home = pull.head.repo.full_name if pull.head.repo else ""
        return (
            bool(run.head_sha) and pull.head.sha == run.head_sha and (home == source or not (home and source))
        )

    if number:
        if is_of_run(pull := repository.pull(number)):
            return replace(pull, number=number)
        raise WheelgateError(f"the head of pull request {number} is not the run's commit {run.head_sha[:7]}")
    if found := next(filter(is_of_run, _pulls_near(repository, run, source)), None):
        return found
    raise WheelgateError(f"the run's commit {run.head_sha[:7]} is no longer the head of any pull request")


def _pulls_near(repository: Repository, run: WorkflowRun, source: str) -> Iterator[PullRequest]:
    # The event's own list is empty for a fork, and can hold other repositories' pull requests.
    yield from (_live(repository, each.number) for each in run.pull_requests or ())
    owner = source.partition("/")[0]
    yield from repository.open_pulls(f"{owner}:{run.head_branch}" if owner and run.head_branch else None)
    yield from repository.pulls_with(run.head_sha)
