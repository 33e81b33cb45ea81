"""`wheelgate init`."""

import argparse
import os
import re
from pathlib import Path

from wheelgate.atomic import write_atomically
from wheelgate.cli.arguments import add_index_url
from wheelgate.cli.output import emit
from wheelgate.plaintext import log_line, redact
from wheelgate.scaffold.declared import read_declared
from wheelgate.scaffold.drafts import Draft
from wheelgate.scaffold.origin import own_action
from wheelgate.scaffold.policy import draft_policy, existing_policy
from wheelgate.scaffold.repository import repository_around
from wheelgate.scaffold.workflow import WORKFLOW_PATH, draft_workflow, existing_workflow
from wheelgate.sources.resolver import SourceOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it in the folder that holds pyproject.toml or setup.py. It never overwrites a file."
    parser.add_argument(
        "--action",
        metavar="OWNER/REPO@REF",
        type=_action,
        help="where the workflow takes the action from (default: where this copy was installed from)",
    )
    add_index_url(parser)
    parser.add_argument("--offline", action="store_true", help="do not look for the baseline on the index")


def run(arguments: argparse.Namespace) -> int:
    folder = Path.cwd()
    repository = repository_around(folder)
    root = repository.root
    declared = read_declared(folder)
    drafts: dict[Path, Draft] = {}

    if not (policy := existing_policy(folder) or existing_policy(root)):
        # Beside the project, where commands that are run there will find it.
        policy = folder / (".github/wheelgate.yml" if folder == root else "wheelgate.yml")
        index = None if arguments.offline else SourceOptions(index_url=arguments.index_url)
        drafts[policy] = draft_policy(folder, root, declared, index)
    if not (workflow := existing_workflow(root)):
        workflow = root / WORKFLOW_PATH
        action = arguments.action or own_action()
        drafts[workflow] = draft_workflow(folder, repository, declared, policy, action, arguments.index_url)

    for kind, path in (("policy", policy), ("workflow", workflow)):
        if draft := drafts.get(path):
            write_atomically(path, draft.text.encode())
            lines = [f"Wrote the {kind} {os.path.relpath(path)}", *(f"  {note}" for note in draft.notes)]
        else:
            lines = [f"Kept the {kind} that already exists in {os.path.relpath(path)}"]
        emit("".join(log_line(redact(line)) + "\n" for line in lines))
    return 0


def _action(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form OWNER/REPO@REF")
    return text
