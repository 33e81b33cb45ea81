"""Whether a call, as some code spells it, stops working when the callee changes."""

from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.python.calls.binding import TrialCall, refusal
from wheelgate.python.calls.constructors import constructor_of, record_style
from wheelgate.python.calls.decorators import adapts, is_adapter, is_property_maker
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.signatures import Decorator, Header, Signature, opaque


class WrittenCall(NamedTuple):
    """It `is_spread` if `*` or `**` may add arguments, and `is_bound` if Python passes the instance."""

    arguments: TrialCall
    is_spread: bool = False
    is_bound: bool = False


class Callee(NamedTuple):
    """Each of its `signatures` has the parameters that the call must fill."""

    function: Definition
    signatures: list[Signature]
    decorators: tuple[Decorator, ...]
    # Why the signatures may not be the last word, as a sentence.
    doubt: str


def callee_of(index: Index, target: Definition, call: WrittenCall) -> Callee | None:
    """For a function or a class. None if its parameters cannot be told, or nothing enforces them."""
    function = constructor_of(index, target) if target.as_class else target
    style = record_style(index, target) if function and function.generated else None
    # A subclass of a model or a struct has fields of its own.
    if function is None or style == "dict" or (style and call.is_bound):
        return None
    headers = function.functions
    decorators = tuple(each for header in headers for each in header.decorators)
    has_other_values = not function.generated and len(headers) < len(function.bindings)
    if has_other_values or any(is_property_maker(each.name) for each in decorators):
        return None
    if target.as_class and index.files.setters(last_part(target.name), "__init__"):
        return None
    is_bound = bool(target.as_class) or (call.is_bound and not function.name.endswith(".__new__"))
    headers = [each for each in headers if not each.has("overload")] or headers
    doubt = "A validator may supply the field." if style == "pydantic" else ""
    if any(each.last == "singledispatch" for each in decorators):
        doubt = "A function that is registered with it may take the call."
    if function.path.endswith(".pyi") or function.bindings[-1].condition.placement == "checker":
        doubt = "That signature is the one for type checkers."
    decorators += () if function.generated else target.class_decorators
    decorators += (Decorator(target.metaclass),) if target.metaclass and not style else ()
    return Callee(function, [_to_fill(each, call, is_bound) for each in headers], decorators, doubt)


def new_refusal(old: Callee, new: Callee, call: WrittenCall) -> tuple[str, str]:
    """Why `new` refuses a call that `old` takes, and any doubt of that. Both are empty if it does not."""
    familiar = {each.name for signature in old.signatures for each in signature}
    before, after = (
        [refusal(each, call.arguments, familiar) for each in side.signatures] for side in (old, new)
    )
    arrived = [each for each in new.decorators if each not in old.decorators]
    if all(before) or not all(after) or any(adapts(each, {*call.arguments.keywords}) for each in arrived):
        return "", ""
    # One that was there before is taken to pass on what it is given, but it may add to that.
    may_add = after[0].endswith("is required")
    suspects = (each for each in new.decorators if may_add or each in arrived or is_adapter(each.last))
    wrappers = opaque(tuple(suspects)) - {"ABCMeta"}
    return after[0], f"`{min(wrappers)}` wraps it, and may make up for that." if wrappers else new.doubt


def _to_fill(header: Header, call: WrittenCall, is_bound: bool) -> Signature:
    signature = header.signature
    has_receiver = header.has("classmethod") or (is_bound and not header.has("staticmethod"))
    if has_receiver and signature and signature[0].kind != "*":
        signature = signature[1:]
    return tuple(replace(each, optional=True) for each in signature) if call.is_spread else signature
