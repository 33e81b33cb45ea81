"""A project's first policy."""

import os
from pathlib import Path

from wheelgate.errors import WheelgateError
from wheelgate.plaintext import some_of
from wheelgate.policy.document import decode, read_toml
from wheelgate.policy.loading import POLICY_PATHS, is_toml, read_from_disk
from wheelgate.scaffold.declared import BUILD_FILES, Declared
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.migrations import migration_folders
from wheelgate.sources.resolver import Resolver, SourceOptions


def existing_policy(folder: Path) -> Path | None:
    """Valid or not, since a second one beside it would be refused."""
    for path in (folder / place for place in POLICY_PATHS):
        if not is_toml(path.name):
            if os.path.lexists(path):
                return path
        elif (content := read_from_disk(str(path))) and read_toml(decode(content, path.name), path.name):
            return path
    return None


def draft_policy(folder: Path, root: Path, declared: Declared, index: SourceOptions | None) -> Draft:
    """With no `index`, the baseline is left to be guessed at each check."""
    published, unpublished = None, False
    if declared.name and index:
        try:
            with Resolver(index) as resolver:
                published = resolver.nightly_project(declared.name)
        except WheelgateError as error:
            on_baseline = f"The index could not be asked ({error}), so set `baseline` yourself."
        else:
            unpublished = published is None
            on_baseline = (
                f"The baseline is {published}, a guess from the name: make sure that it is yours."
                if published
                else f"The index has no {declared.name}, so checks pass until there is something to compare with."
            )
    else:
        on_baseline = "The baseline is left unset, so each check guesses it from the wheel's name."
    is_project = any((folder / name).is_file() for name in BUILD_FILES)
    migrations = migration_folders(folder) if is_project else []
    notes = [on_baseline]
    if declared.is_library:
        notes.append("This looks like a library, so a new requirement needs a lower bound and no cap.")
    if migrations:
        notes.append(f"Migrations were found in {some_of(migrations)}; each new one will need approval.")
    # A bare name would be read as the folder of that name, where there is one.
    shadowed = published and any((place / published).exists() for place in (folder, root))
    text = render(
        "policy.yml.jinja",
        name=(declared.name or "mypkg").removesuffix("-nightly"),
        baseline=f"{published}>=0" if shadowed else published,
        unpublished=unpublished,
        is_library=declared.is_library,
        migrations=migrations,
    )
    return Draft(text, notes)
