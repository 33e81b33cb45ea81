"""Follows each of the wheel's scripts to the command that it runs."""

from functools import reduce

from wheelgate.checks.interfaces.commands import argparse, click, typer
from wheelgate.checks.interfaces.commands.tree import Command
from wheelgate.checks.interfaces.differences import Doubt
from wheelgate.checks.interfaces.framework import Framework
from wheelgate.checks.interfaces.natives import modelled
from wheelgate.checks.interfaces.sources import COMMANDS
from wheelgate.graphs import reachable
from wheelgate.python.evaluator.values import Closure, Link, ModuleValue, Term, Value
from wheelgate.python.index.index import Index
from wheelgate.wheel.entry_points import EntryPoint, entry_points_of

_CONSTRUCTORS = {
    **dict.fromkeys(("click", "rich_click", "asyncclick", "cloup"), click.construct),
    **dict.fromkeys(("argparse", "configargparse"), argparse.construct),
    "typer": typer.construct,
}
# Functions that only hand over to another are followed this deep.
_WAY_DEPTH = 7


class CommandReader(Framework):
    """`scripts` has each script's command, or None if it is not seen to run one."""

    packages = frozenset(_CONSTRUCTORS)
    markers = COMMANDS

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.scripts: dict[str, Command | None] = {}
        self.script_doubts: dict[str, set[Doubt]] = {}

    def read(self) -> None:
        entries = {each.name: each for each in entry_points_of(self.contents) if each.is_script}
        ran = {each.target or each.path: each for each in entries.values()}
        programs, doubts = {}, {}
        for target, entry in ran.items():
            programs[target] = self._programs(entry)
            doubts[target], self.doubts = self.doubts, set()
        self.invoked = []
        if any(not isinstance(e, argparse.ArgumentParser) for found, _ in programs.values() for e in found):
            self.run_unreached(only_on_imported=True)
        commands: dict[str, Command] = {}
        for target, (found, is_lenient) in programs.items():
            with self.running():
                commands |= {target: _merged(found, is_lenient)} if found else {}
        for name, entry in entries.items():
            self.scripts[name] = commands.get(entry.target or entry.path)
            self.script_doubts[name] = doubts[entry.target or entry.path] | self.doubts

    def _programs(self, entry: EntryPoint) -> tuple[list[click.Program], bool]:
        """What the script runs, and whether that passes over options which it does not know."""
        self.invoked, self.previewed = [], []
        module, _, attribute = entry.target.partition(":")
        interpreter = self.interpreter
        with self.running():
            if module in self.contents.modules:
                self.started.add(module)
                interpreter.run_module(module)
                start: Value = ModuleValue(module)
                interpreter.call(reduce(interpreter.attribute, attribute.split("."), start), (), {})
            elif not module:
                interpreter.run_script(self.index.files.source(entry.path), entry.path)
        found = dict.fromkeys([*self.invoked, *self.previewed])
        return [each for each in found if isinstance(each, click.Program)], not self.invoked

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        """The way to the parser may be long. Once the command line is parsed, the program proper begins."""
        if self.invoked:
            return self.handles_parts(call) or (depth < 2 and self.builds(function.scope.path))
        return super().follows(function, call, depth) or (depth < _WAY_DEPTH and len(function.body) <= 2)

    def construct(self, term: Term) -> Value:
        return _CONSTRUCTORS[term.root](self, term) if term.root in _CONSTRUCTORS else term

    def call(self, term: Term) -> Value:
        call = term.last
        if term.root == "copy" and (commands := modelled(call.get("", 0), click.ClickCommand)):
            return commands[0].copied()
        # Extensions of click spell their options as it does.
        if call.name == "option" and str(call.get("", 0)).startswith("-"):
            return click.construct(self, term)
        return super().call(term)


def _merged(programs: list[click.Program], is_lenient: bool) -> Command:
    """Of several parsers, the largest is the program. The others' options work too."""
    commands = [each.command({}) for each in programs]
    main = max(commands, key=lambda each: len(each.parameters) + len(each.commands))
    for other in (each for each in commands if each is not main):
        known = main.options
        main.parameters += [each for each in other.parameters if each.flags and each.flags[0] not in known]
        main.commands = other.commands | main.commands
        main.parameter_doubts |= other.parameter_doubts
        main.command_doubts |= other.command_doubts
    # What a subparser leaves over goes to its parent.
    for command in reachable([main] if is_lenient else [], _subcommands):
        command.strictness = "likely"
    normalising = [each for each in reachable([main], _subcommands) if each.normalises_words]
    for parameter in (it for each in reachable(normalising, _subcommands) for it in each.parameters):
        parameter.ignores_case = parameter.ignores_case or None
    return main


def _subcommands(command: Command) -> list[Command]:
    return list(command.commands.values())
