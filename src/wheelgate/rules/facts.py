"""The facts that a check states about a violation. `policy/levels.py` says what each means for its level."""

from typing import Literal

# API is offered on purpose, is merely not private, or is left out of its module's `__all__`.
Audience = Literal["exported", "public", "internal"]

# Hardly anyone is hurt.
MarginalKind = Literal[
    "same-body", "old-call-unused", "base-may-supply", "still-accepted", "optional", "old-floor"
]
# How a requirement came to be unpinned, the gravest first.
PinKind = Literal["lost-cap", "new", "moved-floor"]
Kind = Literal[
    MarginalKind,
    PinKind,
    # Less harm than is usual for the rule.
    "no-tables",
    "rehearsed",
    "same-tables",
    "unlike-fresh",
    "rows-only",
    "side-script",
    "for-developers",
    "late-position",
    "nothing-lost",
    # More harm than is usual for the rule.
    "fails-on-load",
    "still-named",
    "all-data",
    "no-migration",
    "missing-wheel",
    "case-clash",
    "built-in-base",
    # What a version is too small for.
    "backwards",
    "public-break",
    "exported-break",
    "broken-promise",
]
