"""Edits the waivers of a TOML policy with tomlkit."""

import re
from collections.abc import Collection, Sequence

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AbstractTable, AoT, Array, InlineTable, Item, Key, Table, Trivia, Whitespace

from wheelgate.policy.document import read_toml
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import as_toml, toml_pairs

Entry = tuple[Container, Key, Item]
# Marks where a table was, so that the blank line above it goes too. TOML cannot hold this character.
_GONE = "\0"


def edit_toml(text: str, add: Sequence[Waiver], drop: Collection[int]) -> str:
    """`drop` holds positions among the waivers. Raises ValueError if the library cannot make the edit."""
    try:
        document = tomlkit.parse(text)
        ours = _entries(document, "tool", "wheelgate")
        lists = _entries(document, "tool", "wheelgate", "waivers")
        if lists and isinstance(lists[0][2], Array | InlineTable):
            _edit_array(lists[0], add, drop)
        elif lists:
            _edit_tables(lists, add, drop)
        elif ours and isinstance(inline := ours[-1][2], InlineTable):
            inline["waivers"] = [_inline_table(waiver) for waiver in add]
        elif ours and isinstance(table := ours[-1][2], Table) and not ours[-1][1].is_dotted():
            comments = _take_trailing_comments(table)
            table.value.body.extend([(tomlkit.key("waivers"), _tables(add)), (None, comments)])
        else:
            return text + "".join(f"{line}\n" for line in as_toml(add))
        edited = re.sub(rf"(?m)(?:^\n)?{_GONE}", "", document.as_string())
    except TOMLKitError as error:
        raise ValueError(error) from error
    # Where the last waiver was the whole policy, an empty policy takes its place.
    return edited if read_toml(edited, "the policy") else edited + "\n[tool.wheelgate]\n"


def _entries(container: Container, name: str, *rest: str) -> list[Entry]:
    """Each place that defines a dotted key. Indexing gives a merged copy of a table that is written in parts."""
    found = [(container, key, item) for key, item in container.body if key and key.key.lower() == name]
    if not rest:
        return found
    tables = [item for _, _, item in found if isinstance(item, AbstractTable)]
    return [entry for table in tables for entry in _entries(table.value, *rest)]


def _edit_array(entry: Entry, add: Sequence[Waiver], drop: Collection[int]) -> None:
    """For `waivers = [{…}]`, and for `waivers = {…}`, where one waiver stands for the list."""
    container, key, array = entry
    if not isinstance(array, Array):
        array = container[key] = tomlkit.array(f"[{array.as_string()}]")
    array.extend(map(_inline_table, add))
    for position in sorted(drop, reverse=True):
        del array[position]


def _edit_tables(entries: list[Entry], add: Sequence[Waiver], drop: Collection[int]) -> None:
    """For `[[tool.wheelgate.waivers]]`, which other tables may interrupt."""
    position = 0
    for container, key, item in entries:
        pieces: list[tuple[Key | None, Item]] = []
        for table in item.body if isinstance(item, AoT) else [item]:
            if not isinstance(table, Table):
                raise ValueError("the waivers are neither tables nor an array")
            comments = _take_trailing_comments(table)
            pieces.append((None, Whitespace(_GONE)) if position in drop else (key, AoT([table], parsed=True)))
            pieces.append((None, comments))
            position += 1
        if add and item is entries[-1][2]:
            pieces.insert(-1, (key, _tables(add)))
        place = next(place for place, (_, other) in enumerate(container.body) if other is item)
        container.body[place : place + 1] = pieces


def _take_trailing_comments(table: Table) -> Whitespace:
    """tomlkit keeps the comments above a header with the table before it, and deletes them with that."""
    body, comments = table.value.body, ""
    while body and body[-1][0] is None:
        comments = body.pop()[1].as_string() + comments
    last = body[-1][1] if body else None
    if isinstance(inner := last[-1] if isinstance(last, AoT) else last, Table):
        comments = _take_trailing_comments(inner).as_string() + comments
    return Whitespace(comments)


def _tables(waivers: Sequence[Waiver]) -> AoT:
    bodies = (tomlkit.parse("".join(f"{pair}\n" for pair in toml_pairs(waiver))) for waiver in waivers)
    return AoT([Table(body, Trivia(indent="\n"), is_aot_element=True) for body in bodies], parsed=True)


def _inline_table(waiver: Waiver) -> Item:
    return tomlkit.value("{" + ", ".join(toml_pairs(waiver)) + "}")
