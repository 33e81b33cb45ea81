"""Finds the list of waivers in a policy's text, and splices items in and out of it."""

import re
from collections.abc import Collection, Sequence

import yaml

from wheelgate.policy.document import compose_yaml
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import as_toml, as_toml_inline, as_yaml, as_yaml_flow

Span = tuple[int, int]

_TOML_HEADER = re.compile(r"^[ \t]*\[\[?(?P<name>[\w.\"' -]+)\]\]?[ \t]*(?:#.*)?$", re.MULTILINE)
_TOML_ARRAY = re.compile(r"^[ \t]*waivers[ \t]*=[ \t]*\[", re.MULTILINE | re.IGNORECASE)
_TOML_ITEM = re.compile(r"""(?:[\s,]|#.*)*+(\{(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^}"'])*+\})""")


def splice_yaml(text: str, add: Sequence[Waiver], drop: Collection[int]) -> str:
    root = compose_yaml(text, "the policy")
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    in_braces = isinstance(root, yaml.MappingNode) and root.flow_style
    flow_items = [as_yaml_flow(waiver) for waiver in add]
    found = [(key, value) for key, value in pairs if key.value.lower() == "waivers"]
    if not found:
        if root and in_braces:
            members = [(key.start_mark.index, value.end_mark.index) for key, value in pairs]
            added = [f'"waivers": [{", ".join(flow_items)}]']
            return _splice_brackets(text, root.start_mark.index + 1, members, added, ())
        margin = " " * root.start_mark.column if root else ""
        return _insert(text, _end_of_document(text), [f"{margin}waivers:", *as_yaml(add, margin + "  ")])
    key, value = found[0]
    start, end = value.start_mark.index, value.end_mark.index
    if isinstance(value, yaml.MappingNode):
        return splice_yaml(_as_list(text, value), add, drop)
    if isinstance(value, yaml.SequenceNode) and value.flow_style and (value.value or in_braces):
        items = [(item.start_mark.index, item.end_mark.index) for item in value.value]
        return _splice_brackets(text, start + 1, items, flow_items, drop)
    if not isinstance(value, yaml.SequenceNode) or not value.value:
        # `waivers:`, `waivers: []` or `waivers: null`.
        text = text[:start].rstrip(" ") + text[end:]
        return _insert(
            text, _end_of_line(text, key.end_mark.index), as_yaml(add, " " * (key.start_mark.column + 2))
        )
    indent = " " * value.start_mark.column
    starts = [
        dash.start()
        for dash in re.compile(rf"^{indent}-\s", re.MULTILINE).finditer(text, start - len(indent), end)
    ]
    blocks = [
        _without_trailing_comments(text, span, len(indent))
        for span in zip(starts, [*starts[1:], end], strict=False)
    ]
    return _splice_blocks(text, blocks, blocks[-1][1] if blocks else end, as_yaml(add, indent), drop)


def _as_list(text: str, waiver: yaml.MappingNode) -> str:
    """One waiver may stand in for a list of them."""
    start, end = waiver.start_mark.index, waiver.end_mark.index
    if waiver.flow_style:
        return f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text[:start] + "- " + re.sub(r"\n(?= +\S)", "\n  ", text[start:end]) + text[end:]


def splice_toml(text: str, add: Sequence[Waiver], drop: Collection[int]) -> str:
    headers = list(_TOML_HEADER.finditer(text))
    ends = [*(header.start() for header in headers[1:]), len(text)]
    tables = [
        (re.sub(r"[\"' ]", "", header["name"]).lower(), (header.start(), end))
        for header, end in zip(headers, ends, strict=False)
    ]
    for name, span in tables:
        if name == "tool.wheelgate" and (array := _TOML_ARRAY.search(text, *span)):
            items, position = [], array.end()
            while item := _TOML_ITEM.match(text, position):
                items.append(item.span(1))
                position = item.end()
            return _splice_brackets(
                text, array.end(), items, [as_toml_inline(waiver) for waiver in add], drop
            )
    ours = [
        (name, _without_trailing_comments(text, span, 0))
        for name, span in tables
        if f"{name}.".startswith("tool.wheelgate.")
    ]
    blocks = [span for name, span in ours if name == "tool.wheelgate.waivers"]
    position = blocks[-1][1] if blocks else ours[-1][1][1] if ours else len(text)
    # Each table takes the blank line above it along when it goes.
    blocks = [(start - text.endswith("\n\n", 0, start), end) for start, end in blocks]
    return _splice_blocks(text, blocks, position, as_toml(add), drop)


def _splice_blocks(
    text: str, blocks: list[Span], position: int, lines: list[str], drop: Collection[int]
) -> str:
    text = _insert(text, position, lines)
    for number, (start, end) in reversed(list(enumerate(blocks))):
        if number in drop:
            text = text[:start] + text[end:].removeprefix("" if text[end - 1] == "\n" else "\n")
    return text


def _splice_brackets(
    text: str, opening: int, items: list[Span], added: list[str], drop: Collection[int]
) -> str:
    """For a list in brackets, where `opening` is just inside the first."""
    position = items[-1][1] if items else opening
    margin = text[text.rfind("\n", 0, items[-1][0]) + 1 : items[-1][0]] if items else "["
    separator = f",\n{margin}" if not margin.strip() else ", "
    if added:
        text = text[:position] + separator.join(["", *added] if items else added) + text[position:]
    for number, (start, end) in reversed(list(enumerate(items))):
        if number in drop:
            text = text[:start] + re.sub(r"\A\s*,\s*", "", text[end:])
    return text


def _without_trailing_comments(text: str, span: Span, indent: int) -> Span:
    """Comments after an item introduce whatever follows, unless they are indented to be part of it."""
    start, end = span
    lines = text[start:end].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1][: indent + 1].lstrip().startswith("#"):
        end -= len(lines.pop())
    return start, end


def _insert(text: str, position: int, lines: list[str]) -> str:
    opening = "\n" if lines and position and text[position - 1] != "\n" else ""
    return text[:position] + opening + "".join(f"{line}\n" for line in lines) + text[position:]


def _end_of_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _end_of_document(text: str) -> int:
    marker = re.search(r"^\.\.\.\s*\Z", text, re.MULTILINE)
    return marker.start() if marker else len(text)
