"""Waivers as the text that goes into a policy file."""

import hashlib
import json
import re
from collections.abc import Iterable

import msgspec

from wheelgate.policy.schema import Waiver

_PLAIN = re.compile(r"[A-Za-z_][\w./-]*(?: [\w./,'()-]+)*", re.ASCII)
_YAML_WORDS = frozenset({"null", "true", "false", "yes", "no", "on", "off"})
# Left bare, these would end a line or a fence, or be obeyed by a terminal or the Actions runner.
_UNSAFE = re.compile(r"[\x7f-\x9f`<\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|(?<=##)\[")


def file_name_of(waiver: Waiver) -> str:
    """Named by its content, so that two branches never write different files under one name."""
    words = "-".join(re.findall(r"[a-z0-9]+", f"{waiver.rule} {waiver.subject}".lower()))
    return f"{words[:80]}-{hashlib.sha256(as_file(waiver)).hexdigest()[:8]}.yml"


def as_file(waiver: Waiver) -> bytes:
    return "".join(f"{line}\n" for line in yaml_pairs(waiver)).encode()


def as_yaml(waivers: Iterable[Waiver]) -> list[str]:
    """The items of the `waivers` list."""
    return [
        f"  {'  ' if position else '- '}{pair}"
        for waiver in waivers
        for position, pair in enumerate(yaml_pairs(waiver))
    ]


def yaml_pairs(waiver: Waiver) -> list[str]:
    return [
        f"{key}: {value if _is_plain(key, value) else _quoted(value)}{_prompt(key, value)}"
        for key, value in _fields(waiver)
    ]


def as_json(waivers: Iterable[Waiver]) -> str:
    """The `waivers` list, for a policy that is written in braces."""
    objects = (", ".join(f'"{key}": {_quoted(value)}' for key, value in _fields(each)) for each in waivers)
    return "[" + ", ".join(f"{{{pairs}}}" for pairs in objects) + "]"


def as_toml(waivers: Iterable[Waiver]) -> list[str]:
    return [line for waiver in waivers for line in ("", "[[tool.wheelgate.waivers]]", *toml_pairs(waiver))]


def toml_pairs(waiver: Waiver) -> list[str]:
    return [
        f"{key} = {value if key == 'expires' else _quoted(value)}{_prompt(key, value)}"
        for key, value in _fields(waiver)
    ]


def _prompt(key: str, value: str) -> str:
    return " # Required: why is this safe to ship?" if key == "reason" and not value else ""


def _fields(waiver: Waiver) -> list[tuple[str, str]]:
    fields = msgspec.to_builtins(waiver)
    order = ("rule", "subject", "project", "fingerprint", "reason", "expires")
    return [(key, fields[key]) for key in order if fields[key] is not None]


def _is_plain(key: str, value: str) -> bool:
    # A fingerprint can be all digits, which other readers of the file would take for a number.
    looks_plain = _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS
    return key == "expires" or (key != "fingerprint" and bool(looks_plain))


def _quoted(text: str) -> str:
    """A double-quoted string that YAML and TOML read alike."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
