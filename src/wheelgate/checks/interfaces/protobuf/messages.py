"""What buf's WIRE and WIRE_JSON categories forbid in messages and enums."""

import re
from collections.abc import Callable, Container, Iterator

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    EnumValueDescriptorProto,
    FieldDescriptorProto,
)

from wheelgate.checks.interfaces.differences import Problem

Find = Callable[[str], object]

WIRE = "The two versions misread or drop what the other sends."
JSON = "The binary form is unchanged, but JSON of the two versions differs."
_UNRESERVED = "A later release may give it another meaning, so reserve it."
# The types that read each other in both forms, and those that do in the binary one.
_JSON_ALIKE = ({"int32", "uint32"}, {"int64", "uint64"}, {"fixed32", "sfixed32"}, {"fixed64", "sfixed64"})
_WIRE_ALIKE = ({"int32", "uint32", "int64", "uint64", "bool"}, {"sint32", "sint64"}, *_JSON_ALIKE)


def message_problems(
    name: str, old: DescriptorProto, new: DescriptorProto, find_old: Find, find_new: Find
) -> Iterator[tuple[str, Problem]]:
    """A field is known by its number. A map's key and value are fields of a message of their own."""
    by_number, by_name = {each.number: each for each in new.field}, {each.name: each for each in new.field}
    reserved = _ranges(new)
    for field in old.field:
        subject, twin, namesake = f"{name}.{field.name}", by_number.get(field.number), by_name.get(field.name)
        if namesake and namesake.number != field.number:
            yield subject, Problem(f"its number went {field.number} → {namesake.number}", WIRE)
        elif twin:
            yield from (
                (subject, each) for each in _field_problems(field, twin, old, new, find_old, find_new)
            )
        elif field.label == field.LABEL_REQUIRED:
            yield subject, Problem("the required field is gone", "The baseline refuses messages without it.")
        elif problem := _unreserved("field", field, reserved, new.reserved_name):
            yield subject, problem
    numbers = {each.number for each in old.field}
    for field in (
        each for each in new.field if each.number not in numbers and each.label == each.LABEL_REQUIRED
    ):
        yield (
            f"{name}.{field.name}",
            Problem("the field is new and required", "The baseline's messages are refused."),
        )
    yield from ((name, each) for each in _reservations(old, new))


def _field_problems(
    old: FieldDescriptorProto,
    new: FieldDescriptorProto,
    old_owner: DescriptorProto,
    new_owner: DescriptorProto,
    find_old: Find,
    find_new: Find,
) -> Iterator[Problem]:
    if old.name != new.name:
        is_reused = any(each.name == new.name for each in old_owner.field)
        text = f"its number {old.number} is now `{new.name}`"
        yield Problem(text, WIRE) if is_reused else Problem(text, JSON, "likely")
    elif _json_name(old) != _json_name(new):
        yield Problem(f"its JSON name went `{_json_name(old)}` → `{_json_name(new)}`", JSON, "likely")
    was, now = find_old(old.type_name), find_new(new.type_name)
    if (labels := (_label(old, was), _label(new, now)))[0] != labels[1]:
        text = f"it went {labels[0]} → {labels[1]}"
        yield Problem(text, JSON, "likely") if {*labels} == {"map", "repeated"} else Problem(text, WIRE)
    if (types := (_type(old), _type(new)))[0] != types[1] and not any(
        {*types} <= each for each in _JSON_ALIKE
    ):
        text = f"its type went `{types[0]}` → `{types[1]}`"
        if types == ("string", "bytes") or any({*types} <= each for each in _WIRE_ALIKE):
            yield Problem(text, JSON, "likely")
        elif not _is_moved_enum(was, now):
            yield Problem(text, WIRE, "likely" if old.type == new.type else "certain")
    if (oneofs := (_oneof(old, old_owner), _oneof(new, new_owner)))[0] != oneofs[1]:
        shown = [f"`{each}`" if each else "none" for each in oneofs]
        hurts = "Fields that were sent together may now clear each other."
        yield Problem(
            f"its oneof went {shown[0]} → {shown[1]}", hurts, "likely" if all(oneofs) else "certain"
        )
    if (defaults := (_default(old, was), _default(new, now)))[0] != defaults[1] and old.type == new.type:
        text = f"its default went `{old.default_value or 'zero'}` → `{new.default_value or 'zero'}`"
        yield Problem(text, "The two versions read different values where it is not set.")


