"""What click makes of the arguments of `option` and `argument`."""

from math import inf

from wheelgate.checks.interfaces.commands.tree import (
    FLAG,
    ONE,
    Accepted,
    CommandParameter,
    accepted_by,
    choices_of,
)
from wheelgate.checks.interfaces.differences import Place
from wheelgate.python.evaluator.operations import truth
from wheelgate.python.evaluator.values import (
    UNKNOWN,
    ClassValue,
    Link,
    Term,
    Value,
    is_text,
    items_of,
)

_PARSING = ("__init__", "add_to_parser", "handle_parse_result", "process_value", "consume_value")


def flags_in(declarations: list[str]) -> tuple[str, ...]:
    halves = (
        each.split(";" if each.startswith("/") else "/", 1)
        for each in declarations
        if not each.isidentifier()
    )
    return tuple(half.strip() for pair in halves for half in pair if half.strip())


def parameter_of(call: Link, place: Place, *, is_option: bool) -> Value:
    declarations = [each for each in call.args if is_text(each)]
    if not declarations or len(declarations) < len(call.args):
        return UNKNOWN
    made = CommandParameter(declarations[0], flags_in(declarations) if is_option else (), place)
    made.accepts, made.ignores_case = accepted(call.get("type"), call.get("default"))
    has_default, required = call.get("default") is not None, truth(call.get("required"))
    count = call.get("nargs", None, len(kinds) if isinstance(kinds := call.get("type"), tuple) else 1)
    made.arity = None if not isinstance(count, int) else (1, inf) if count < 0 else (count, count)
    if is_option:
        made.is_required = False if has_default or call.get("prompt") else required
        is_flag = truth(call.get("is_flag", None, call.get("flag_value") is not None)) or truth(
            call.get("count")
        )
        if is_flag or any("/" in each[1:] for each in declarations):
            made.arity = FLAG
        elif call.get("flag_value") is not None or call.get("prompt_required") is False:
            made.arity = (0, 1)
        elif truth(call.get("is_flag")) is None:
            made.arity = None
    else:
        made.is_required = not has_default and count != -1 if call.get("required") is None else required
    # A class of the wheel's or unknown keywords may change all but its name.
    kind = call.get("cls")
    is_plain = kind is None or (isinstance(kind, ClassValue) and not any(map(kind.defines, _PARSING)))
    if not is_plain or call.has_unknown_keywords:
        made.arity = made.arity if made.arity != ONE else None
        made.is_required = made.accepts = None
    return made


def accepted(kind: Value, default: Value = None) -> tuple[Accepted, bool | None]:
    """What a parameter's type allows, and whether it ignores case."""
    if kind is None:
        is_text_default = default is None or isinstance(default, str)
        return "text" if is_text_default else "integer" if type(default) is int else None, False
    if isinstance(kind, Term) and kind.last.name == "Choice" and not kind.origin:
        choices = kind.last.get("choices", 0)
        values = list(choices.members or ()) if isinstance(choices, ClassValue) else items_of(choices)
        return choices_of([*values]), ignores_case(kind.last, 1)
    return accepted_by(kind), False


def ignores_case(call: Link, position: int | None = None) -> bool | None:
    is_sensitive = truth(call.get("case_sensitive", position, UNKNOWN if call.has_unknown_keywords else True))
    return None if is_sensitive is None else not is_sensitive
