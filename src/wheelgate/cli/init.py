"""`wheelgate init`."""

import argparse
import os
import re
from pathlib import Path
from typing import get_args

from wheelgate.atomic import write_atomically
from wheelgate.cli.arguments import add_index_url
from wheelgate.cli.output import emit
from wheelgate.plaintext import log_line
from wheelgate.policy.loading import WAIVER_FOLDER, waiver_folders
from wheelgate.redaction import redact
from wheelgate.scaffold.action_reference import action_reference
from wheelgate.scaffold.checkout import Forge, find_checkout
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.gitlab_pipeline import GITLAB_PATH
from wheelgate.scaffold.layout import find_matrix
from wheelgate.scaffold.next_steps import next_steps
from wheelgate.scaffold.policy import COMPLETE_FAILS, draft_policy, existing_policy, expects_whole_release
from wheelgate.scaffold.project_metadata import read_project_metadata
from wheelgate.scaffold.publishing import find_publishing
from wheelgate.scaffold.workflow import WORKFLOW_PATH, Build, draft_workflow, existing_workflow
from wheelgate.settings import Profile
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.pyproject import published_members


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it in the folder that holds pyproject.toml or setup.py. It never overwrites a file."
    parser.add_argument(
        "--action",
        metavar="OWNER/REPO@REF",
        type=_action,
        help="where the workflow takes the action from (default: where this copy was installed from)",
    )
    parser.add_argument(
        "--profile",
        choices=get_args(Profile),
        help="how the project releases (default: library, if it has no nightly)",
    )
    parser.add_argument(
        "--forge",
        choices=get_args(Forge),
        help="github.com, GitHub Enterprise Server or GitLab (default: judged by the remote)",
    )
    add_index_url(parser)
    parser.add_argument("--offline", action="store_true", help="do not look for the baseline on the index")


def run(arguments: argparse.Namespace) -> int:
    folder = Path.cwd()
    repository = find_checkout(folder)
    repository = repository._replace(forge=arguments.forge or repository.forge)
    root, is_gitlab = repository.root, repository.forge == "gitlab"
    metadata = read_project_metadata(folder)
    members = [read_project_metadata(each) for each in published_members(folder)]
    projects = members or [metadata]
    policy, workflow = existing_policy(folder) or existing_policy(root), existing_workflow(repository)
    index = (
        None if arguments.offline or (policy and workflow) else SourceOptions(index_url=arguments.index_url)
    )
    names = [each.name for each in projects if each.name]
    is_alone = projects == [metadata]
    publishing = find_publishing(names, repository, index, arguments.profile, is_workspace=not is_alone)
    # GitLab has no runners for other systems that a file could count on.
    matrix = find_matrix(folder, publishing.released_wheels) if is_alone and not is_gitlab else None
    build = Build(folder, metadata, members, matrix)
    is_complete = bool(matrix and matrix.is_complete and not workflow)
    drafts: dict[Path, Draft] = {}

    if not policy:
        # Beside the project, where commands that are run there will find it.
        policy = folder / (".github/wheelgate.yml" if folder == root and not is_gitlab else "wheelgate.yml")
        drafts[policy] = draft_policy(build, root, publishing, is_complete=is_complete)
    if not workflow:
        workflow = root / (GITLAB_PATH if is_gitlab else WORKFLOW_PATH)
        action = arguments.action or action_reference()
        drafts[workflow] = draft_workflow(build, repository, policy, action, arguments.index_url)
        if policy not in drafts and not is_complete and expects_whole_release(policy):
            drafts[workflow].notes.append(f"{COMPLETE_FAILS} Make it build them all, or turn that key off.")

    for kind, path in (("policy", policy), ("workflow", workflow)):
        if draft := drafts.get(path):
            write_atomically(path, draft.text.encode())
            _say(f"Wrote the {kind} {os.path.relpath(path)}", *(f"  {note}" for note in draft.notes))
        else:
            _say(f"Kept the {kind} that already exists in {os.path.relpath(path)}")
    is_usual = policy.parent == root and not is_gitlab
    waivers = root / WAIVER_FOLDER if is_usual else Path(waiver_folders(str(policy))[-1])
    if not os.path.lexists(waivers):
        # git keeps no empty folder.
        write_atomically(waivers / "README.md", render("waivers.md.jinja").encode())
        _say(f"Made the folder {os.path.relpath(waivers)}, where each waiver gets a file of its own")
    if policy in drafts:
        _say(*next_steps(names, publishing, os.path.relpath(policy), arguments.index_url))
    return 0


def _say(*lines: str) -> None:
    emit("".join(log_line(redact(line)) + "\n" for line in lines))


def _action(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form OWNER/REPO@REF")
    return text
