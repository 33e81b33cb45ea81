"""How a check teaches the evaluator about code outside the wheel, and hears what is done with it."""

from wheelgate.python.evaluator.values import Closure, Link, Native, Term, Value


class Library:
    """This one knows nothing."""

    # Known by name, even when the wheel under test is one of them.
    packages: frozenset[str] = frozenset()
    # Whether an item that a comprehension may filter out counts as present, rather than as unknown.
    counts_filtered_items = False

    # Whether a list or dict holds nothing but what the module is seen to put there, so that a lookup may fail.
    trusts_tables = False
    # Whether `__init__` is run, so that instances have their attributes.
    runs_constructors = False
    # Whether iterating over an enum gives its members' values.
    lists_enums = False
    # Whether a module's list or dict has an unknown item if one of its functions adds to it.
    doubts_registries = False
    # Whether `Page[Item]` keeps its `arguments`, rather than being `Page` itself.
    keeps_type_arguments = False
    # Keyword arguments that count as unknown without being worked out, such as texts for people.
    skipped_keywords: frozenset[str] = frozenset()

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        """Whether a call of one of the wheel's functions is followed. If not, its result is unknown."""
        return True

    def base_of(self, instance: Term) -> Native | None:
        """The part of a new instance that comes from a base class outside the wheel."""
        return None

    def runs_on_import(self, module: str) -> bool:
        """Whether importing one of the wheel's modules runs it for its effects, as it registers things."""
        return False

    def exports(self, module: str, name: str) -> bool:
        """Whether `from module import *` brings the name."""
        return False

    def call(self, term: Term) -> Value:
        """The result of a call. The term itself if there is no telling."""
        return term


class ExactTables(Library):
    """For a module's `__getattr__`, which chooses by looking a name up."""

    trusts_tables = True


class Observer:
    """Hears of what code does to things from outside the wheel."""

    def called(self, term: Term) -> None:
        """Something that cannot be followed is called."""

    def discarded(self, term: Term) -> None:
        """It was called only for its effect."""

    def assigned(self, term: Term) -> None:
        """One of its attributes is set."""

    def stored(self, term: Term, key: Value, value: Value) -> None:
        """One of its items is set."""

    def gave_up(self, what: str) -> None:
        """A part of the code is not followed."""
