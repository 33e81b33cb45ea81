"""Finds a call that one signature accepts and another refuses, or binds differently."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wheelgate.python.summary.signatures import Parameter, Signature, positional_in

# Trying a call costs a step for each parameter. This many steps cover about 500 parameters in full.
_MAX_STEPS = 1_000_000


class TrialCall(NamedTuple):
    positional: int
    keywords: tuple[str, ...]


class Break(NamedTuple):
    """A `call` that worked, its `arguments` as a reader sees them, and what becomes of it now."""

    call: TrialCall
    arguments: str
    outcome: str


class _Fault(NamedTuple):
    """`shown` are the positions that matter to it, and `keyword` the keyword argument."""

    outcome: str
    shown: range = range(0)
    keyword: str | None = None


class _Shape:
    """A signature, indexed for binding."""

    def __init__(self, signature: Signature) -> None:
        self.named = {each.name: each for each in signature if each.kind not in ("*", "**")}
        self.positional = positional_in(signature)
        self.position = {each.name: n for n, each in enumerate(self.positional)}
        self.keywords = {each.name: each for each in signature if each.kind in ("either", "keyword")}
        self.rest = next((each.name for each in signature if each.kind == "*"), None)
        self.options = next((each.name for each in signature if each.kind == "**"), None)
        self.required = [each for each in self.named.values() if not each.optional]

    def fills(self, count: int, name: str) -> bool:
        """Whether `count` positional arguments reach the parameter."""
        return self.position.get(name, count) < count

    def refusal(self, call: TrialCall, familiar: Container[str] = ()) -> _Fault | None:
        count, limit = call.positional, len(self.positional)
        if count > limit and not self.rest:
            takes = f"at most {limit}" if limit else "no"
            outcome = f"fails: it takes {takes} positional argument{'' if limit == 1 else 's'}"
            return _Fault(outcome, range(limit, count))
        for name in call.keywords:
            if name in self.keywords and self.fills(count, name):
                return _Fault(f"fails: `{name}` is given twice", range(self.position[name], count), name)
            if name not in self.keywords and not self.options:
                is_named = name in self.named
                why = f"`{name}` is positional-only" if is_named else f"there is no parameter `{name}`"
                return _Fault(f"fails: {why}", keyword=name)
        given = self.keywords.keys() & call.keywords
        for each in self.required:
            if each.name not in given and not self.fills(count, each.name):
                culprit = next((new for new in (each, *self.required) if new.name not in familiar), each)
                return _Fault(f"fails: `{culprit.name}` is required")
        return None


def refusal(signature: Signature, call: TrialCall, familiar: Container[str]) -> str:
    """Why the call fails, or nothing. A missing argument is put down to a parameter that is not `familiar`."""
    fault = _Shape(signature).refusal(call, familiar)
    return fault.outcome if fault else ""


def breaking_call(olds: Sequence[Signature], news: Sequence[Signature]) -> Break | None:
    """A call that one of `olds` accepts, and that none of `news` takes in the same way.

    Several signatures are the overloads of a function, or its definitions in different branches.
    An argument that is now collected by `*args` or `**kwargs` is taken to be handled as before.
    """
    shapes = [_Shape(each) for each in news]
    for old in (_Shape(each) for each in olds if each not in news):
        size = len(old.named) + sum(len(shape.named) for shape in shapes) + 1
        for call, strict in islice(_trials(old, shapes), max(_MAX_STEPS // size, 10)):
            faults = [new.refusal(call, old.named) or _misbinding(old, new, call, strict) for new in shapes]
            if all(faults) and faults[0] and not old.refusal(call):
                return Break(call, _arguments(old, call, faults[0]), faults[0].outcome)
    return None


def _trials(old: _Shape, news: list[_Shape]) -> Iterator[tuple[TrialCall, bool]]:
    """Enough calls to meet any break, the most telling first. A strict one minds a mere new name too."""

    def call(count: int, *extra: str) -> TrialCall:
        needed = (each.name for each in old.required if not old.fills(count, each.name))
        return TrialCall(count, tuple(dict.fromkeys([*needed, *extra])))

    named = len(old.positional)
    usual = sum(not each.optional for each in old.positional)
    fewest = sum(not each.optional and each.kind == "positional" for each in old.positional)
    most = max(named, *(len(new.positional) for new in news)) + 1 if old.rest else named
    # Arguments that silently change places do the most harm.
    if len(news) == 1 and not news[0].refusal(call(named)):
        yield call(named), False
    yield call(usual), False
    for name in old.keywords:
        yield call(min(usual, old.position.get(name, usual)), name), False
    for count in range(fewest, most + 1):
        yield call(count), False
    if old.options:
        yield call(usual, _unused_name(old, *news)), False
        for name in (
            name for new in news for name in new.keywords if name not in old.keywords and name[0] != "_"
        ):
            yield call(most, name), False
    for name in old.keywords:
        yield call(old.position.get(name, most), name), False
    yield call(named), True


def _unused_name(*shapes: _Shape) -> str:
    name = "other"
    while any(name in shape.named for shape in shapes):
        name += "_"
    return name


def _misbinding(old: _Shape, new: _Shape, call: TrialCall, strict: bool) -> _Fault | None:
    moved = [n for n in range(call.positional) if _lands_elsewhere(old, new, n, strict)]
    if moved:
        first = moved[0]
        target = new.positional[first].name if first < len(new.positional) else f"*{new.rest}"
        return _Fault(f"binds `{_argument(old, first)}` to `{target}`", range(first, moved[-1] + 1))
    for name in call.keywords:
        if name in old.keywords and name in new.named and name not in new.keywords:
            return _Fault(f"binds `{name}` to `**{new.options}`", keyword=name)
    return None


def _lands_elsewhere(old: _Shape, new: _Shape, position: int, strict: bool) -> bool:
    before, after = (side.positional[position : position + 1] for side in (old, new))
    if not before:
        return bool(after)
    if not after:
        return before[0].name in new.named
    was, now = before[0], after[0]
    if was.name == now.name:
        return False
    return was.name in new.named or now.name in old.named or (strict and was.kind == "either")


def _argument(old: _Shape, position: int) -> str:
    extra = position - len(old.positional)
    return old.positional[position].name if extra < 0 else f"{old.rest}[{extra}]"


def _arguments(old: _Shape, call: TrialCall, fault: _Fault) -> str:
    """A short call in full. Of a long one, only the arguments that matter."""
    every = [_argument(old, n) for n in range(call.positional)] + [f"{name}=…" for name in call.keywords]
    if len(every) <= 3:
        return ", ".join(every)
    kept = {*fault.shown[:4]}
    if fault.keyword:
        kept.add(call.positional + call.keywords.index(fault.keyword))
    shown = [each if n in (kept or {0, len(every) - 1}) else "…" for n, each in enumerate(every)]
    return ", ".join(each for n, each in enumerate(shown) if n == 0 or each != shown[n - 1])


def spelled(signature: Signature) -> str:
    """`a, /, b=…, *, c`."""
    parts = []
    previous = Parameter("", "either")
    for each in signature:
        if previous.kind == "positional" and each.kind != "positional":
            parts.append("/")
        if each.kind == "keyword" and previous.kind not in ("keyword", "*"):
            parts.append("*")
        parts.append(each.kind + each.name if "*" in each.kind else each.name + "=…" * each.optional)
        previous = each
    return ", ".join(parts + ["/"] * (previous.kind == "positional"))
