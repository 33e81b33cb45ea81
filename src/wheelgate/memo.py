"""Computes a fact about an object once, and lets it go when the object goes."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

Owner = TypeVar("Owner")
Fact = TypeVar("Fact")


def once(compute: Callable[[Owner], Fact]) -> Callable[[Owner], Fact]:
    """Like `cached_property`, for a function that lives outside its argument's class."""
    key = f"{compute.__module__}:{compute.__qualname__}"

    @wraps(compute)
    def remembered(owner: Owner) -> Fact:
        known = vars(owner)
        if key not in known:
            known[key] = compute(owner)
        return cast("Fact", known[key])

    return remembered
