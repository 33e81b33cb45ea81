"""Tells a failure that real data would cause from one that only the rehearsal does."""

import re
from collections.abc import Callable

from wheelgate.checks.database import steps
from wheelgate.checks.database.pending import migration_changes
from wheelgate.probe.upgrade.rows import GENERATED_TEXT, Edge
from wheelgate.probe_results import StepFailure
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import UpgradeSettings

# The schema allowed duplicates, NULLs and full-length values, so users may have them.
_EDGES: dict[Edge, re.Pattern[str]] = {
    "duplicate": re.compile(r"UNIQUE constraint failed|unique (?:index|constraint)"),
    "null": re.compile(r"NoneType|NOT NULL constraint failed|null values|not-null|(?i:check constraint)"),
}
_REFUSED = re.compile(
    r"(?:UNIQUE|NOT NULL) constraint|unique (?:index|constraint)|null values|not-null|too long"
)
# Any row would raise these.
_FAULTY_CODE = re.compile(
    r"^(?:\w+\.)*(?:(?:Name|UnboundLocal|Attribute|Field|Import|ModuleNotFound|ZeroDivision|Programming)Error"
    r"|Undefined(?:Column|Table))\b|unexpected keyword"
    r"|Cannot add a|pending trigger|no such (?:column|table)"
)
# Decoding gave a value of another shape than the real ones have, or a search found nothing.
_WRONG_SHAPE = re.compile(
    r"'str' object has no attribute '(?:get|items|keys|values|pop|update|setdefault|append|extend|copy)'"
    r"|'(?:dict|list|NoneType)' object"
)
_NEEDS_POSTGRESQL = re.compile(
    r"OperationalError: (?:near|unrecognized token|no such (?:function|collation|table: (?:pg_|inf)))"
    r"|NotSupportedError|psycopg|No support for ALTER|in SQLite"
)
_NEEDS_OTHER_SERVER = re.compile(
    r"(?i)extension (?:\S+ is not available|control file)|permission denied|superuser|role \""
)
_NEEDS_SERVICE = re.compile(
    r"Connect(?:ion)?(?:Refused)?(?:Error|Timeout)|Connection refused|URLError|gaierror"
)


class Blame:
    def __init__(self, comparison: Comparison, settings: UpgradeSettings) -> None:
        changes = migration_changes(comparison)
        self._added = changes.added if changes else []
        self._is_database_chosen = settings.database is not None

    def is_certain(self, failure: StepFailure, without: Callable[[Edge], StepFailure | None]) -> bool:
        """For a failure that takes generated rows. `without` plays again without one kind of row.

        Text can be decoded in any way, so what is certain is listed, and the rest is in doubt.
        """
        cause = failure.cause
        if _REFUSED.search(cause) and not self._may_compute(cause):
            return True
        if edge := next((edge for edge, pattern in _EDGES.items() if pattern.search(cause)), None):
            other = without(edge)
            return not other or other.migration != failure.migration
        is_about_values = GENERATED_TEXT.search(cause) or _WRONG_SHAPE.search(cause)
        is_faulty = _FAULTY_CODE.search(cause) or re.search(r"doesn't have a '\w+' model", failure.text)
        return bool(is_faulty) and not is_about_values

    def _may_compute(self, cause: str) -> bool:
        """Whether a new migration may have worked the refused value out from generated text."""
        for step in (each.step for added in self._added for each in added.judged):
            match step:
                case steps.Unread() | steps.AlterColumn(is_converted=True):
                    return True
                case steps.ChangeRows(verb="inserts" | "rewrites", is_constant=False, columns=columns):
                    # PostgreSQL does not say which column is too short.
                    if not columns or "too long" in cause or any(each in cause for each in columns):
                        return True
        return not all(each.reading.is_exhaustive for each in self._added)

    def doubt_about_surroundings(self, failure: StepFailure) -> str:
        if not self._is_database_chosen and _NEEDS_POSTGRESQL.search(f"{failure.cause} {failure.text}"):
            return "It may need PostgreSQL. Name the database that users run in `probe.upgrade.database`."
        if "psycopg" in failure.cause and _NEEDS_OTHER_SERVER.search(failure.cause):
            return "The server may be at fault: its extensions, its roles or its user's rights."
        return (
            "It may need a service that the rehearsal lacks." if _NEEDS_SERVICE.search(failure.text) else ""
        )
