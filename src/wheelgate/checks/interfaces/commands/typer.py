"""Typer's applications, whose commands take their parameters from a function's signature."""

from math import inf

from packaging.specifiers import Specifier
from packaging.version import Version

from wheelgate.checks.interfaces.annotations import Declared, bare, generic, parameters_of, values_of
from wheelgate.checks.interfaces.commands.click import Program, apply_settings, split_aliases
from wheelgate.checks.interfaces.commands.click_parameters import accepted, flags_in, ignores_case
from wheelgate.checks.interfaces.commands.tree import (
    FLAG,
    Command,
    CommandParameter,
    accepted_by,
    choices_of,
    unread_command,
)
from wheelgate.checks.interfaces.differences import Doubt, Place, add_doubt
from wheelgate.checks.interfaces.framework import Framework, doubts_on
from wheelgate.checks.interfaces.natives import decorator, modelled, place_of, unwrapped
from wheelgate.memo import once
from wheelgate.python.evaluator.operations import entries_of, truth
from wheelgate.python.evaluator.values import HOLE, UNKNOWN, ClassValue, Closure, Link, Term, Value, is_text
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.requirements import cap_of, needs_of

_KEEPS_CASE = Version("0.27")
_CONTEXTS = ("Context", "CallbackParam")
_SEQUENCES = ("list", "List", "Sequence")


class TyperApp(Program):
    def __init__(self, framework: Framework) -> None:
        super().__init__(framework)
        # Each function or application, with the call that registered it.
        self._functions: list[tuple[Value, Link]] = []
        self._apps: list[tuple[Value, Link]] = []

    def on_init(self, call: Link) -> Value:
        self.attributes |= call.kwargs or {}
        return None

    def on_command(self, call: Link) -> Value:
        def register(function: Value) -> Value:
            self._functions.append((function, call))
            return function

        return decorator(register)

    def on_callback(self, call: Link) -> Value:
        def register(function: Value) -> Value:
            self.attributes |= {**(call.kwargs or {}), "callback": function}
            return function

        return decorator(register)

    def on_add_typer(self, call: Link) -> Value:
        self._apps.append((call.get("typer_instance", 0), call))
        return None

    def command(self, seen: dict[Program, Command]) -> Command:
        """By itself, an application with one command and no callback is that command."""
        if len(self._functions) == 1 and not (self._apps or self.attributes.get("callback") or self.doubts):
            made = self._command_of(*self._functions[0])
            settings = entries_of(self.attributes.get("context_settings"))
            made.normalises_words |= "token_normalize_func" in settings
        else:
            made = self._group({}, {self})
        if self.attributes.get("add_completion") is not False:
            for flag in ("--install-completion", "--show-completion"):
                made.add(CommandParameter(flag, (flag,), self.place, None))
        return made

    def _group(self, overrides: dict[str, Value], above: "set[TyperApp]") -> Command:
        settings = self.attributes | overrides
        callback = settings.get("callback")
        made = self._command_of(callback, Link("", (), settings)) if callback else Command(self.place)
        apply_settings(made, None if callback else settings.get("context_settings"))
        runs_alone = truth(settings.get("invoke_without_command"))
        made.needs_command = None if runs_alone is None else not runs_alone
        made.command_doubts |= self.doubts
        for function, call in self._functions:
            default = function.name.lower().replace("_", "-") if isinstance(function, Closure) else HOLE
            _add(made, call.get("name", 0) or default, self._command_of(function, call))
        for value, call in self._apps:
            self.framework.interpreter.spend(100)
            apps = [each for each in modelled(value, TyperApp) if each not in above]
            child = (
                apps[0]._group(call.kwargs or {}, {*above, self}) if apps else self._command_of(UNKNOWN, call)
            )
            if name := call.get("name") or (apps[0].attributes.get("name") if apps else HOLE):
                _add(made, name, child)
            else:
                made.commands |= child.commands
                made.command_doubts |= child.command_doubts
        if isinstance(kind := settings.get("cls"), ClassValue) and kind.defines("get_command"):
            made.command_doubts.add(Doubt("its class has its own `get_command`"))
            split_aliases(made)
        return made

    def _command_of(self, function: Value, call: Link) -> Command:
        inner = unwrapped(function)
        if not isinstance(function, Closure) or not isinstance(inner, Closure):
            return unread_command(self.place)
        made = Command(place_of(inner, self.place), parameter_doubts=doubts_on(function))
        if "__signature__" in function.attributes or inner.node.args.kwarg:
            made.parameter_doubts.add(Doubt("its signature is made at run time"))
        for each in parameters_of(self.framework.interpreter, inner):
            if generic(each.type)[0] not in _CONTEXTS:
                made.add(_parameter(self.framework, each, made.place))
        apply_settings(made, call.get("context_settings"))
        return made


