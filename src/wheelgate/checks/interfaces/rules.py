"""Rules for an application's commands, routes and protobuf messages."""

from collections.abc import Iterator

from wheelgate.checks.interfaces.differences import Differences, InterfaceChanges
from wheelgate.checks.interfaces.sources import COMMANDS, ROUTES, Markers, uses_framework
from wheelgate.memo import once
from wheelgate.model import ReleaseNote
from wheelgate.python.index.index import index_of
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, Violation, note, release_note, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import ENTRY_POINTS, SCRIPTS, entry_points_of


@rule(
    "command-changed",
    "warning",
    subject="command line",
    effect="Scripts and habits that use it fail with a usage error.",
    fix="Keep the old form for a while, as a hidden alias or an option that only warns.",
)
def command_changed(comparison: Comparison) -> Iterator[Violation]:
    """A command line that worked is now refused.

    A command, an alias, an option or a choice is gone; an option is newly required, or takes other values;
    or the arguments changed. Commands built with click, typer or argparse are followed from the wheel's
    scripts. What cannot be read is named in a note, and is not called gone. See [interfaces](interfaces.md).
    """
    return _reported(comparison, _commands(comparison))


@rule(
    "route-changed",
    "warning",
    subject="method and path",
    effect="Clients and servers of the two versions no longer work together.",
    fix="Keep serving the old form until its clients are gone, or raise the version of the API.",
)
def route_changed(comparison: Comparison) -> Iterator[Violation]:
    """A request that worked is now refused or misread, or its reply lost a field.

    A method and path of a FastAPI, Starlette or Flask application is gone or shadowed. For FastAPI also: a
    parameter or a field of the body is newly required, narrowed, retyped or no longer read; a field of the
    reply is gone; or there is a new field that the baseline's model forbids. A required field that is gone is
    a notice, since only a new client on an old server misses it. See [interfaces](interfaces.md).
    """
    return _reported(comparison, _routes(comparison))


@rule(
    "protobuf-changed",
    "warning",
    subject="full name",
    effect="Processes of the two versions no longer understand each other, or their stored messages.",
    fix="Keep the old numbers, names and types, and put the new form beside them.",
)
def protobuf_changed(comparison: Comparison) -> Iterator[Violation]:
    """The old and new messages or services no longer understand each other.

    The descriptors in `_pb2.py` files are compared by buf's WIRE and WIRE_JSON categories, and no service
    or method may go. A change that leaves the binary form readable is never an error. See
    [interfaces](interfaces.md).
    """
    return _reported(comparison, _protobuf(comparison))


@note
def _unread_parts(comparison: Comparison) -> Iterator[Note]:
    return (Note(text) for found in _consulted(comparison) for text in found.notes)


@release_note
def _additions(comparison: Comparison) -> Iterator[ReleaseNote]:
    for area, reader in (("Commands", _commands), ("Routes", _routes)):
        found = reader(comparison)
        yield from (ReleaseNote(section="added", area=area, text=text) for text in found.added)


def _reported(comparison: Comparison, found: InterfaceChanges) -> Iterator[Violation]:
    _consulted(comparison).append(found)
    return iter(found.violations)


@once
def _consulted(_: Comparison) -> list[InterfaceChanges]:
    """A rule that is off has no notes."""
    return []


def _may_differ(comparison: Comparison, markers: Markers) -> bool:
    """Only the baseline can have something to lose."""
    old = comparison.old
    is_touched = any(e.endswith(".py") or e.startswith((ENTRY_POINTS, SCRIPTS)) for e in comparison.touched)
    paths = (path for path in old.paths if path.endswith(".py") or path.startswith(SCRIPTS))
    return is_touched and any(uses_framework(index_of(old).summary(path), markers) for path in paths)


@once
def _commands(comparison: Comparison) -> InterfaceChanges:
    found = Differences(comparison)
    has_scripts = any(each.is_script for each in entry_points_of(comparison.old))
    if has_scripts and _may_differ(comparison, COMMANDS):
        from wheelgate.checks.interfaces.commands.comparison import compare

        compare(comparison, found)
    return found.outcome()


@once
def _routes(comparison: Comparison) -> InterfaceChanges:
    found = Differences(comparison)
    if _may_differ(comparison, ROUTES):
        from wheelgate.checks.interfaces.routes.comparison import compare

        compare(comparison, found)
    return found.outcome()


def _protobuf(comparison: Comparison) -> InterfaceChanges:
    found = Differences(comparison)
    sides = comparison.old, comparison.new
    touched = [path for path in comparison.touched if path.endswith("_pb2.py")]
    was = _descriptors(comparison.old, touched)
    if not was.items() <= _descriptors(comparison.new, touched if was else []).items():
        from wheelgate.checks.interfaces.protobuf.comparison import Declarations, compare

        before, after = (Declarations(_descriptors(side, side.python_paths)) for side in sides)
        compare(before, after, found)
    return found.outcome()


def _descriptors(contents: Contents, paths: list[str]) -> dict[str, bytes | None]:
    from wheelgate.checks.interfaces.protobuf.descriptors import serialized_descriptor

    own = [e for e in paths if e.endswith("_pb2.py") and e in contents and not is_auxiliary_file(contents, e)]
    return {path: contents.fact(path, serialized_descriptor) for path in own}
