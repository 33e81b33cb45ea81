"""Reads a date however it is spelled, as long as it can mean only one day."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d{1,2})[-/. ](\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4})")
# A whole part of the version, perhaps with a time: digits inside a commit hash are no date.
_DAY_IN_VERSION = r"(?:^|[.+]d?|dev|post|\d(?:a|b|rc))(20\d{6})\d{0,6}(?![^.+])"
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d")


def parse_moment(text: str) -> datetime:
    """A date alone is its first instant, and the zone is UTC unless given. Raises ValueError with the cause."""
    text = text.strip()
    readings = set()
    for reading in _readings(text):
        with suppress(ValueError):
            readings.add(datetime.fromisoformat(reading))
    words = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[-,./]", " ", text).split())
    for layout in () if readings else _WITH_MONTH_NAME:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, layout))
    if not readings:
        raise ValueError(f"{text!r} is not a date; write it as YYYY-MM-DD")
    if len(readings) > 1:
        options = " or ".join(str(reading.date()) for reading in sorted(readings))
        raise ValueError(f"{text!r} is ambiguous; write {options}")
    moment = readings.pop()
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def day_in_version(version: str) -> datetime | None:
    """The start of the day that a version such as `1.0.dev20250927` spells."""
    if stamp := re.search(_DAY_IN_VERSION, version):
        with suppress(ValueError):
            return datetime.fromisoformat(stamp[1]).replace(tzinfo=UTC)
    return None


def _readings(text: str) -> list[str]:
    if found := _YEAR_FIRST.match(text):
        year, month, day = found.groups()
        return [f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}"]
    if found := _YEAR_LAST.match(text):
        one, other, year = found.groups()
        return [f"{year}-{m:0>2}-{d:0>2}{text[found.end() :]}" for m, d in ((one, other), (other, one))]
    return [text]
