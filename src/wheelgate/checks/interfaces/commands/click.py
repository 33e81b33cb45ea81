"""Click's commands, groups and parameters. rich-click, cloup and asyncclick share them."""

import ast
import re
from copy import copy
from math import inf

from wheelgate.checks.interfaces.commands.click_parameters import parameter_of
from wheelgate.checks.interfaces.commands.tree import (
    Command,
    CommandParameter,
    unread_command,
)
from wheelgate.checks.interfaces.differences import Doubt, add_doubt
from wheelgate.checks.interfaces.framework import Builder, Framework, doubts_on
from wheelgate.checks.interfaces.natives import decorator, modelled, place_of, texts_of
from wheelgate.python.evaluator.bodies import nodes_in
from wheelgate.python.evaluator.operations import entries_of, truth
from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    Term,
    Value,
    as_text,
    class_of,
    is_text,
    items_of,
)
from wheelgate.python.nodes import dotted

_PARAMS = "__click_params__"
_GROUPS = ("Group", "MultiCommand", "CommandCollection", "RichGroup", "RichMultiCommand")
# Click 8.2 drops these from a function's name.
_SUFFIXES = ("command", "cmd", "group", "grp")
_PRESETS: dict[str, tuple[str, dict[str, Value]]] = {
    "version_option": ("--version", {"is_flag": True}),
    "help_option": ("--help", {"is_flag": True}),
    "confirmation_option": ("--yes", {"is_flag": True}),
    "password_option": ("--password", {"prompt": True}),
}


class Program(Builder):
    """What a script may run."""

    def command(self, seen: "dict[Program, Command]") -> Command:
        raise NotImplementedError

    def call(self, call: Link) -> Value:
        self.framework.invoked.append(self)
        return UNKNOWN


