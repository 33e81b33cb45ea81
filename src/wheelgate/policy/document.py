"""Parses a policy file into plain data, with line numbers for error messages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

from wheelgate.decoding import decode
from wheelgate.errors import PolicyError
from wheelgate.plaintext import byte_size

if TYPE_CHECKING:
    import yaml

MAX_POLICY_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20

# tomllib's time and memory grow with the square of a dotted key's parts.
_DEEP_TOML_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}"""
# Strings and comments match too, with an empty group, so that no word inside them does.
_TOML_KEY = r"""([\w-]++)(?=\s*+[=.\]])|[\w-]++|"[^"]*+"|'[^']*+'|#.*"""


@dataclass(frozen=True)
class PolicyTable:
    """Pairs and not a dict, so that a repeated key can be refused. `defaults` come from a YAML `<<`."""

    pairs: list[tuple["PolicyValue", "PolicyValue"]]
    defaults: list["PolicyValue"]


@dataclass(frozen=True)
class PolicyValue:
    """Scalars stay text until the schema says what they are, so `off` and `1.10` survive YAML."""

    data: "str | list[PolicyValue] | PolicyTable | None"
    line: int | None = field(default=None, compare=False)
    is_quoted: bool = field(default=False, compare=False)


def policy_text(content: bytes, name: str) -> str:
    if len(content) > MAX_POLICY_BYTES:
        raise PolicyError(f"{name} is larger than the limit of {byte_size(MAX_POLICY_BYTES)} for a policy")
    try:
        return decode(content, "strict")
    except UnicodeDecodeError as error:
        raise PolicyError(f"{name} is not text; save it as UTF-8") from error


def compose_yaml(text: str, name: str) -> "yaml.Node | None":
    import yaml

    # Text copied from a web page has no-break spaces, which YAML would take for part of a key or value.
    spaced = text.replace("\xa0", " ")
    nodes = count(1)

    class Loader(yaml.SafeLoader):
        def compose_node(self, parent: Any, index: Any) -> Any:
            if next(nodes) > MAX_VALUES:
                raise PolicyError(f"{name} holds more than the limit of {MAX_VALUES:,} values")
            return super().compose_node(parent, index)

    try:
        documents = [node for node in yaml.compose_all(spaced, Loader) if node.value != ""]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f"{name}, line {mark.line + 1}" if mark else name
        raise PolicyError(f"{where}: not valid YAML: {error.problem}{_hint(text, mark)}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise PolicyError(f"{name}, line {line}: not valid YAML: {error.reason}") from error
    except RecursionError as error:
        raise _too_deep(name) from error
    if len(documents) > 1:
        line = documents[1].start_mark.line + 1
        raise PolicyError(
            f"{name}, line {line}: a second YAML document; a policy is one, so remove the `---`"
        )
    return documents[0] if documents else None


def _hint(text: str, mark: "yaml.Mark | None") -> str:
    line = "".join(text.splitlines()[mark.line : mark.line + 1]) if mark else ""
    if line.startswith("```"):
        return "; remove the Markdown fence"
    if "\t" in line:
        return "; YAML takes spaces, not tabs"
    return "; put a glob that starts with * in quotes" if " *" in line or "[*" in line else ""


def read_yaml(text: str, name: str) -> PolicyValue:
    root = compose_yaml(text, name)
    remaining = MAX_VALUES

    def convert(node: "yaml.Node", depth: int) -> PolicyValue:
        nonlocal remaining
        remaining -= 1
        line = node.start_mark.line + 1
        if remaining < 0:
            raise PolicyError(f"{name}: its aliases expand past the limit of {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise _too_deep(f"{name}, line {line}:")
        if isinstance(node.value, str):
            is_quoted = bool(getattr(node, "style", None))
            return PolicyValue(None if node.tag.endswith(":null") else node.value, line, is_quoted)
        if node.id == "sequence":  # type: ignore[attr-defined]
            return PolicyValue([convert(item, depth + 1) for item in node.value], line)
        table = PolicyTable([], [])
        for key, item in node.value:
            value = convert(item, depth + 1)
            if key.tag.endswith(":merge"):
                table.defaults.extend(value.data if isinstance(value.data, list) else [value])
            else:
                table.pairs.append((convert(key, depth + 1), value))
        return PolicyValue(table, line)

    return convert(root, 0) if root else PolicyValue(None)


def read_toml(text: str, name: str) -> PolicyValue | None:
    """`[tool.wheelgate]`, or None if there is no such table."""
    import tomllib

    if re.search(_DEEP_TOML_KEY, text):
        raise _too_deep(name)
    try:
        # Without a final line break, an error on the last line comes with no line number.
        tools = tomllib.loads(text + "\n").get("tool")
        tables = (
            [tools[key] for key in tools if key.lower() == "wheelgate"] if isinstance(tools, dict) else []
        )
        if len(tables) > 1:
            raise PolicyError(f"{name} has [tool.wheelgate] twice, in different letter case")
        return _from_toml(tables[0], _keys_in(text)) if tables else None
    except tomllib.TOMLDecodeError as error:
        raise PolicyError(f"{name}: not valid TOML: {error}") from error
    except RecursionError as error:
        raise _too_deep(name) from error


def _keys_in(text: str) -> Iterator[tuple[str, int]]:
    """Each word that looks like a key, from [tool.wheelgate] on, with its line. tomllib keeps no lines."""
    is_ours, previous = False, ""
    for number, line in enumerate(text.split("\n"), 1):
        for key in filter(None, re.findall(_TOML_KEY, line)):
            if is_ours:
                yield key, number
            is_ours |= (previous, key.lower()) == ("tool", "wheelgate")
            previous = key


def _from_toml(data: object, keys: Iterator[tuple[str, int]], line: int | None = None) -> PolicyValue:
    """tomllib keeps the file's order, unless a table is resumed. Keys from there on get no line."""
    if isinstance(data, list):
        return PolicyValue([_from_toml(item, keys, line) for item in data], line)
    if not isinstance(data, dict):
        return PolicyValue(str(data), line, isinstance(data, str))
    pairs = []
    for key, item in data.items():
        found = next((number for word, number in keys if word == key), None)
        pairs.append((PolicyValue(key, found), _from_toml(item, keys, found)))
    return PolicyValue(PolicyTable(pairs, []), pairs[0][0].line if pairs else line)


def _too_deep(place: str) -> PolicyError:
    return PolicyError(f"{place} nests deeper than the limit of {MAX_DEPTH} levels")
