"""Takes known secrets out of a finished report, whichever rule, build or source quoted them."""

from collections.abc import Callable

import msgspec

from wheelgate.model import Report
from wheelgate.redaction import masker

# The fields that hold free text. Waivers and other jobs match on the others, so those stay as they are.
_TEXTS = frozenset(
    {"message", "details", "effect", "fix", "cause", "why", "text", "notes", "error"}
    | {"source", "baseline_reason", "requirements", "change"}
)


def without_secrets(report: Report) -> Report:
    return msgspec.convert(_masked(msgspec.to_builtins(report), "", masker()), Report)


def _masked(value: object, field: str, mask: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _masked(each, key, mask) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each, field, mask) for each in value]
    return mask(value) if isinstance(value, str) and field in _TEXTS else value
