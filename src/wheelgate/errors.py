"""Reasons why a check could not be made. Each ends in exit 2, with its message and no traceback."""


class WheelgateError(Exception):
    """The check could not be made. The message names the cause."""


class BadWheelError(WheelgateError):
    """A file is not a wheel that can be read."""


class SourceError(WheelgateError):
    """A wheel could not be found or fetched."""


class PolicyError(WheelgateError):
    """The policy is invalid or ambiguous."""


def cause_of(error: Exception) -> str:
    """One line for the user about any exception that ended a run."""
    if isinstance(error, WheelgateError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "ran out of memory"
    return f"internal error ({type(error).__name__}: {error}); set WHEELGATE_DEBUG=1 for a traceback"
