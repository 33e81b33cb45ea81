"""Tells a failure that real data would cause from one that only the rehearsal does."""

import re

from wheelgate.probe.upgrade.rows import GENERATED_TEXT
from wheelgate.probe_results import StepFailure

# The schema allowed duplicates, NULLs and full-length values, so users may have them.
_REFUSED_ROWS = re.compile(
    r"(?:UNIQUE|NOT NULL) constraint failed|Cannot add a|unique (?:index|constraint)|null values|not-null"
    r"|too long|pending trigger|no such (?:column|table)|column .* does not exist"
)
# Any row would raise these.
_FAULTY_CODE = re.compile(
    r"(?:\w+\.)*(?:(?:Name|UnboundLocal|Attribute|Type|Field|Runtime|NotImplemented|ZeroDivision|Programming"
    r"|TransactionManagement)Error|Exception|Undefined(?:Column|Table))\b"
)
# Decoding went well, and gave a value of another shape than the real ones have.
_WRONG_SHAPE = re.compile(
    r"'str' object has no attribute '(?:get|items|keys|values|pop|update|setdefault|append|extend|copy)'"
    r"|'dict' object|string indices|item assignment|unhashable|not iterable|not subscriptable"
)
_NEEDS_POSTGRESQL = re.compile(
    r"OperationalError: (?:near|unrecognized token|no such (?:function|collation))|NotSupportedError|psycopg"
    r"|No support for ALTER|in SQLite"
)
_NEEDS_EXTENSION = re.compile(
    r"(?i)extension (?:\S+ is not available|control file)|permission denied|superuser"
)
_NEEDS_SERVICE = re.compile(
    r"Connect(?:ion)?(?:Refused)?(?:Error|Timeout)|Connection refused|URLError|gaierror"
)


def is_about_none(failure: StepFailure) -> bool:
    """A NULL gives such a failure, but so does a search for generated text that finds nothing."""
    return "NoneType" in failure.cause


def is_the_wheels_fault(failure: StepFailure) -> bool:
    """For a failure that takes generated rows. Text can be decoded in any way, so the others are listed."""
    cause = failure.cause
    is_about_values = GENERATED_TEXT.search(cause) or _WRONG_SHAPE.search(cause)
    return bool(_REFUSED_ROWS.search(cause) or (_FAULTY_CODE.match(cause) and not is_about_values))


def doubt_about_surroundings(failure: StepFailure, *, is_chosen: bool) -> str:
    """`is_chosen` if the policy names the database."""
    if not is_chosen and _NEEDS_POSTGRESQL.search(f"{failure.cause} {failure.text}"):
        return "If it needs PostgreSQL, set `probe.upgrade.database: postgresql`."
    if "psycopg" in failure.cause and _NEEDS_EXTENSION.search(failure.cause):
        return "The server may lack an extension, or its user a right."
    if _NEEDS_SERVICE.search(failure.text):
        return "It may need a service that the rehearsal lacks."
    return ""