class ClickCommand(Program):
    def __init__(self, framework: Framework, *, is_group: bool) -> None:
        super().__init__(framework)
        self.is_group = is_group
        self.subcommands: dict[Value, Value] = {}
        self.attributes = {"commands": self.subcommands, "params": [], "sources": [], "name": UNKNOWN}
        self.full_name = ""

    def on_init(self, call: Link) -> Value:
        self.attributes |= {name: value for name, value in (call.kwargs or {}).items() if value is not None}
        self.attributes |= {"name": call.get("name", 0), "params": items_of(call.get("params"))}
        self.attributes["commands"] = self.subcommands
        commands = call.get("commands", 1 if self.is_group else None)
        for each in items_of(commands):
            self.on_add_command(Link("", (commands[each], each) if isinstance(commands, dict) else (each,)))
        return None

    def set_attribute(self, name: str, value: Value) -> None:
        super().set_attribute(name, value)
        if name == "commands":
            self.subcommands = entries_of(value)

    def on_main(self, call: Link) -> Value:
        return self.call(call)

    def on_command(self, call: Link, *, is_group: bool = False) -> Value:
        interpreter = self.framework.interpreter
        if "cls" not in (call.kwargs or {}):
            kind = interpreter.attribute(self.instance, "group_class" if is_group else "command_class")
            if isinstance(kind, Term) and kind.last.name == "type" and isinstance(self.instance, Term):
                kind = self.instance.origin
            if isinstance(kind, ClassValue):
                call = call._replace(kwargs={**(call.kwargs or {}), "cls": kind})

        def register(function: Value) -> Value:
            made = _made_from(self.framework, function, call, is_group)
            interpreter.call(interpreter.attribute(self.instance, "add_command"), (made,), {})
            return made

        return register(call.args[0]) if _is_bare(call) else decorator(register)

    def on_group(self, call: Link) -> Value:
        return self.on_command(call, is_group=True)

    def on_add_command(self, call: Link) -> Value:
        value, given = call.get("cmd", 0), call.get("name", 1)
        names = [given] if given else [each.attributes["name"] for each in modelled(value, ClickCommand)]
        for name in [*(names or [HOLE]), *items_of(call.get("aliases"))]:
            self.subcommands[name if is_text(name) else f"{HOLE}{len(self.subcommands)}"] = value
        return None

    def on_add_source(self, call: Link) -> Value:
        self.attributes["sources"] = [*items_of(self.attributes["sources"]), call.get("", 0)]
        return None

    def on_list_commands(self, call: Link) -> Value:
        return list(self.subcommands)

    def on_get_command(self, call: Link) -> Value:
        return self.subcommands.get(as_text(call.get("cmd_name", 1)))

    def on_result_callback(self, call: Link) -> Value:
        return decorator(lambda function: function)

    def copied(self) -> "ClickCommand":
        other = copy(self)
        other.attributes = dict(self.attributes)
        other.instance = other
        return other

    def command(self, seen: dict[Program, Command]) -> Command:
        if self in seen:
            return seen[self]
        made = seen[self] = Command(self.place, parameter_doubts=set(self.doubts))
        for each in items_of(self.attributes["params"]):
            made.add(next(iter(modelled(each, CommandParameter)), None))
        apply_settings(made, self.attributes.get("context_settings"))
        if method := self._overridden("get_params", "make_parser", "make_context", "parse_args"):
            made.parameter_doubts.add(Doubt(f"its class has its own `{method}`"))
        if self.is_group:
            made.command_doubts |= self.doubts
            runs_alone = truth(self.attributes.get("invoke_without_command"))
            made.needs_command = None if runs_alone is None or method else not runs_alone
            self._add_subcommands(made, seen)
        return made

    def _add_subcommands(self, made: Command, seen: dict[Program, Command]) -> None:
        for source in items_of(self.attributes["sources"]):
            for group in modelled(source, ClickCommand):
                made.commands |= group.command(seen).commands
                made.command_doubts |= seen[group].command_doubts
        if method := self._overridden("get_command", "resolve_command"):
            made.command_doubts.add(Doubt(f"its class has its own `{method}`"))
        for name, value in (self.subcommands | self._listed()).items():
            if not is_text(name):
                add_doubt(made.command_doubts, "it gets commands at run time")
                continue
            found = modelled(value, Program)
            made.commands[name] = child = found[0].command(seen) if found else unread_command(self.place)
            made.commands |= dict.fromkeys(
                texts_of(found[0].attributes.get("aliases")) if found else (), child
            )
            if found and isinstance(found[0], ClickCommand) and name == found[0].attributes["name"]:
                made.respelled[name] = found[0].full_name or name

        if method:
            split_aliases(made)

    def _listed(self) -> dict[Value, Value]:
        """The commands that a group loads when they are asked for, and the aliases in its tables."""
        interpreter = self.framework.interpreter
        get = interpreter.attribute(self.instance, "get_command")
        if not isinstance(get, Closure):
            return {}
        listed = interpreter.call(interpreter.attribute(self.instance, "list_commands"), (UNKNOWN,), {})
        names = list(map(as_text, items_of(listed)))
        found: dict[Value, Value] = {}
        for name in (each for each in (*names, *self._keys_in(get)) if each not in self.subcommands):
            command = interpreter.call(get, (UNKNOWN, name), {}) if is_text(name) else UNKNOWN
            if name in names or modelled(command, Program):
                found[name] = command
        return found

    def _keys_in(self, method: Closure) -> list[str]:
        """Those of the module's and the instance's dicts that the method uses."""
        interpreter, scope = self.framework.interpreter, method.scope.child()
        scope.names = dict.fromkeys((each.arg for each in method.node.args.args[:1]), self.instance)
        nodes = filter(dotted, nodes_in(method.body))
        tables = (
            each
            for node in nodes
            if isinstance(node, ast.expr)
            for each in modelled(interpreter.evaluate(node, scope), dict)
        )
        return [key for each in tables for key in texts_of(each)]

    def _overridden(self, *methods: str) -> str | None:
        kind = class_of(self.instance)
        return next((each for each in methods if kind and kind.defines(each)), None)


def split_aliases(group: Command) -> None:
    """A group that looks commands up in its own way often takes `list | ls` for two names."""
    group.commands = {
        alias.strip(): each for name, each in group.commands.items() for alias in re.split("[|,]", name)
    }


