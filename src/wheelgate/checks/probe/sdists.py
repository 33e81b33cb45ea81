"""Judges what an sdist built."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePath

from wheelgate.plaintext import count, quoted, some_of
from wheelgate.probe_results import Probed, SdistBuild
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name

# Metadata, what is not installed beside the code, bytecode, and the libraries that auditwheel and its kin add.
_NOT_COMPARED = re.compile(
    r"^\.|(?:\.libs|\.dylibs|__pycache__)/|\.(?:so(?:\.[\d.]+)?|dylib|dll|pyd|pdb|lib|a)$"
)


def lacking_files(wheel: Contents, build: SdistBuild) -> list[str]:
    """An extension module may be built under another suffix, or be left as source."""
    built = set(map(module_name, (path for path in build.paths if not path.endswith(".pyi"))))
    extensions = {path for name, each in wheel.modules.items() if name not in built for path in each.compiled}
    return [
        path
        for path in wheel.paths
        if path not in build.paths
        and not wheel.is_ignored(path)
        and (path in extensions or not _NOT_COMPARED.search(path))
    ]


def broken_sdists(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    for new, old in ((each.new, each.old) for each in probed.sdists):
        name = PurePath(new.source).name
        doubt = "The baseline's sdist does not build here either." if old and old.error else ""
        details = [
            f"Reproduce: `{shlex.join(['uv', 'build', '--wheel', '--python', new.python, new.source])}`"
        ]
        details += [] if old else ["No sdist of the baseline was found to compare with."]
        if new.error:
            message = f"`{name}` does not build on Python {new.python}. {doubt}"
            details.insert(0, f"uv: {quoted(new.error)}")
            yield Violation(name, message.strip(), "build", details=tuple(details), uncertain=bool(doubt))
            continue
        before = set(lacking_files(comparison.old, old)) if old and not old.error else set()
        if lacking := [path for path in lacking_files(comparison.new, new) if path not in before]:
            doubt = "The baseline's sdist left out other files." if before else doubt
            message = (
                f"The wheel built from `{name}` lacks {count(len(lacking), 'file')} of the candidate: "
                f"{some_of([f'`{path}`' for path in lacking])}. {doubt}"
            )
            yield Violation(
                name, message.strip(), repr(lacking), details=tuple(details), uncertain=bool(doubt)
            )
