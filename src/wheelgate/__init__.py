"""A pre-release gate for Python wheels.

The names in `__all__` are the public Python API. Every submodule is internal and may change.
"""

# Not imported from typing: `wheelgate --version` should load next to nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from wheelgate.engine.api import check
    from wheelgate.errors import WheelgateError
    from wheelgate.model import Finding, Report

__version__ = "0.1.0"
__all__ = ["Finding", "Report", "WheelgateError", "__version__", "check"]

_HOMES = {"Finding": "model", "Report": "model", "WheelgateError": "errors", "check": "engine.api"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
