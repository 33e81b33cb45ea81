"""Compares messages, enums and services by full name, so that moving one to another file is no change."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
    ServiceDescriptorProto,
)
from google.protobuf.message import DecodeError

from wheelgate.checks.interfaces.differences import Differences, Doubt, Problem
from wheelgate.checks.interfaces.protobuf.messages import WIRE, enum_problems, message_problems

Declaration = DescriptorProto | EnumDescriptorProto | ServiceDescriptorProto
_UNIMPLEMENTED = "An old client gets UNIMPLEMENTED from the new server."


class Declarations:
    """What some generated modules declare, given their descriptors by path."""

    def __init__(self, descriptors: dict[str, bytes | None]) -> None:
        self.files: dict[str, FileDescriptorProto] = {}
        self.unread: list[str] = []
        for path, serialized in descriptors.items():
            try:
                self.files[path] = FileDescriptorProto.FromString(serialized or b"\xff")
            except DecodeError:
                self.unread.append(path)

    @cached_property
    def by_name(self) -> dict[str, dict[str, Declaration]]:
        """A wheel may ship the same declaration in several files, one for each version of the runtime."""
        found: dict[str, dict[str, Declaration]] = {}
        for path, file in self.files.items():
            for name, each in _named(file.package, [*file.message_type, *file.enum_type, *file.service]):
                found.setdefault(name, {})[path] = each
        return found

    def find(self, name: str) -> Declaration | None:
        return next(iter(self.by_name.get(name.lstrip("."), {}).values()), None)


def _named(prefix: str, declarations: Iterable[Declaration]) -> Iterator[tuple[str, Declaration]]:
    for each in declarations:
        yield (name := f"{prefix}.{each.name}".lstrip(".")), each
        if isinstance(each, DescriptorProto):
            yield from _named(name, [*each.nested_type, *each.enum_type])


def compare(before: Declarations, after: Declarations, found: Differences) -> None:
    for path in after.unread:
        if path in before.files or path not in before.unread:
            found.unread[f"`{path}`"] = {Doubt(f"no descriptor can be read from `{path}`")}
    for path, file in before.files.items():
        if (twin := after.files.get(path)) and twin.package != file.package:
            text = f"The package of `{twin.name}` went `{file.package}` → `{twin.package}`"
            found.report(
                file.package or file.name, (path, 0), Problem(text, "Every full name in it differs.")
            )
    for name, copies in before.by_name.items():
        twins = after.by_name.get(name, {})
        for path, old in copies.items():
            where = path if path in twins else next(iter(twins), path)
            if isinstance(old, ServiceDescriptorProto) and not twins and path in after.unread:
                found.withhold(name, f"no descriptor can be read from `{path}`")
            elif old != (new := twins.get(where)) or isinstance(old, DescriptorProto):
                for subject, problem in _problems(name, old, new, before, after):
                    found.report(subject, (where, 0), problem)


def _problems(
    name: str, old: Declaration, new: Declaration | None, before: Declarations, after: Declarations
) -> Iterator[tuple[str, Problem]]:
    """A message or an enum that is gone matters only where it is used."""
    if isinstance(old, DescriptorProto) and isinstance(new, DescriptorProto):
        yield from message_problems(name, old, new, before.find, after.find)
    elif isinstance(old, EnumDescriptorProto) and isinstance(new, EnumDescriptorProto):
        yield from enum_problems(name, old, new)
    elif isinstance(old, ServiceDescriptorProto) and not isinstance(new, ServiceDescriptorProto):
        yield name, Problem(f"The service `{name}` is gone", _UNIMPLEMENTED)
    elif isinstance(old, ServiceDescriptorProto) and isinstance(new, ServiceDescriptorProto):
        methods = {each.name: each for each in new.method}
        for method in old.method:
            subject = f"{name}.{method.name}"
            yield from (
                (subject, each) for each in _method_problems(subject, method, methods.get(method.name))
            )


def _method_problems(
    name: str, old: MethodDescriptorProto, new: MethodDescriptorProto | None
) -> Iterator[Problem]:
    if new is None:
        yield Problem(f"The method `{name}` is gone", _UNIMPLEMENTED)
        return
    for what, was, now in (
        ("request", old.input_type, new.input_type),
        ("reply", old.output_type, new.output_type),
    ):
        if was != now:
            hurts = "The two versions understand each other only if both messages have the same fields."
            yield Problem(f"its {what} went `{was.lstrip('.')}` → `{now.lstrip('.')}`", hurts, "likely")
    streams = (
        ("request", old.client_streaming, new.client_streaming),
        ("reply", old.server_streaming, new.server_streaming),
    )
    for what, streamed, is_stream in streams:
        if streamed != is_stream:
            yield Problem(f"its {what} is {'now' if is_stream else 'no longer'} a stream", WIRE)
    if old.options.idempotency_level != new.options.idempotency_level:
        yield Problem("its idempotency level changed", "Clients may retry it, or call it with GET.", "likely")
