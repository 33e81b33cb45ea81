"""Edits the waivers of a YAML policy with ruamel.yaml.

ruamel.yaml indents a document anew and drops some of its comments, such as those above `---`. So only the
`waivers` entry is taken from its output, and the text around that entry stays as it was.
"""

import io
import re
import textwrap
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.tokens import CommentToken
from yaml import MappingNode, Node, SequenceNode

from wheelgate.policy.document import compose_yaml
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import as_json, as_yaml

_COMMENT = re.compile(r"(?<!\S)#.*\S")
_REMARK = re.compile(r"[ ,]*(#.*)")
_REMARK_ON_KEY = re.compile(r"[^{#\n]*?( +#.*)")


class _TextResolver(VersionedResolver):
    """Keeps scalars as text, so that a fingerprint such as 12345678901234e5 is not rewritten as a number."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        is_text = kind is ScalarNode and value not in ("", "<<")
        return self.DEFAULT_SCALAR_TAG if is_text else super().resolve(kind, value, implicit)


class _Written(NamedTuple):
    """Where a waiver is in the text, up to the end of a comment on its last line."""

    span: range
    # The comments and blank lines above it, and the comment after a waiver in braces.
    heading: str
    remark: str


def edit_yaml(text: str, add: Sequence[Waiver], drop: Collection[int]) -> str:
    """`drop` holds positions among the waivers. Raises ValueError if the library cannot make the edit."""
    root = compose_yaml(text, "the policy")
    first_entry = "".join(f"{line}\n" for line in ["waivers:", *as_yaml(add)])
    if not isinstance(root, MappingNode):
        return text + first_entry
    start, end, value = _waivers_entry(text, root)
    margin = " " * (0 if root.flow_style else root.start_mark.column)
    if start == end:
        return text[:end] + textwrap.indent(first_entry, margin) + text[end:]
    spaced = text.replace("\xa0", " ")
    written = _written_waivers(spaced, value)
    dash = (
        value.start_mark.column - len(margin)
        if isinstance(value, SequenceNode) and not value.flow_style
        else 2
    )
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _TextResolver, True, 10**9
    yaml.indent(sequence=dash + 2, offset=dash)
    try:
        # The entries above are loaded too, since a waiver may use their anchors.
        source = _without_headings(spaced[:end], written)[root.start_mark.index - len(margin) :]
        document = yaml.load(re.sub(f"(?m)^{margin}", "", source))
        added = yaml.load(as_json(add) if root.flow_style else "\n".join(as_yaml(add))) or []
        _replace_waivers(document, written, added, drop, margin)
        yaml.dump(document, output := io.StringIO())
    except YAMLError as error:
        raise ValueError(error) from error
    dumped = output.getvalue()
    new_root = compose_yaml(dumped, "the policy")
    assert isinstance(new_root, MappingNode)
    entry = textwrap.indent(dumped[_waivers_entry(dumped, new_root)[0] :], margin)
    if remark := _REMARK_ON_KEY.match(spaced, start):
        entry = entry.replace("\n", f"{remark[1]}\n", 1)
    # Comments that have no place left go below the entry.
    for comment in _COMMENT.finditer(spaced, start, end):
        if comment[0] not in entry and not any(comment.start() in written[each].span for each in drop):
            entry += f"{margin}{' ' * dash}{comment[0]}\n"
    return text[:start] + entry + text[end:]


def _waivers_entry(text: str, root: MappingNode) -> tuple[int, int, Node | None]:
    """Where the entry starts and ends, or would, and its value. In braces, that is the whole policy."""
    found = [(key, value) for key, value in root.value if key.value.lower() == "waivers"]
    key, value = found[0] if found else (None, None)
    if root.flow_style:
        return root.start_mark.index, text.index("\n", root.end_mark.index) + 1, value
    if key is None or value is None:
        return root.end_mark.index, root.end_mark.index, None
    later = (other.start_mark for other, _ in root.value if other.start_mark.index > key.start_mark.index)
    end = _start_of_heading(text, next(later, root.end_mark).index, value.start_mark.column)
    return key.start_mark.index - key.start_mark.column, end, value


def _written_waivers(text: str, value: Node | None) -> list[_Written]:
    written = []
    for item in value.value if isinstance(value, SequenceNode) else [value]:
        if isinstance(item, MappingNode):
            start, end, indent = item.start_mark.index, item.end_mark.index, item.start_mark.column - 1
            line = text.rfind("\n", 0, start) + 1
            starts_line = item is not value and not text[line:start].strip(" -")
            heading = (
                text[_start_of_heading(text, start, indent + item.flow_style) : line] if starts_line else ""
            )
            remark = _REMARK.match(text, end) if item.flow_style else None
            end = remark.end() if remark else end if item.flow_style else _start_of_heading(text, end, indent)
            written.append(_Written(range(start, end), heading, remark[1] if remark else ""))
    return written


def _start_of_heading(text: str, index: int, indent: int) -> int:
    """Of the comments and blank lines above the line of `index`. Deeper ones belong to what is before."""
    start = text.rfind("\n", 0, index) + 1
    while start:
        previous = text.rfind("\n", 0, start - 1) + 1
        line = text[previous:start]
        if line.strip() and not line[: indent + 1].lstrip().startswith("#"):
            break
        start = previous
    return start


def _without_headings(text: str, written: list[_Written]) -> str:
    """ruamel.yaml would keep a waiver's heading with the waiver before it, and delete it with that."""
    for waiver in reversed(written):
        line = text.rfind("\n", 0, waiver.span.start) + 1
        text = text[: line - len(waiver.heading)] + text[line:]
    return text


def _replace_waivers(
    document: CommentedMap, written: list[_Written], added: list[object], drop: Collection[int], margin: str
) -> None:
    in_braces = document.fa.flow_style()
    key = next((key for key in document if key.lower() == "waivers"), DoubleQuotedScalarString("waivers"))
    loaded = document[key] if isinstance(document.get(key), list) else [document.get(key)]
    waivers = [item for item in loaded if isinstance(item, CommentedMap)]
    listed = document[key] = CommentedSeq()
    heading = ""
    for position, (waiver, place) in enumerate(zip(waivers, written, strict=True)):
        heading += re.sub(f"(?m)^{margin}", "", place.heading)
        if position in drop:
            continue
        listed.append(waiver)
        if not in_braces:
            listed.ca.items[len(listed) - 1] = [
                CommentToken(f" {place.remark}\n", CommentMark(0)) if place.remark else None,
                [CommentToken(heading, CommentMark(0))] if heading else None,
            ]
        waiver.ca.comment, heading = None, ""
    listed.extend(added)
    # With a comment after the key, ruamel.yaml can write invalid YAML. `edit_yaml` puts that comment back.
    document.ca.items.pop(key, None)
