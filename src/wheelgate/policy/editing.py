"""Adds and removes waivers in a policy or its folder, and refuses to write if anything else would change."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from yaml import SequenceNode

from wheelgate.atomic import write_atomically
from wheelgate.decoding import encode_like, encoding_of
from wheelgate.errors import PolicyError
from wheelgate.policy.document import PolicyTable, compose_yaml, policy_text, read_yaml
from wheelgate.policy.loading import POLICY_PATHS, PolicyFile, is_toml, read_from_disk, read_policy
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import as_file, file_name_of

_LINE_END = r"\r\n|\r|\n"


def edit_waivers(policy_file: PolicyFile, add: Sequence[Waiver], remove: Collection[Waiver]) -> str:
    """Returns where it wrote. With neither a policy file nor a folder yet, it starts the file."""
    path, folder, files = policy_file.path or POLICY_PATHS[0], policy_file.folder, policy_file.waiver_files
    everything = policy_file.policy.waivers
    own = everything[: len(everything) - sum(map(len, files.values()))]
    # All is worked out before anything is written. None deletes the file.
    edits: dict[str, bytes | None] = {}
    if not folder or any(waiver in remove for waiver in own):
        edits[path] = _edited_policy(path, own, () if folder else add, remove)
    for name, waivers in files.items():
        if any(waiver in remove for waiver in waivers):
            edits[name] = _pruned_file(name, waivers, remove)
    if folder:
        edits |= {f"{folder}/{file_name_of(waiver)}": as_file(waiver) for waiver in add}
    for name, content in edits.items():
        if content is not None:
            write_atomically(Path(name), content)
        else:
            _delete(name)
    return " and ".join(dict.fromkeys(name if name == path else name.rpartition("/")[0] for name in edits))


def _pruned_file(path: str, waivers: Sequence[Waiver], remove: Collection[Waiver]) -> bytes | None:
    return None if all(waiver in remove for waiver in waivers) else _edited_policy(path, waivers, (), remove)


def _delete(path: str) -> None:
    try:
        Path(path).unlink()
    except OSError as error:
        raise PolicyError(f"cannot remove {path}: {error.strerror}") from error


def _edited_policy(
    path: str, waivers: Sequence[Waiver], add: Sequence[Waiver], remove: Collection[Waiver]
) -> bytes:
    content = read_from_disk(path) or b""
    original = policy_text(content, path)
    text = re.sub(_LINE_END, "\n", original)
    if text and not text.endswith("\n"):
        text += "\n"
    # A waiver file may hold a bare list, which is given a key for the length of the edit.
    root = None if is_toml(path) else compose_yaml(text, path)
    if isinstance(root, SequenceNode):
        start = root.start_mark.index - (0 if root.flow_style else root.start_mark.column)
        text = text[:start] + ("waivers: " if root.flow_style else "waivers:\n") + text[start:]
    drop = {position for position, waiver in enumerate(waivers) if waiver in remove}
    expected = (*(waiver for waiver in waivers if waiver not in remove), *add)
    try:
        edited = _edit(path, text, add, drop)
        if _all_but_waivers(edited, path) != _all_but_waivers(text, path):
            raise ValueError("something else changed")
        if read_policy(path, lambda _path: edited.encode()).policy.waivers != expected:
            raise ValueError("the waivers are not the expected ones")
    except (PolicyError, ValueError) as error:
        raise PolicyError(
            f"{path} is laid out in a way that cannot be edited safely; it was left as it is"
        ) from error
    if isinstance(root, SequenceNode):
        edited = edited[:start] + edited[start:].removeprefix("waivers:").lstrip(" ").removeprefix("\n")
    try:
        return encode_like(content, _with_line_ends_of(original, edited))
    except UnicodeEncodeError as error:
        raise PolicyError(
            f"{path} is in {encoding_of(content)}, which cannot hold the new waivers; save it as UTF-8"
        ) from error


def _with_line_ends_of(original: str, edited: str) -> str:
    """A line that stays keeps its own. The others get the most common one."""
    ends = re.findall(_LINE_END, original)
    usual = max(["\n", "\r\n", "\r"], key=ends.count)
    if len(set(ends)) < 2:
        return edited.replace("\n", usual)
    lines = edited.split("\n")[:-1]
    matcher = SequenceMatcher(None, re.split(_LINE_END, original)[:-1], lines)
    kept = {new + n: ends[old + n] for old, new, size in matcher.get_matching_blocks() for n in range(size)}
    return "".join(line + kept.get(number, usual) for number, line in enumerate(lines))


def _edit(path: str, text: str, add: Sequence[Waiver], drop: Collection[int]) -> str:
    if is_toml(path):
        from wheelgate.policy.edit_toml import edit_toml

        return edit_toml(text, add, drop)
    from wheelgate.policy.edit_yaml import edit_yaml

    return edit_yaml(text, add, drop)


def _all_but_waivers(text: str, path: str) -> object:
    """The whole document as tomllib or PyYAML reads it, neither of which took part in the edit."""
    if not is_toml(path):
        root = read_yaml(text, path).data
        pairs, merged = (root.pairs, root.defaults) if isinstance(root, PolicyTable) else ([], [])
        return [(key, value) for key, value in pairs if str(key.data).lower() != "waivers"], merged
    import tomllib

    document = tomllib.loads(text, parse_float=str)  # As floats, two `nan` would differ.
    tools = document.pop("tool", {})
    ours: dict[str, object] = next(
        (tools.pop(name) for name in list(tools) if name.lower() == "wheelgate"), {}
    )
    return document, tools, {key: value for key, value in ours.items() if key.lower() != "waivers"}
