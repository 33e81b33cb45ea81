"""Says when the policy's globs of ignored files do nothing."""

from collections.abc import Iterator

from wheelgate.globs import matches
from wheelgate.roles.file_kinds import is_folder
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, note


@note
def _unmatched_file_globs(comparison: Comparison) -> Iterator[Note]:
    sides = (comparison.new, comparison.old)
    for pattern in comparison.settings.files.ignore:
        if not any(matches(path, pattern) for side in sides for path in side.paths):
            text = f"`files.ignore` has `{pattern}`, which matches no file in the wheels."
            folder = pattern.rstrip("/")
            if any(is_folder(side.paths, folder) for side in sides):
                text += f" For that folder's files, write `{folder}/**`."
            yield Note(text, needs_every_pair=True)
