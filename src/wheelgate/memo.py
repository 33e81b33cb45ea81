"""Computes a fact about an object once, and lets it go when the object goes."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar

Owner = TypeVar("Owner")
Key = TypeVar("Key", bound=Hashable)
Fact = TypeVar("Fact")


def once(compute: Callable[[Owner], Fact]) -> Callable[[Owner], Fact]:
    """Like `cached_property`, for a function that lives outside its argument's class."""
    key = f"{compute.__module__}:{compute.__qualname__}"

    @wraps(compute)
    def remembered(owner: Owner) -> Fact:
        known: dict[str, Fact] = owner.__dict__
        if key not in known:
            known[key] = compute(owner)
        return known[key]

    return remembered


def once_each(compute: Callable[[Owner, Key], Fact]) -> Callable[[Owner, Key], Fact]:
    """The same, for each value of a second argument."""
    attribute = f"{compute.__module__}:{compute.__qualname__}"

    @wraps(compute)
    def remembered(owner: Owner, key: Key) -> Fact:
        known: dict[Key, Fact] = vars(owner).setdefault(attribute, {})
        if key not in known:
            known[key] = compute(owner, key)
        return known[key]

    return remembered
