"""Whether a server takes what a client of the other version sends, and replies what that expects."""

from collections.abc import Iterator
from functools import cache

from wheelgate.checks.interfaces.differences import Differences, Problem, Weight
from wheelgate.checks.interfaces.routes.requests import Exchange
from wheelgate.checks.interfaces.routes.shapes import Member, Shape
from wheelgate.plaintext import some_of
from wheelgate.python.evaluator.values import Value, is_certain

OLD_CLIENT = "An old client fails on the new server."
NEW_CLIENT = "A new client fails on an old server."
DROPPED = "The new server drops an old client's value without a word."
_WIDER = {("integer", "number"), ("boolean", "integer"), ("boolean", "number"), ("object", "mapping")}
_SCALARS = ("string", "integer", "number", "boolean")


class Compatibility:
    """Each pair of models is compared once, however many routes use it."""

    def __init__(self, found: Differences) -> None:
        self._is_newly_named, self._is_used_less = cache(found.is_newly_named), cache(found.is_used_less)
        self._requests: dict[tuple[Shape, Shape], list[Problem]] = {}
        self._replies: dict[tuple[Shape, Shape], list[Problem]] = {}

    def problems(self, old: Exchange, new: Exchange) -> Iterator[Problem]:
        yield from self._members(old.parameters, new.parameters, is_text=True, is_seen_raw=new.reads_request)
        if old.body and new.body:
            yield from self._member(old.body, new.body, is_text=False)
        elif new.body and new.body.is_required and not old.parameters.is_partial:
            yield Problem("it now needs a body", OLD_CLIENT, "likely" if old.reads_request else "certain")
        elif old.body and not new.parameters.is_partial and not new.reads_request:
            yield Problem("it no longer takes a body", DROPPED, "likely")
        yield from self._lost(old.reply, new.reply)

    def _members(
        self, old: Shape, new: Shape, *, is_text: bool = False, is_seen_raw: bool = False
    ) -> Iterator[Problem]:
        """What `is_text` comes in the URL or in a header, where every value is a string and none is null."""
        weight: Weight = "likely" if new.is_preprocessed or old.is_partial else "certain"
        now = {name: each for each in new.members for name in each.names}
        kept = {now[each.names[0]] for each in old.members if each.names and each.names[0] in now}
        fresh = [each for each in new.members if each.names and each not in kept]
        for member in (each for each in old.members if each.names):
            if twin := now.get(member.names[0]):
                for each in self._member(member, twin, is_text=is_text):
                    yield (
                        each._replace(weight="likely")
                        if new.is_preprocessed and each.weight == "certain"
                        else each
                    )
                for name in (each for each in member.names if each not in now):
                    text = f"{_title(member)} is no longer read as `{_wire_name(name)}`"
                    yield Problem(text, DROPPED, "likely")
            elif new.forbids_extras and not new.is_partial:
                yield Problem(f"{_title(member)} is gone, and extra fields are forbidden", OLD_CLIENT, weight)
            elif member.is_required is not None and (old.is_partial or not new.is_partial):
                yield from self._ignored(member, new, fresh, is_seen_raw or new.is_preprocessed)
                if member.is_required and not new.is_partial:
                    yield Problem(
                        f"{_title(member)} is gone, and the baseline requires it", NEW_CLIENT, "notice"
                    )
        for member in fresh:
            if member.is_required and not (old.is_partial and not new.is_partial):
                yield Problem(f"{_title(member)} is new and required", OLD_CLIENT, weight)
            if old.forbids_extras and not old.is_partial:
                yield Problem(f"{_title(member)} is new, and the baseline forbids extra fields", NEW_CLIENT)

    def _ignored(self, gone: Member, new: Shape, fresh: list[Member], is_seen_raw: bool) -> Iterator[Problem]:
        """A field that went may have been idle. One that was used, and gave way to its like, was renamed.

        What `is_seen_raw` passes through the wheel's own code, which may still take the old name.
        """
        name, place = _wire_name(gone.names[0]), gone.names[0].rpartition(" ")[0]
        alike = (each for each in fresh if _kinds(each.shape) == _kinds(gone.shape))
        successors = [each for each in alike if each.names[0].rpartition(" ")[0] == place]
        is_missed = successors or not (gone.is_required or new.keeps_extras or new.is_partial)
        # If a successor is required, the request is refused, and that is what is reported.
        if not is_missed or any(each.is_required for each in successors):
            return
        is_named = self._is_newly_named(name)
        if not (is_named and (is_seen_raw or new.keeps_extras)):
            is_doubted = is_named or is_seen_raw or new.keeps_extras or new.is_partial
            is_aliased = any(each.variable == gone.variable for each in successors)
            is_renamed = successors and not is_doubted and (is_aliased or self._is_used_less(gone.variable))
            others = some_of([f"`{_wire_name(each.names[0])}`" for each in successors], 3)
            spelled = "" if name.lower() in gone.title.lower() else f" as `{name}`"
            yield Problem(
                f"{_title(gone)} is no longer read{spelled}",
                DROPPED + (f" The candidate has {others}." if successors else ""),
                "certain" if is_renamed else "likely",
            )

    def _member(self, old: Member, new: Member, *, is_text: bool) -> Iterator[Problem]:
        if new.is_required and old.is_required is False:
            yield Problem(f"{_title(new)} is now required", OLD_CLIENT)
        yield from self._narrowed(_title(new), old.shape, new.shape, is_text)

    def _narrowed(self, title: str, old: Shape, new: Shape, is_text: bool) -> list[Problem]:
        """Each alternative of the old type must fit one of the new."""
        found: list[Problem] = []
        for was in (each for each in old.alternatives if not (is_text and each.kind == "null")):
            fitting = [each for each in new.alternatives if _may_hold(each, was, is_text)]
            if was.kind == "unknown" or any(each.kind in ("unknown", "any") for each in fitting):
                continue
            if not fitting:
                text = (
                    "may no longer be null" if was.kind == "null" else f"went {_shown(old)} → {_shown(new)}"
                )
                found.append(Problem(f"{title} {text}", OLD_CLIENT))
                continue
            if was.values and len(fitting) > 1 and all(each.values for each in fitting):
                fitting = [
                    Shape(was.kind, values=frozenset(v for each in fitting for v in each.values or ()))
                ]
            named = [each for each in fitting if each.name == was.name and each.kind == "object"]
            fewest = min((self._alike(title, was, each, is_text) for each in named or fitting), key=len)
            found += fewest
        return list(dict.fromkeys(found))

    def _alike(self, title: str, old: Shape, new: Shape, is_text: bool) -> list[Problem]:
        if old.kind == new.kind == "object":
            if (old, new) not in self._requests:
                self._requests[old, new] = []  # A model may hold itself.
                self._requests[old, new] = list(dict.fromkeys(self._members(old, new)))
            return self._requests[old, new]
        if new.kind == "object":
            needed = [f"`{each.names[0]}`" for each in new.members if each.is_required]
            return (
                [Problem(f"{title} must now have {some_of(needed)}", OLD_CLIENT, "likely")] if needed else []
            )
        found = [Problem(f"{title} {each}", OLD_CLIENT) for each in _restrictions(old, new)]
        if old.parts and new.parts:
            item = title if title.startswith("each item") else f"each item of {title}"
            found += self._narrowed(item, old.parts[0], new.parts[0], is_text)
        return found

    def _lost(self, old: Shape, new: Shape) -> Iterator[Problem]:
        for was in old.alternatives:
            alike = [each for each in new.alternatives if each.kind == was.kind]
            if alike and was.parts:
                yield from min((list(self._lost(was.parts[0], each.parts[0])) for each in alike), key=len)
            elif alike and was.kind == "object":
                named = [each for each in alike if each.name == was.name]
                yield from min((self._lost_fields(was, each) for each in named or alike), key=len)
            elif old.kind in ("object", "array") and new.kind in (*_SCALARS, "object", "array"):
                yield Problem(f"part of its reply went {_shown(old)} → {_shown(new)}", OLD_CLIENT)

    def _lost_fields(self, old: Shape, new: Shape) -> list[Problem]:
        if (old, new) not in self._replies:
            found = self._replies[old, new] = []
            now = {each.written: each for each in new.members}
            for member in (each for each in old.members if each.written):
                if twin := now.get(member.written):
                    found += [
                        each for each in list(self._lost(member.shape, twin.shape)) if each not in found
                    ]
                elif not new.is_partial:
                    found.append(Problem(f"the reply no longer has {_title(member)}", OLD_CLIENT))
        return self._replies[old, new]


