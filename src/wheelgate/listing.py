"""What the gate guards in one wheel, as `wheelgate api` lists it."""

from typing import Literal

from msgspec import Struct


class ListedName(Struct, frozen=True, kw_only=True):
    """`why` explains its audience. What is `internal` or `excluded` never blocks."""

    name: str
    kind: str
    audience: Literal["exported", "public", "internal", "excluded"]
    why: str = ""
    signature: str = ""
    deprecated: bool = False
    promised: str | None = None
    deprecated_parameters: tuple[str, ...] = ()


class ApiListing(Struct, frozen=True, kw_only=True):
    """Each list is sorted, and holds no line number, so that two listings can be diffed."""

    name: str
    version: str
    filename: str
    names: list[ListedName]
    commands: list[str]
    routes: list[str]
    entry_points: list[str]
    migration_heads: list[str]
    notes: list[str]
