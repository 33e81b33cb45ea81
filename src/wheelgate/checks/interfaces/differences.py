"""What the three comparisons share: breaks of named items, additions, and what could not be told."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from wheelgate.plaintext import some_of
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Import
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.contents import MAX_SOURCE_BYTES, Contents

# The weights in rising order. A `likely` break is never an error.
Weight = Literal["notice", "likely", "certain"]
Place = tuple[str, int]
_WEIGHTS: tuple[Weight, ...] = get_args(Weight)
_DATA = (".txt", ".json", ".toml", ".yml", ".yaml")


class Doubt(NamedTuple):
    """Something that may add parts which we do not see. What is `external` is done by a third party's code."""

    text: str
    is_external: bool = False
    # Tells apart those with one text, so that one more of them is a new doubt.
    instance: str = ""


def add_doubt(doubts: set[Doubt], text: str) -> None:
    doubts.add(Doubt(text, instance=str(len(doubts))))


TOO_LONG = Doubt("the code that builds it is too long to follow")


class Problem(NamedTuple):
    """`key` goes into stored fingerprints, and must never change. `hurts` says whom or what."""

    key: str
    hurts: str = ""
    weight: Weight = "certain"
    # What it has in common with the same problem of other subjects, if that is not the whole text.
    cause: str = ""
    # Set this to reword a message. Without it, the key is shown.
    wording: str = ""

    @property
    def text(self) -> str:
        """A sentence without its full stop."""
        return self.wording or self.key


class InterfaceChanges(NamedTuple):
    violations: tuple[Violation, ...] = ()
    notes: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


class Differences:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._problems: dict[str, dict[Problem, None]] = {}
        self._places: dict[str, Place] = {}
        self._withheld: dict[str, list[str]] = {}
        self.added: list[str] = []
        # What hides parts of the interface, by the item that it hides them in.
        self.unread: dict[str, set[Doubt]] = {}

    def report(self, subject: str, place: Place, problem: Problem) -> None:
        self._problems.setdefault(subject, {})[problem] = None
        self._places.setdefault(subject, place)

    def withhold(self, subject: str, reason: str) -> None:
        self._withheld.setdefault(reason, []).append(subject)

    def is_gone(self, subject: str, name: str, before: set[Doubt], now: set[Doubt]) -> bool:
        """For a part that the candidate is not seen to have. If it may be hidden there, a note says so.

        Code that we could not read in the baseline either did not supply the part then. It can do so now only
        if it newly names the part.
        """
        hiding = now - (before - {TOO_LONG})
        if (
            not hiding
            and (own := {each for each in now if not each.is_external})
            and self.is_newly_named(name)
        ):
            hiding = own
        if hiding:
            self.withhold(subject, min(hiding).text)
        return not hiding

    def is_newly_named(self, name: str) -> bool:
        comparison = self._comparison
        spelled = "[-_]".join(map(re.escape, re.split("[-_]", name.strip("-"))))
        pattern = re.compile(rf"""(?:["'/|\0]-*|^){spelled}(?:["'/|(.:\0]| ?=)""", re.I | re.M)
        touched = [path for path in comparison.arrived if path.endswith((".py", *_DATA))]
        return any(map(pattern.search, comparison.added)) or any(
            _mentions(comparison.new, path, pattern) - _mentions(comparison.old, path, pattern)
            for path in touched
        )

    def is_used_less(self, name: str) -> bool:
        """Whether fewer of the functions in the changed files use a variable or an attribute of that name."""

        def users(contents: Contents) -> int:
            paths = (each for each in self._comparison.touched if each.endswith(".py") and each in contents)
            statements = (it for path in paths for it in index_of(contents).summary(path).all_statements())
            return sum(each.kind == "block" and name in each.uses.names for each in statements)

        return users(self._comparison.new) < users(self._comparison.old)

    def outcome(self) -> InterfaceChanges:
        return InterfaceChanges(tuple(self._violations()), tuple(self._notes()), tuple(self.added))

    def _violations(self) -> Iterator[Violation]:
        """One for each subject. Subjects that break for the same reasons share a cause."""
        causes = {name: frozenset(e.cause or e.text for e in found) for name, found in self._problems.items()}
        shared = Counter(causes.values())
        for subject, found in self._problems.items():
            first, *others = sorted(found, key=lambda each: -_WEIGHTS.index(each.weight))
            path, line = self._places[subject]
            message = f"{first.text}." if f"`{subject}`" in first.text else f"`{subject}`: {first.text}."
            yield Violation(
                subject,
                f"{message} {first.hurts}".rstrip(),
                "; ".join(sorted(each.key for each in found)),
                path or None,
                line or None,
                details=tuple(f"{_capitalised(each.text)}. {each.hurts}".rstrip() for each in others),
                uncertain=first.weight == "likely",
                kind="still-accepted" if first.weight == "notice" else None,
                cause=f"{_capitalised(first.cause or first.text)}." if shared[causes[subject]] > 1 else "",
            )

    def _notes(self) -> Iterator[str]:
        for reason, subjects in self._withheld.items():
            listed = some_of([f"`{each}`" for each in dict.fromkeys(subjects)])
            yield f"Could not tell whether the candidate still has {listed}, because {reason}."
        reasons = {min(doubts).text: item for item, doubts in reversed(self.unread.items()) if doubts}
        if left := [f"{item} ({text})" for text, item in reasons.items() if text not in self._withheld]:
            yield f"Read only in part: {some_of(sorted(left), 3)}."


def _mentions(contents: Contents, path: str, pattern: re.Pattern[str]) -> set[object]:
    """The lines of a data file that name a part, or the strings and definitions of each Python statement."""
    if not path.endswith(".py"):
        is_there = path in contents and contents.size(path) <= MAX_SOURCE_BYTES
        lines = contents.read(path).decode(errors="replace").splitlines() if is_there else ()
        return {line.strip() for line in lines if pattern.search(line)}
    summary = index_of(contents).summary(path)
    defined = (binding.name for binding in summary.bindings if not isinstance(binding, Import))
    named = (name for name in defined if pattern.match(f"{name}\0"))
    return {*named, *(each.uses for each in summary.all_statements() if pattern.search(each.uses.strings))}


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
