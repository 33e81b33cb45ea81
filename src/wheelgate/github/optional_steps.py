"""Steps that the action can do without, and the warnings for those that failed."""

from collections.abc import Iterator
from contextlib import contextmanager

from wheelgate.errors import cause_of
from wheelgate.plaintext import some_of
from wheelgate.redaction import redact


class OptionalSteps:
    def __init__(self) -> None:
        self._steps_by_cause: dict[str, list[str]] = {}

    @contextmanager
    def attempt(self, step: str) -> Iterator[None]:
        """`step` completes "Could not ...". Leaving it undone must never turn a failure into a pass."""
        try:
            yield
        except Exception as error:
            self.add(step, redact(cause_of(error)))

    def add(self, step: str, cause: str) -> None:
        self._steps_by_cause.setdefault(cause, []).append(step)

    def warnings(self) -> list[str]:
        """One for each cause, so that an outage is reported once."""
        return [
            f"Could not {some_of(list(dict.fromkeys(steps)))}: {cause}."
            for cause, steps in self._steps_by_cause.items()
        ]
