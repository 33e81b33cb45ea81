"""`wheelgate completion`."""

import argparse

import shtab

from wheelgate.cli.main import COMMANDS, build_parser
from wheelgate.cli.output import emit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh"])
    parser.epilog = 'For example, in ~/.bashrc: eval "$(wheelgate completion bash)"'


def run(arguments: argparse.Namespace) -> int:
    emit(shtab.complete(build_parser(list(COMMANDS)), arguments.shell) + "\n")
    return 0
