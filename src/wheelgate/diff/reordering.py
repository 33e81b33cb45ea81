"""Takes the order of requirements out of a diff of METADATA. Some builds shuffle them every time."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from wheelgate.diff.matching import longest_increasing
from wheelgate.wheel.requirements import Need

_FIELDS = ("requires-dist:", "provides-extra:")


def in_new_order(old: list[str], new: list[str]) -> tuple[list[str], int]:
    """`old` with its requirements sorted as in `new`, and how many of those had only moved."""
    slots, targets = _requirement_indexes(old), _requirement_indexes(new)
    places: dict[int, int] = {}

    def place_by(key: Callable[[str], Hashable]) -> None:
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for target in sorted(set(targets).difference(places.values())):
            free[key(new[target])].append(target)
        for slot in slots:
            if slot not in places and (waiting := free[key(old[slot])]):
                places[slot] = waiting.popleft()

    place_by(str)
    kept = [places[slot] for slot in slots if slot in places]
    moved = len(kept) - len(longest_increasing(kept))
    if not moved:
        return old, 0
    # A requirement that changed goes next to its new form, and a removed one stays after its neighbour.
    place_by(_subject)
    place = -1
    for slot in slots:
        place = places.setdefault(slot, place)
    lines = list(old)
    for slot, source in zip(slots, sorted(slots, key=places.__getitem__), strict=True):
        lines[slot] = old[source]
    return lines, moved


def _requirement_indexes(lines: list[str]) -> list[int]:
    """Only whole fields among the headers: the description may quote some, and a field may run on."""
    end = next((index for index, line in enumerate(lines) if not line.strip("\r\n")), len(lines))
    return [
        index
        for index, line in enumerate(lines[:end])
        if line.lower().startswith(_FIELDS)
        and line.endswith("\n")
        and not (index + 1 < end and lines[index + 1].startswith((" ", "\t")))
    ]


def _subject(line: str) -> Hashable:
    field, _, value = line.partition(":")
    need = Need(value)
    return field.lower(), need.name, need.extras
