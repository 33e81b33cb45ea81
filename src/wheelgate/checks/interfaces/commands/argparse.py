"""The standard library's parsers."""

from math import inf

from wheelgate.checks.interfaces.commands.click import Program
from wheelgate.checks.interfaces.commands.tree import (
    ANY,
    FLAG,
    ONE,
    Arity,
    Command,
    CommandParameter,
    accepted_by,
    choices_of,
)
from wheelgate.checks.interfaces.differences import Doubt, Place
from wheelgate.checks.interfaces.framework import Builder, Framework
from wheelgate.checks.interfaces.natives import modelled
from wheelgate.python.evaluator.operations import truth
from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    ClassValue,
    Link,
    Term,
    Value,
    class_of,
    is_text,
    items_of,
)

_ARITIES: dict[Value, Arity] = {None: ONE, "?": (0, 1), "*": ANY, "+": (1, inf), "...": ANY}
_CONSTANTS = {"OPTIONAL": "?", "ZERO_OR_MORE": "*", "ONE_OR_MORE": "+", "REMAINDER": "..."}
_CASE_FOLDERS = ("lower", "upper", "casefold")
_SWITCHES = ("store_true", "store_false", "store_const", "append_const", "count", "help", "version")


class ArgumentParser(Program):
    def __init__(self, framework: Framework) -> None:
        super().__init__(framework)
        self.made = Command(self.place, takes_abbreviations=True, help_flags=("-h", "--help"))
        self.subparsers: dict[str, Value] = {}
        self.command_sets: list[Builder] = []

    def on_init(self, call: Link) -> Value:
        self.made.takes_abbreviations = call.get("allow_abbrev") is not False
        self.made.help_flags = () if call.get("add_help") is False else ("-h", "--help")
        for value in items_of(call.get("parents")):
            for parent in modelled(value, ArgumentParser):
                for parameter in parent.made.parameters[:]:
                    self.made.add(parameter)
                self.made.parameter_doubts |= parent.made.parameter_doubts | parent.doubts
                self.subparsers |= parent.subparsers
            if not modelled(value, ArgumentParser):
                self.doubt("one of its parents is made at run time")
        return None

    def on_add_argument(self, call: Link) -> Value:
        self.made.add(_parameter(self.framework, call, self.framework.interpreter.site))
        return UNKNOWN

    def on_add_argument_group(self, call: Link) -> Value:
        return _ArgumentGroup(self)

    on_add_mutually_exclusive_group = on_add_argument_group

    def on_add_subparsers(self, call: Link) -> Value:
        self.command_sets.append(made := _Subparsers(self, call))
        return made

    def on_parse_args(self, call: Link) -> Value:
        return self.call(call)

    on_parse_intermixed_args = on_parse_args

    def on_parse_known_args(self, call: Link) -> Value:
        kind = class_of(self.instance)
        is_checked = kind and kind.defines("parse_args")  # That is how a subclass words its own error.
        (self.framework.invoked if is_checked else self.framework.previewed).append(self)
        return UNKNOWN, UNKNOWN

    on_parse_known_intermixed_args = on_parse_known_args

    def command(self, seen: dict[Program, Command]) -> Command:
        if self in seen:
            return seen[self]
        made = seen[self] = self.made
        made.parameter_doubts |= self.doubts
        made.command_doubts |= self.doubts
        for each in self.command_sets:
            made.command_doubts |= each.doubts
            made.needs_command = truth(each.attributes["required"])
        if self.command_sets and not self.subparsers:
            made.command_doubts.add(Doubt("it gets commands at run time"))
        for name, value in self.subparsers.items():
            made.commands[name] = modelled(value, ArgumentParser)[0].command(seen)
        return made


class _ArgumentGroup(Builder):
    def __init__(self, parser: ArgumentParser) -> None:
        super().__init__(parser.framework)
        self.doubts = parser.made.parameter_doubts
        self.on_add_argument = parser.on_add_argument
        self.on_add_argument_group = self.on_add_mutually_exclusive_group = parser.on_add_argument_group


class _Subparsers(Builder):
    def __init__(self, parser: ArgumentParser, call: Link) -> None:
        super().__init__(parser.framework)
        self._parser = parser
        self._kind = call.get("parser_class", None, class_of(parser.instance))
        self._parsers: dict[Value, Value] = {}
        self.attributes = {"required": call.get("required"), "choices": self._parsers}

    def on_add_parser(self, call: Link) -> Value:
        """Branches that we cannot decide may each add it."""
        if not is_text(name := call.get("name", 0)):
            self.doubt("it gets commands at run time")
            return UNKNOWN
        if name in self._parsers:
            return self._parsers[name]
        settings = {
            name: value for name, value in (call.kwargs or {}).items() if name not in ("name", "aliases")
        }
        is_own = isinstance(self._kind, ClassValue)
        made = self.framework.interpreter.call(self._kind, (), settings) if is_own else None
        if not modelled(made, ArgumentParser):
            (made := ArgumentParser(self.framework)).on_init(Link("", (), settings))
        for alias in [name, *items_of(call.get("aliases"))]:
            if is_text(alias):
                self._parser.subparsers[alias] = self._parsers[alias] = made
            else:
                self.doubt("it gets commands at run time")
        return made


def construct(framework: Framework, term: Term) -> Value:
    if term.last.name not in ("ArgumentParser", "ArgParser"):
        return term
    (made := ArgumentParser(framework)).on_init(term.last)
    return made


def _parameter(framework: Framework, call: Link, place: Place) -> Value:
    if not call.args or not all(map(is_text, call.args)):
        return UNKNOWN
    names, action, count = tuple(map(str, call.args)), call.get("action"), call.get("nargs")
    made = CommandParameter(names[0], names if names[0].startswith(("-", "+")) else (), place)
    count = _CONSTANTS.get(count.last.name, HOLE) if isinstance(count, Term) else count
    made.arity = (
        (count, count)
        if isinstance(count, int)
        else _ARITIES.get(count if isinstance(count, str | None) else HOLE)
    )
    if isinstance(action, Term) and action.last.name == "BooleanOptionalAction":
        made.flags += tuple(f"--no-{each[2:]}" for each in made.flags if each.startswith("--"))
        made.arity = FLAG
    elif action in _SWITCHES:
        made.arity = FLAG
    elif action not in (None, "store", "append", "extend") and count is None:
        is_plain = (
            isinstance(action, ClassValue)
            and not action.defines("__init__")
            and all(b.last.name == "Action" for b in action.foreign)
        )
        made.arity = ONE if is_plain else None
    if isinstance(action, ClassValue) and action.defines("__init__"):
        made.is_required = None
    elif made.flags:
        made.is_required = truth(call.get("required"))
    else:
        made.is_required = made.arity[0] > 0 if made.arity else None
    if (choices := call.get("choices")) is not None:
        made.accepts = choices_of(framework.interpreter.iterated(choices))
        # The type sees the value before the choices do.
        if (kind := call.get("type")) is not None and accepted_by(kind) is None:
            made.ignores_case = (isinstance(kind, Term) and kind.last.name in _CASE_FOLDERS) or None
    elif call.get("type") is not None:
        made.accepts = accepted_by(call.get("type"))
    if call.has_unknown_keywords:
        made.arity = made.is_required = made.accepts = None
    return made
