"""A command line as a tree of commands, whichever framework builds it."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

from wheelgate.checks.interfaces.annotations import known
from wheelgate.checks.interfaces.differences import Doubt, Place, Weight, add_doubt
from wheelgate.python.evaluator.values import Native, Term, Value

# The values that a parameter allows. None if that is not known.
Accepted = frozenset[str] | Literal["text", "number", "integer"] | None
# The fewest and the most values that it takes.
Arity = tuple[float, float]

FLAG: Arity = (0, 0)
ONE: Arity = (1, 1)
ANY: Arity = (0, inf)
_TRAITS = ("arity", "is_required", "accepts", "ignores_case")
_TYPES: dict[str, Accepted] = {
    **dict.fromkeys(("str", "STRING", "UNPROCESSED", "Path"), "text"),
    **dict.fromkeys(("float", "FLOAT", "FloatRange"), "number"),
    **dict.fromkeys(("int", "INT", "IntRange"), "integer"),
}


@dataclass(eq=False)
class CommandParameter(Native):
    """An option has `flags`, and an argument has none. None stands for what is not known."""

    name: str
    flags: tuple[str, ...]
    place: Place
    arity: Arity | None = ONE
    is_required: bool | None = False
    accepts: Accepted = "text"
    ignores_case: bool | None = False

    @property
    def title(self) -> str:
        long = [each for each in self.flags if each.startswith("--")]
        return next(iter([*long, *self.flags]), self.name.upper())


@dataclass(eq=False)
class Command:
    """An alias is a second key in `commands`. Doubts are kept apart by what they may hide."""

    place: Place
    parameters: list[CommandParameter] = field(default_factory=list)
    commands: "dict[str, Command]" = field(default_factory=dict)
    # A second spelling of a subcommand's name, which other versions of the framework give it.
    respelled: dict[str, str] = field(default_factory=dict)
    needs_command: bool | None = False
    takes_abbreviations: bool = False
    # How sure it is that an option which it does not know is refused, and not passed on or ignored.
    strictness: Weight = "certain"
    # Whether click rewrites what is typed, here and in the subcommands, before it is held against the choices.
    normalises_words: bool = False
    # The flags that ask for help, which subcommands inherit in click.
    help_flags: tuple[str, ...] | None = None
    parameter_doubts: set[Doubt] = field(default_factory=set)
    command_doubts: set[Doubt] = field(default_factory=set)
    _positions: dict[str, int] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, CommandParameter]:
        return {flag: each for each in self.parameters for flag in each.flags}

    @property
    def arguments(self) -> list[CommandParameter]:
        return [each for each in self.parameters if not each.flags]

    def add(self, parameter: Value) -> None:
        """Branches that we cannot decide may each declare it. What they differ in is then not known."""
        if not isinstance(parameter, CommandParameter):
            add_doubt(self.parameter_doubts, "one of its parameters is made at run time")
            return
        keys = parameter.flags or (parameter.name,)
        position = next(
            (self._positions[key] for key in keys if key in self._positions), len(self.parameters)
        )
        for twin in self.parameters[position : position + 1]:
            differing = {e: None for e in _TRAITS if getattr(twin, e) != getattr(parameter, e)}
            parameter = replace(twin, flags=tuple(dict.fromkeys(twin.flags + parameter.flags)))
            vars(parameter).update(differing)
        self.parameters[position : position + 1] = [parameter]
        self._positions |= dict.fromkeys(keys, position)


def unread_command(place: Place) -> Command:
    doubt = Doubt("it is loaded at run time")
    return Command(place, needs_command=None, parameter_doubts={doubt}, command_doubts={doubt})


def choices_of(values: list[Value]) -> Accepted:
    return frozenset(map(str, found)) if (found := known(values)) else None


def accepted_by(kind: Value) -> Accepted:
    return _TYPES.get(kind.last.name) if isinstance(kind, Term) and not kind.origin else None
