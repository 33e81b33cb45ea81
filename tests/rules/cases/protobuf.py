"""Descriptors are written in protobuf's text form. tests/rig/test_buf.py runs the same rows through buf."""

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.text_format import Parse

from tests.rules.table import fires, quiet

RULE = "protobuf-changed"
ERROR = {"rules": {RULE: "error"}}
TODAY = "DESCRIPTOR = _descriptor_pool.Default().AddSerializedFile({!r})\n"
# As protoc wrote it before version 3.11.
EARLY = "DESCRIPTOR = _descriptor.FileDescriptor(name='a.proto', serialized_pb=_b({!r}))\n"


def descriptor(text, package="p", syntax="proto3"):
    return Parse(f"name: 'a.proto' package: '{package}' syntax: '{syntax}' {text}", FileDescriptorProto())


def generated(file, path="pkg/a_pb2.py"):
    return {path: TODAY.format(file.SerializeToString())}


def field(name="a", number=1, kind="int32", label="optional", more=""):
    kind = (
        f"type: TYPE_{kind.upper()}"
        if kind.islower()
        else f"type: TYPE_{'ENUM' if 'E' in kind else 'MESSAGE'} type_name: '.p.{kind}'"
    )
    return f"field {{name: '{name}' number: {number} label: LABEL_{label.upper()} {kind} {more}}}"


def message(*parts, beside="", **keywords):
    return descriptor(
        f"message_type {{name: 'M' {' '.join(parts)}}} message_type {{name: 'N'}} {beside}", **keywords
    )


def enum_text(*values, more=""):
    listed = " ".join(f"value {{name: '{name}' number: {number}}}" for name, number in (("Z", 0), *values))
    return f"enum_type {{name: 'E' {listed} {more}}}"


def enum(*values, more=""):
    return descriptor(enum_text(*values, more=more))


def service(method="Get", request="M", reply="M", more=""):
    declared = f"method {{name: '{method}' input_type: '.p.{request}' output_type: '.p.{reply}' {more}}}"
    return message(beside=f"service {{name: 'S' {declared}}}")


def proto2(*parts):
    return message(*parts, syntax="proto2")


ONE = "reserved_range {start: 1 end: 2}"
ENUM_ONE = "reserved_range {start: 1 end: 1}"


def mapping(value):
    return message(
        field(kind="M.AEntry", label="repeated").replace("TYPE_ENUM", "TYPE_MESSAGE"),
        f"nested_type {{name: 'AEntry' options {{map_entry: true}} {field('key')} {field('value', 2, value)}}}",
    )


