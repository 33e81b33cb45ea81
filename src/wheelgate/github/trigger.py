"""Works out, for every kind of event, which pull request or branch a run is about."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wheelgate.errors import WheelgateError
from wheelgate.github.optional_steps import OptionalSteps
from wheelgate.github.payloads import Event, PullRequest, WorkflowRun
from wheelgate.github.repository import Repository
from wheelgate.net.github import GitHubError

_NUMBER_IN_REF = re.compile(r"^refs/pull/(\d+)/|(?:^|/)gh-readonly-queue/.+/pr-(\d+)-[^/]+$")
# These check merged code, and so may gate a release.
_BRANCH_EVENTS = (
    "push",
    "schedule",
    "release",
    "workflow_dispatch",
    "repository_dispatch",
    "create",
    "deployment",
)


class Trigger(msgspec.Struct, frozen=True):
    # Its current state, from the API. If that request failed, only its number is set.
    pull: PullRequest | None = None
    # The pull request's head commit when the run began, if that is what the run checks.
    head: str = ""
    # Set if the run checks merged code: the labels of pull requests merged into this branch count.
    branch: str = ""
    # The commit that such a run checks, and whether it came as a tag, whose branch is a guess.
    commit: str = ""
    is_tag: bool = False
    # Whether the event's artifacts may have been written by a fork.
    is_untrusted: bool = False
    # On `workflow_run`: the run that produced the reports.
    earlier_run: int = 0

    @property
    def run_url(self) -> str | None:
        server, repository = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
        run = self.earlier_run or os.environ.get("GITHUB_RUN_ID")
        return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None

    @property
    def why_no_secrets(self) -> str | None:
        """Set if GitHub keeps the repository's Actions secrets from this run."""
        if os.environ.get("GITHUB_ACTOR") == "dependabot[bot]":
            return (
                "Dependabot's runs get Dependabot secrets in place of Actions secrets: add the index's "
                "credentials under the same names in Settings → Secrets and variables → Dependabot"
            )
        home = self.pull.head.repo.full_name if self.pull and self.pull.head.repo else ""
        is_fork = home.lower() not in ("", os.environ.get("GITHUB_REPOSITORY", "").lower())
        if is_fork and os.environ.get("GITHUB_EVENT_NAME") == "pull_request":
            return (
                "A fork's run gets no secrets: take the baseline from `github-release:` or `github-artifact:`"
            )
        return None

    @property
    def checked_head(self) -> str:
        """The head commit of the unmerged pull request that this run gates, if it gates one."""
        if self.pull is None or self.branch or self.pull.merged_at:
            return ""
        return self.pull.head.sha if os.environ.get("GITHUB_EVENT_NAME") == "merge_group" else self.head

    @property
    def is_outdated(self) -> bool:
        return bool(self.pull and self.pull.head.sha and self.head and self.head != self.pull.head.sha)


def find_trigger(repository: Repository, number: int | None, optional: OptionalSteps) -> Trigger:
    """`number` is the pull request that the workflow names, if it does."""
    name = os.environ.get("GITHUB_EVENT_NAME", "")
    event = Event()
    with optional.attempt("read the event"):
        event = _read_event()
    if name == "workflow_run":
        return _after_run(repository, event.workflow_run or WorkflowRun(), number, optional)
    ref = os.environ.get("GITHUB_REF") or event.ref or ""
    commit = os.environ.get("GITHUB_SHA") or event.after
    own = _number_in(event, ref)
    if number := number or own:
        pull = _current_pull(repository, number)
        head = event.pull_request.head.sha if event.pull_request and number == own else ""
        if pull.merged_at and event.action == "closed":  # A release on merge.
            return Trigger(pull, head, pull.base.ref, commit)
        return Trigger(pull, head, _branch_of(event, ref) if name in ("push", "schedule") else "", commit)
    if name not in _BRANCH_EVENTS:
        return Trigger()
    is_tag = ref.startswith("refs/tags/")
    trigger = Trigger(branch=_branch_of(event, ref), commit=commit, is_tag=is_tag)
    if name == "push" or not trigger.branch:
        with optional.attempt("find the pull request"):
            merged = _after_push(repository, trigger)
            trigger = merged if name == "push" else replace(merged, pull=None)
    default = event.repository.default_branch if event.repository else ""
    return replace(trigger, branch=trigger.branch or default or ref)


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
        target = event.release.target_commitish if event.release else ""
        ref = event.base_ref or ("" if re.fullmatch(r"[0-9a-f]{40,}", target) else target)
    elif not ref and event.repository:
        ref = event.repository.default_branch
    return ref.removeprefix("refs/heads/")


def _current_pull(repository: Repository, number: int) -> PullRequest:
    try:
        return replace(repository.pull(number), number=number)
    except GitHubError:
        # Labels and comments need only the number, and report their own failures.
        return PullRequest(number)


def _after_push(repository: Repository, trigger: Trigger) -> Trigger:
    """Adds the pull request that merged the commit into this branch, or into any if the branch is unknown."""
    for pull in repository.pulls_with(trigger.commit) if trigger.commit else []:
        if (pull.merged or pull.merged_at) and (not trigger.branch or pull.base.ref in (trigger.branch, "")):
            return replace(trigger, pull=pull, branch=trigger.branch or pull.base.ref)
    return trigger


def _after_run(
    repository: Repository, run: WorkflowRun, number: int | None, optional: OptionalSteps
) -> Trigger:
    if run.event in _BRANCH_EVENTS and not number:
        # For a tag, `head_branch` is the tag's name, and only the commit's history finds its pull requests.
        trigger = Trigger(
            branch=run.head_branch or run.head_sha,
            commit=run.head_sha,
            is_untrusted=run.event not in ("push", "schedule"),
        )
        with optional.attempt("find the pull request"):
            return _after_push(repository, trigger) if run.event == "push" else trigger
        return trigger
    if run.event.startswith("pull_request") or number:
        with optional.attempt("find the pull request to comment on"):
            pull = _pull_of_run(repository, run, number)
            return Trigger(pull, run.head_sha, is_untrusted=True, earlier_run=run.id)
    return Trigger(is_untrusted=True)


def _pull_of_run(repository: Repository, run: WorkflowRun, number: int | None) -> PullRequest:
    """The pull request must have the run's head commit, since `number` may come from a fork's artifact."""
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
    if found := next(filter(is_of_run, _candidate_pulls(repository, run, source)), None):
        return found
    raise WheelgateError(f"the run's commit {run.head_sha[:7]} is no longer the head of any pull request")


def _candidate_pulls(repository: Repository, run: WorkflowRun, source: str) -> Iterator[PullRequest]:
    # The event's own list is empty for a fork, and can hold other repositories' pull requests.
    yield from (_current_pull(repository, each.number) for each in run.pull_requests or ())
    owner = source.partition("/")[0]
    yield from repository.open_pulls(f"{owner}:{run.head_branch}" if owner and run.head_branch else None)
    yield from repository.pulls_with(run.head_sha)
