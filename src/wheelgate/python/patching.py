"""Whether some file of the wheel sets a name on a module or class from outside it."""

import re
from collections.abc import Callable

from wheelgate.memo import once_each
from wheelgate.python.mentions import files_mentioning, words_in
from wheelgate.python.nodes import last_part
from wheelgate.python.reader import model_of
from wheelgate.python.side_effects import ANY_NAME, attribute_set
from wheelgate.wheel.contents import Contents


def is_set_elsewhere(contents: Contents, owner: str, name: str, counts: Callable[[str], bool]) -> bool:
    """Whether a file that `counts` says `owner.name = …`, where `owner` is the last part of a dotted name."""
    paths = filter(counts, _possible_setters(contents, name).get(owner.encode(errors="replace"), ()))
    models = filter(None, (model_of(contents, path, needed=False) for path in paths))
    return any(attribute_set(model, owner, name) is not None for model in models)


def is_patched_in(contents: Contents, dotted_name: str, counts: Callable[[str], bool]) -> bool:
    """Whether a file that `counts` sets a name on a module from outside the wheel, however it imports that."""
    module, _, name = dotted_name.rpartition(".")
    paths = {path for some in _possible_setters(contents, name).values() for path in some}
    return any(
        attribute_set(model, owner, each) is not None
        for path in filter(counts, sorted(paths))
        if (model := model_of(contents, path, needed=False))
        for owner in (
            last_part(module),
            *(k for k, origin in model.source.aliases.items() if origin == module),
        )
        for each in (name, ANY_NAME)
    )


@once_each
def _possible_setters(contents: Contents, name: str) -> dict[bytes, dict[str, None]]:
    """The files that mention the name, by each word that stands shortly before it where it may be set."""
    pattern = re.compile(rf"{re.escape(name)}(?=[\s\\]*+(?:[=:,)\]#'\"]|in\b))".encode(errors="replace"))
    found: dict[bytes, dict[str, None]] = {}
    for path in files_mentioning(contents, name):
        content = contents.read(path)
        for start in (each.start() for each in pattern.finditer(content)):
            before = content[max(start - 200, 0) : start]
            for word in words_in(before) if before.rstrip(b" \t")[-1:] in b".'\"\n" else ():
                found.setdefault(word, {})[path] = None
    return found