def _add(group: Command, name: Value, command: Command) -> None:
    if is_text(name):
        group.commands[name] = command
    else:
        add_doubt(group.command_doubts, "it gets commands at run time")


def construct(framework: Framework, term: Term) -> Value:
    call = term.last
    if call.name == "Typer":
        (app := TyperApp(framework)).on_init(call)
        return app
    if call.name == "run":
        (app := TyperApp(framework)).on_init(Link("", (), {"add_completion": False}))
        framework.interpreter.call(app.on_command(Link("")), call.args, {})
        return app.call(call)
    return call.get("", 0) if call.name in ("get_command", "get_group") else term


@once
def _lowers_flags(contents: Contents) -> bool:
    """Whether the wheel is held to a release of typer that made `--dryrun` of `dryRun`."""
    lines = (
        it for name, each in needs_of(contents).items() if name in ("typer", "typer-slim") for it in each
    )
    needs = [each.requirement for each in lines if each.requirement]
    return bool(needs) and all(any(map(_stays_below_case_keeping, each.specifier)) for each in needs)


def _stays_below_case_keeping(specifier: Specifier) -> bool:
    if cap := cap_of(specifier):
        return cap <= (_KEEPS_CASE, False)
    return specifier.operator == "==" and Version(specifier.version) < _KEEPS_CASE


def _parameter(framework: Framework, declared: Declared, place: Place) -> Value:
    interpreter = framework.interpreter
    kind, marker = declared.type, declared.marker("Option", "Argument")
    name, inner = generic(kind)
    if name in ("Optional", "Union"):
        kind = bare(interpreter, next((each for each in inner if each is not None), UNKNOWN), declared.scope)[
            0
        ]
        name, inner = generic(kind)
    if not marker and any(each is UNKNOWN for each in (kind, declared.default, *declared.metadata)):
        return UNKNOWN
    made = CommandParameter(declared.name, (), place, is_required=declared.is_required("Option", "Argument"))
    call = marker or Link("Argument" if made.is_required else "Option")
    is_default = isinstance(declared.default, Term) and declared.default.last is call
    if call.name == "Option":
        given = call.args[1:] if is_default else call.args
        if not all(map(is_text, given)):
            return UNKNOWN
        default = call.get("default", 0) if is_default else declared.default
        is_switch = name == "bool" or (kind is None and isinstance(default, bool))
        word = declared.name.replace("_", "-")
        word = word.lower() if _lowers_flags(framework.contents) else word
        made.flags = flags_in([*map(str, given)] or [f"--{word}/--no-{word}" if is_switch else f"--{word}"])
        made.flags = made.flags or (f"--{word}",)
        made.is_required = False if call.get("prompt") else made.is_required
        made.arity = FLAG if is_switch or call.get("count") else made.arity
    if name in _SEQUENCES:
        kind = bare(interpreter, next(iter(inner), UNKNOWN), declared.scope)[0]
        made.arity = made.arity if made.flags else (1, inf)
    elif name in ("tuple", "Tuple"):
        made.arity = (len(inner), len(inner))
    elif kind is UNKNOWN:
        made.arity = None
    made.ignores_case = ignores_case(call)
    if call.get("click_type"):
        made.accepts, made.ignores_case = accepted(call.get("click_type"))
    elif isinstance(kind, ClassValue):
        made.accepts = choices_of([*(values_of(kind) or ())])
    else:
        made.accepts = choices_of([*generic(kind)[1]]) if generic(kind)[0] == "Literal" else accepted_by(kind)
    made.accepts = None if call.get("parser") else made.accepts
    return made