# The title, both sides, the subject, its severity if the policy says error, and what it says.
BREAKS = [
    ("renumbered", message(field()), message(field(number=2)), "p.M.a", "error", "number went 1 → 2"),
    ("deleted", message(field()), message(), "p.M.a", "error", "number 1 is not reserved"),
    ("only its number reserved", message(field()), message(ONE), "p.M.a", "warning", "name is not reserved"),
    ("renamed", message(field()), message(field("b")), "p.M.a", "warning", "JSON"),
    (
        "its JSON name",
        message(field()),
        message(field(more="json_name: 'b'")),
        "p.M.a",
        "warning",
        "JSON name",
    ),
    (
        "zigzag",
        message(field(kind="sint64")),
        message(field(kind="uint64")),
        "p.M.a",
        "error",
        "`sint64` → `uint64`",
    ),
    ("widened", message(field()), message(field(kind="int64")), "p.M.a", "warning", "JSON"),
    (
        "text to bytes",
        message(field(kind="string")),
        message(field(kind="bytes")),
        "p.M.a",
        "warning",
        "JSON",
    ),
    (
        "bytes to text",
        message(field(kind="bytes")),
        message(field(kind="string")),
        "p.M.a",
        "error",
        "misread",
    ),
    (
        "another message",
        message(field(kind="M")),
        message(field(kind="N")),
        "p.M.a",
        "warning",
        "`p.M` → `p.N`",
    ),
    ("repeated", message(field()), message(field(label="repeated")), "p.M.a", "error", "single → repeated"),
    (
        "a map's value",
        mapping("string"),
        mapping("double"),
        "p.M.AEntry.value",
        "error",
        "`string` → `double`",
    ),
    (
        "into a oneof",
        message(field()),
        message(field(more="oneof_index: 0"), "oneof_decl {name: 'o'}"),
        "p.M.a",
        "error",
        "none → `o`",
    ),
    ("a new required field", proto2(), proto2(field(label="required")), "p.M.a", "error", "new and required"),
    (
        "a required field gone",
        proto2(field(label="required")),
        proto2(ONE, "reserved_name: 'a'"),
        "p.M.a",
        "error",
        "refuses",
    ),
    (
        "a default",
        proto2(field()),
        proto2(field(more="default_value: '5'")),
        "p.M.a",
        "error",
        "`zero` → `5`",
    ),
    ("a reservation", message(ONE), message(), "p.M", "warning", "no longer reserves 1"),
    ("a package", descriptor(""), descriptor("", "q"), "p", "error", "`p` → `q`"),
    ("an enum's value deleted", enum(("A", 1)), enum(), "p.E.A", "error", "not reserved"),
    ("an enum's value renumbered", enum(("A", 1)), enum(("A", 2)), "p.E.A", "error", "1 → 2"),
    ("an enum's value renamed", enum(("A", 1)), enum(("B", 1)), "p.E.A", "warning", "now `B`"),
    ("another request", service(), service(request="N"), "p.S.Get", "warning", "request went `p.M` → `p.N`"),
    (
        "a stream",
        service(),
        service(more="server_streaming: true"),
        "p.S.Get",
        "error",
        "reply is now a stream",
    ),
    (
        "idempotency",
        service(),
        service(more="options {idempotency_level: IDEMPOTENT}"),
        "p.S.Get",
        "warning",
        "idempotency",
    ),
    ("a method deleted", service(), service("Put"), "p.S.Get", "error", "UNIMPLEMENTED"),
    ("a service deleted", service(), message(), "p.S", "error", "UNIMPLEMENTED"),
]
HARMLESS = [
    ("a field added", message(), message(field())),
    ("deleted and reserved", message(field()), message(ONE, "reserved_name: 'a'")),
    ("unsigned", message(field()), message(field(kind="uint32"))),
    ("its JSON name spelled out", message(field("a_b")), message(field("a_b", more="json_name: 'aB'"))),
    (
        "made optional",
        message(field()),
        message(field(more="oneof_index: 0 proto3_optional: true"), "oneof_decl {name: '_a'}"),
    ),
    (
        "reservations merged",
        message(ONE, "reserved_range {start: 2 end: 3}"),
        message("reserved_range {start: 1 end: 9}"),
    ),
    ("an unused message deleted", message(field()), descriptor("")),
    ("an enum's value added", enum(), enum(("A", 1))),
    ("an enum's value reserved", enum(("A", 1)), enum(more=f"{ENUM_ONE} reserved_name: 'A'")),
    (
        "an enum moved inside",
        message(field(kind="E"), beside=enum_text()),
        message(field(kind="M.E"), enum_text()),
    ),
]

CASES = [
    *(
        fires(
            RULE, title, generated(old), generated(new), subject, severity=severity, says=says, policy=ERROR
        )
        for title, old, new, subject, severity, says in BREAKS
    ),
    *(quiet(RULE, title, generated(old), generated(new)) for title, old, new in HARMLESS),
    fires(
        RULE,
        "from an early protoc",
        {"pkg/a_pb2.py": EARLY.format(message(field()).SerializeToString().decode("latin-1"))},
        generated(message()),
        "p.M.a",
    ),
    fires(RULE, "a service's file deleted", generated(service()), {"pkg/__init__.py": ""}, "p.S"),
    quiet(
        RULE,
        "regenerated",
        {"pkg/a_pb2.py": EARLY.format(service().SerializeToString().decode("latin-1"))},
        generated(service()),
    ),
    quiet(RULE, "moved to another file", generated(service()), generated(service(), "pkg/b_pb2.py")),
    quiet(RULE, "no longer readable", generated(service()), {"pkg/a_pb2.py": "DESCRIPTOR = load()"}),
    quiet(RULE, "a corrupt descriptor", generated(service()), {"pkg/a_pb2.py": TODAY.format(b"\n\xff")}),
]
