"""Puts a whole migration into words."""

from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.graph import Node
from wheelgate.checks.database.hazards import Judged
from wheelgate.checks.database.steps import Hazard, Reading
from wheelgate.checks.database.wording import in_words
from wheelgate.plaintext import count
from wheelgate.python.evaluator.values import HOLE

_MAX_SUMMARY = 420


class Description(NamedTuple):
    # Completes a sentence whose subject is the migration.
    summary: str
    # Every step, if the summary left some out.
    in_full: tuple[str, ...] = ()


def describe(node: Node, judged: list[Judged], reversible: bool | None) -> Description:
    ranks: dict[str, int] = {}
    for each in judged:
        words = _phrase(each)
        ranks[words] = min(_rank(each), ranks.get(words, _rank(each)))
    if node.replaces:
        return Description(f"squashes {count(len(node.replaces), 'earlier migration')}", tuple(ranks))
    if not ranks:
        return Description("merges branches" if len(node.parents) > 1 else "changes nothing in the database")
    summary, whole = _shortened(ranks)
    return Description(summary + "; cannot be rolled back" * (reversible is False), whole)


def describe_dangers(hazards: list[Hazard]) -> Description:
    return _shortened({each.words.replace(HOLE, "?"): int(not each.certain) for each in hazards})


def describe_edit(old: Reading, new: Reading) -> Description:
    before, after = _phrases(old), _phrases(new)
    changes = [f"now {words}" for words in after if words not in before]
    changes += [f"no longer {words}" for words in before if words not in after]
    return _shortened(dict.fromkeys(changes, 0))


def _shortened(ranks: dict[str, int]) -> Description:
    """As many phrases as fit, in their own order. Those of the lowest rank are the last to be left out."""
    kept: set[str] = set()
    length = 0
    for words in sorted(ranks, key=ranks.__getitem__):
        length += len(words) + 2
        if kept and length > _MAX_SUMMARY:
            break
        kept.add(words)
    summary = "; ".join(words for words in ranks if words in kept)
    if len(kept) == len(ranks):
        return Description(summary)
    return Description(f"{summary}; and {count(len(ranks) - len(kept), 'more step')}", tuple(ranks))


def _phrase(judged: Judged) -> str:
    step = judged.step
    if judged.on_new_table and isinstance(step, steps.AddIndex | steps.AddUnique):
        step = replace(step, blocks_writes=False)
    return in_words(step)


def _rank(judged: Judged) -> int:
    if isinstance(judged.step, steps.Unread):
        return 0
    if judged.hazards:
        return 1
    return 3 if judged.on_new_table or isinstance(judged.step, steps.Other | steps.DropConstraint) else 2


def _phrases(reading: Reading) -> dict[str, None]:
    """A table's columns are spelled out, with their types, since edits often lie there."""
    found = []
    for step in reading.steps:
        if isinstance(step, steps.CreateTable):
            found += [in_words(replace(step, columns=()))]
            found += [_typed(steps.AddColumn(step.table, column)) for column in step.columns]
        else:
            found.append(_typed(step) if isinstance(step, steps.AddColumn) else in_words(step))
    return dict.fromkeys(found)


def _typed(step: steps.AddColumn) -> str:
    kind = step.column.type.replace(HOLE, "?")
    return f"{in_words(step)} as {kind}" if kind.strip("?") else in_words(step)