def enum_problems(
    name: str, old: EnumDescriptorProto, new: EnumDescriptorProto
) -> Iterator[tuple[str, Problem]]:
    numbers, reserved = {each.name: each.number for each in new.value}, _ranges(new)
    names = {each.number: each.name for each in reversed(new.value)}
    for value in old.value:
        subject, number = f"{name}.{value.name}", numbers.get(value.name)
        if number is not None:
            if number != value.number:
                yield subject, Problem(f"its number went {value.number} → {number}", WIRE)
        elif value.number in names:
            yield (
                subject,
                Problem(f"its number {value.number} is now `{names[value.number]}`", JSON, "likely"),
            )
        elif problem := _unreserved("value", value, reserved, new.reserved_name):
            yield subject, problem
    yield from ((name, each) for each in _reservations(old, new))


def _unreserved(
    noun: str,
    gone: FieldDescriptorProto | EnumValueDescriptorProto,
    ranges: list[tuple[int, int]],
    names: Container[str],
) -> Problem | None:
    if not _covers(ranges, gone.number, gone.number):
        return Problem(f"the {noun} is gone, and its number {gone.number} is not reserved", _UNRESERVED)
    if gone.name not in names:
        return Problem(f"the {noun} is gone, and its name is not reserved", _UNRESERVED, "likely")
    return None


def _reservations(
    old: DescriptorProto | EnumDescriptorProto, new: DescriptorProto | EnumDescriptorProto
) -> Iterator[Problem]:
    reserved, names = _ranges(new), set(new.reserved_name)
    lost = [f"{a} to {b}" if a < b else str(a) for a, b in _ranges(old) if not _covers(reserved, a, b)]
    for each in [*lost, *(f"`{name}`" for name in old.reserved_name if name not in names)]:
        yield Problem(f"it no longer reserves {each}", "Older releases gave that another meaning.", "likely")


def _ranges(owner: DescriptorProto | EnumDescriptorProto) -> list[tuple[int, int]]:
    """With their last number, which a message's ranges leave out."""
    return sorted(
        (each.start, each.end - isinstance(owner, DescriptorProto)) for each in owner.reserved_range
    )


def _covers(ranges: list[tuple[int, int]], first: int, last: int) -> bool:
    for start, end in ranges:
        first = end + 1 if start <= first <= end else first
    return first > last


def _json_name(field: FieldDescriptorProto) -> str:
    """Some versions of protoc spell out the default."""
    return field.json_name or re.sub(r"_+(.?)", lambda found: found[1].upper(), str(field.name))


def _label(field: FieldDescriptorProto, kind: object) -> str:
    if field.label == field.LABEL_REPEATED:
        return "map" if isinstance(kind, DescriptorProto) and kind.options.map_entry else "repeated"
    return "required" if field.label == field.LABEL_REQUIRED else "single"


def _type(field: FieldDescriptorProto) -> str:
    return str(field.type_name).lstrip(".") or FieldDescriptorProto.Type.Name(field.type)[5:].lower()


def _is_moved_enum(old: object, new: object) -> bool:
    if not (isinstance(old, EnumDescriptorProto) and isinstance(new, EnumDescriptorProto)):
        return False
    was, now = ({(each.name, each.number) for each in side.value} for side in (old, new))
    return old.name == new.name and was <= now


def _oneof(field: FieldDescriptorProto, owner: DescriptorProto) -> str:
    """`optional` in proto3 makes a oneof of its own, which changes nothing that is sent."""
    is_real = field.HasField("oneof_index") and not field.proto3_optional
    return (
        owner.oneof_decl[field.oneof_index].name
        if is_real and 0 <= field.oneof_index < len(owner.oneof_decl)
        else ""
    )


def _default(field: FieldDescriptorProto, kind: object) -> object:
    if isinstance(kind, EnumDescriptorProto):
        values = (each.number for each in kind.value if field.default_value in (each.name, ""))
        return next(values, 0)
    is_text = field.type in (field.TYPE_STRING, field.TYPE_BYTES)
    return field.default_value if is_text or field.default_value not in ("", "0", "false") else 0
