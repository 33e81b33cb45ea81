"""Adds and removes waivers in a policy file, and leaves every other byte as it was."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from wheelgate.atomic import write_atomically
from wheelgate.errors import PolicyError
from wheelgate.policy.document import decode, encoding_of
from wheelgate.policy.loading import POLICY_PATHS, PolicyFile, is_toml, load_policy, read_from_disk
from wheelgate.policy.schema import Waiver
from wheelgate.policy.splicing import splice_toml, splice_yaml


def edit_waivers(policy_file: PolicyFile, add: Sequence[Waiver], remove: Collection[Waiver]) -> str:
    """Returns the path written. With no policy file yet, it starts one."""
    path = policy_file.path or POLICY_PATHS[0]
    content = read_from_disk(path) or b""
    text, waivers = decode(content, path), policy_file.policy.waivers
    newline = "\r\n" if "\r\n" in text else "\n"
    dropped = {position for position, waiver in enumerate(waivers) if waiver in remove}
    edited = (splice_toml if is_toml(path) else splice_yaml)(text.replace(newline, "\n"), add, dropped)
    encoding = encoding_of(content)
    mark = "\ufeff" if content.decode(encoding).startswith("\ufeff") else ""
    try:
        new_content = (mark + edited.replace("\n", newline)).encode(encoding)
    except UnicodeEncodeError as error:
        raise PolicyError(
            f"{path} is in {encoding}, which cannot hold the new waivers; save it as UTF-8"
        ) from error
    # Splicing text is only safe because the result is read back before it is written.
    expected = replace(policy_file.policy, waivers=(*(each for each in waivers if each not in remove), *add))
    try:
        is_faithful = load_policy(path, lambda _path: new_content).policy == expected
    except PolicyError:
        is_faithful = False
    if not is_faithful:
        raise PolicyError(f"{path} is laid out in a way that cannot be edited safely; it was left as it is")
    write_atomically(Path(path), new_content)
    return path