def apply_settings(command: Command, settings: Value) -> None:
    if isinstance(settings, dict):
        command.help_flags = tuple(texts_of(settings.get("help_option_names"))) or None
        command.normalises_words = settings.get("token_normalize_func") is not None
        if truth(settings.get("ignore_unknown_options")) is not False:
            command.strictness = "notice"
        if truth(settings.get("allow_extra_args")) is not False:
            command.add(CommandParameter("args", (), command.place, (0, inf)))


def construct(framework: Framework, term: Term) -> Value:
    call, place = term.last, framework.interpreter.site
    match call.name:
        case "command" | "group":
            make = decorator(lambda function: _made_from(framework, function, call, call.name == "group"))
            return make.call(call) if _is_bare(call) else make
        case "option" | "argument":
            return _attaching(parameter_of(call, place, is_option=call.name == "option"))
        case name if name in _PRESETS:
            flag, settings = _PRESETS[name]
            flags = call.args[1:] if name == "version_option" else call.args
            preset = Link(name, flags or (flag,), settings | (call.kwargs or {}))
            return _attaching(parameter_of(preset, place, is_option=True))
        case "Option" | "Argument":
            declared = Link(call.name, tuple(items_of(call.get("param_decls", 0))), call.kwargs)
            return parameter_of(declared, place, is_option=call.name == "Option")
        case "option_group":
            options = [each for each in call.args if not isinstance(each, str)]
            return decorator(
                lambda target: [framework.interpreter.call(o, (target,), {}) for o in options] and target
            )
        case name if name in ("Command", "RichCommand", *_GROUPS):
            (made := ClickCommand(framework, is_group=name in _GROUPS)).on_init(call)
            return made
        case "pass_context" | "pass_obj":
            return call.get("", 0)
    return term


def _is_bare(call: Link) -> bool:
    return isinstance(call.get("", 0), Closure)


def _made_from(framework: Framework, function: Value, call: Link, is_group: bool) -> Value:
    settings, functions = dict(call.kwargs or {}), modelled(function, Closure)
    full = functions[0].name.lower().replace("_", "-") if functions else HOLE
    stem, _, suffix = full.rpartition("-")
    given = None if _is_bare(call) else call.get("name", 0)
    attached = [each for f in functions for each in items_of(f.attributes.get(_PARAMS))[::-1]]
    settings["name"] = given or (stem if stem and suffix in _SUFFIXES else full)
    settings["params"] = [*items_of(settings.get("params")), *(attached if functions else [UNKNOWN])]
    kind = settings.pop("cls", None) or call.get("cls", 1)
    instance = framework.interpreter.call(kind, (), settings) if isinstance(kind, ClassValue) else None
    if not (made := next(iter(modelled(instance, ClickCommand)), None)):
        name = kind.last.name if isinstance(kind, Term) else ""
        (made := ClickCommand(framework, is_group=is_group or name.endswith("Group"))).on_init(
            Link("", (), settings)
        )
        if kind is not None and not (isinstance(kind, Term) and kind.root in framework.packages):
            shown = kind.name if isinstance(kind, ClassValue) else name or "unknown"
            made.doubts.add(Doubt(f"its class is `{shown}`", isinstance(kind, Term) and bool(kind.root)))
    else:
        # A constructor that was not followed to its end leaves these out.
        made.attributes["params"] = made.attributes["params"] or settings["params"]
        made.attributes["name"] = made.attributes["name"] or settings["name"]
    made.attributes.setdefault("aliases", settings.get("aliases"))
    made.attributes["callback"] = function
    made.full_name = "" if given else full
    for each in functions:
        made.place = place_of(each, made.place)
        made.doubts |= doubts_on(each)
    return made.instance


def _attaching(parameter: Value) -> Value:
    def attach(target: Value) -> Value:
        owners: list[Closure | ClickCommand] = [*modelled(target, Closure), *modelled(target, ClickCommand)]
        for each in owners:
            params = each.attributes.setdefault(_PARAMS if isinstance(each, Closure) else "params", [])
            if isinstance(params, list):
                params.append(parameter)
        return target

    return decorator(attach)
