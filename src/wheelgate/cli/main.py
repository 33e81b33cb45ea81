"""Parses the command line, runs a command, and turns any failure into exit 2."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module

from wheelgate import __version__

TYPE_CHECKING = False  # Importing typing would slow `--version` down.
if TYPE_CHECKING:
    from typing import NoReturn

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "check": "compare wheels with their baseline and judge the change",
    "probe": "install and import wheels and their baseline, and judge what differs",
    "diff": "show what changed between two wheels",
    "api": "list what the gate guards in a wheel",
    "notes": "draft release notes from what changed since the baseline",
    "history": "replay the policy over published nightlies",
    "report": "merge and render saved JSON reports",
    "waive": "add waivers for a check's current findings to the policy",
    "init": "write a policy and a workflow for this project",
    "rules": "list the rules, or explain one",
    "schema": "print the JSON Schema of the policy or the report",
    "completion": "print a shell completion script",
}
_GIVE_A_VERDICT = ("check", "probe", "report")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        """The message quotes the arguments, which may hold a password."""
        from wheelgate.plaintext import log_line
        from wheelgate.redaction import redact, remember_index

        remember_index(message)
        super().error(log_line(redact(message)))


def build_parser(commands: list[str]) -> argparse.ArgumentParser:
    """Only `commands` get their arguments, since loading a command takes time."""
    parser = _Parser(
        prog="wheelgate",
        description="A pre-release gate for Python wheels.",
        epilog="Exit codes: 0 pass, 1 the policy is violated, 2 could not check.",
    )
    parser.add_argument("--version", action="version", version=f"wheelgate {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        subparser = subparsers.add_parser(name, help=purpose, description=description, allow_abbrev=False)
        if name in commands:
            command = import_module(f"wheelgate.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    # Syntax trees are many small objects, on which the collector's default pace wastes a fifth of the time.
    gc.set_threshold(700_000, 20, 20)
    atexit.register(gc.freeze)  # Skips the collection at exit.
    words = sys.argv[1:] if argv is None else argv
    for name in ("stdout", "stderr"):
        # A closed stream is treated like a closed pipe: the exit code still gives the verdict.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    try:
        if _may_write_verdict(words):
            import_module("wheelgate.cli.earlier_report").withdraw_earlier_report(words)
        arguments = build_parser(words[:1]).parse_args(words)
        vars(import_module("wheelgate.workers"))["may_spawn"] = argv is None
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        try:
            from wheelgate.cli.output import print_error
            from wheelgate.explaining import explain

            print_error(explain(error))
        except Exception:  # With too little memory to say more. Python's own exit 1 would be a verdict.
            print(f"wheelgate: {type(error).__name__}", file=sys.stderr)
        return 2


def _may_write_verdict(words: list[str]) -> bool:
    """A misspelt command counts as the one that it is nearest to."""
    if not any(word.startswith("--output") for word in words) or {"-h", "--help", "--version"} & {*words}:
        return False
    from difflib import get_close_matches

    return any(each in _GIVE_A_VERDICT for each in get_close_matches(words[0], COMMANDS, n=1))