def _title(member: Member) -> str:
    return member.title if member.title.startswith("the ") else f"`{member.title}`"


def _wire_name(name: str) -> str:
    """Without the place that a parameter's name starts with."""
    return name.rpartition(" ")[2]


def _kinds(shape: Shape) -> set[str]:
    return {each.kind for each in shape.alternatives} - {"null"}


def _may_hold(new: Shape, old: Shape, is_text: bool) -> bool:
    if new.kind in (old.kind, "unknown", "any") or (old.kind, new.kind) in (*_WIDER, ("mapping", "object")):
        return True
    # One value in a query string is also a list of one.
    return is_text and old.kind in (*_SCALARS, "any") and new.kind in ("string", "array")


def _restrictions(old: Shape, new: Shape) -> Iterator[str]:
    if new.values is not None and old.values is not None:
        if lost := set(map(str, old.values)) - set(map(str, new.values)):
            yield f"no longer accepts {_listed(lost)}"
    elif new.values is not None and old.kind != "null":
        yield f"now accepts only {_listed(set(map(str, new.values)))}"
    elif new.name and new.kind == "string" and not old.name and old.values is None:
        yield f"went {_shown(old)} → {_shown(new)}"
    for name, limit in new.limits.items():
        if old.values is None and is_certain(limit) and limit is not None and _is_tighter(old, name, limit):
            yield f"now has the limit `{name}={limit!r}`"


def _is_tighter(old: Shape, name: str, limit: Value) -> bool:
    family = next(
        (each for each in (("gt", "ge"), ("lt", "le"), ("pattern", "regex")) if name in each), (name,)
    )
    before = {each: old.limits[each] for each in family if old.limits.get(each) is not None}
    if not before:
        return (name, limit) != ("min_length", 0)
    if not isinstance(limit, int | float):  # There is no telling whether another pattern is narrower.
        return False
    return all(
        isinstance(value, int | float) and _bound(name, limit, old.kind) > _bound(each, value, old.kind)
        for each, value in before.items()
    )


def _bound(name: str, limit: float, kind: str) -> tuple[float, bool]:
    """A tighter bound is a greater one."""
    value, is_strict = limit if name in ("gt", "ge", "min_length") else -limit, name in ("gt", "lt")
    return (value + is_strict, False) if kind == "integer" else (value, is_strict)


def _listed(values: set[str]) -> str:
    return some_of([f"`{each}`" for each in sorted(values)], 10)


def _shown(shape: Shape) -> str:
    return f"`{' | '.join(dict.fromkeys(each.name or each.kind for each in shape.alternatives))}`"
