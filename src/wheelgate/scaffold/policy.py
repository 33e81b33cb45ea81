"""A project's first policy."""

import os
from collections.abc import Sequence
from pathlib import Path

from wheelgate.plaintext import some_of
from wheelgate.policy.document import policy_text, read_toml
from wheelgate.policy.loading import POLICY_PATHS, is_toml, read_from_disk
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.project_metadata import ProjectMetadata
from wheelgate.scaffold.publishing import Publishing
from wheelgate.scaffold.source_tree import SourceTree, read_source_tree
from wheelgate.sources.same_project import SUFFIX


def existing_policy(folder: Path) -> Path | None:
    """Valid or not, since a second one beside it would be refused."""
    for path in (folder / place for place in POLICY_PATHS):
        if not is_toml(path.name):
            if os.path.lexists(path):
                return path
        elif (content := read_from_disk(str(path))) and read_toml(policy_text(content, path.name), path.name):
            return path
    return None


def draft_policy(
    folder: Path,
    root: Path,
    projects: Sequence[ProjectMetadata],
    publishing: Publishing,
    *,
    is_workspace: bool,
    is_complete: bool,
) -> Draft:
    """`is_complete` says that the workflow builds the wheels of every platform."""
    has_scripts = any(each.has_scripts for each in projects)
    tree = read_source_tree(folder, has_scripts) if projects[0].has_build_file else SourceTree([], [])
    is_nightly = publishing.profile == "nightly"
    guessed = {name: each.project for name, each in publishing.found.items() if is_nightly}
    is_uncapped = all(each.is_library for each in projects)
    notes = [_on_baseline(publishing, list(guessed.values())), *publishing.notes]
    if is_uncapped:
        notes.append("Most requirements are uncapped, so a new one needs a lower bound and no cap.")
    if tree.migrations:
        consequence = "need approval" if is_nightly else "be a warning, and an error in a patch release"
        notes.append(f"Migrations were found in {some_of(tree.migrations)}; each new one will {consequence}.")
    if is_complete:
        notes.append(
            "With `platforms.complete`, a check of fewer wheels than a release has warns of the others."
        )
    if tree.interface_rules:
        notes.append(
            f"For the interfaces in the sources, it makes errors of {some_of(tree.interface_rules)}."
        )
    # A bare name would be read as the folder of that name, where there is one.
    baselines = {
        name: f"{project}>=0" if any((place / project).exists() for place in (folder, root)) else project
        for name, project in guessed.items()
    }
    text = render(
        "policy.yml.jinja",
        name=(projects[0].name or "mypkg").removesuffix("-nightly"),
        profile=publishing.profile,
        baselines=baselines,
        is_workspace=is_workspace,
        may_lack_baseline=publishing.may_lack_baseline,
        is_uncapped=is_uncapped,
        is_complete=is_complete,
        migrations=tree.migrations,
        interface_rules=tree.interface_rules,
    )
    return Draft(text, notes)


def _on_baseline(publishing: Publishing, guessed: list[str]) -> str:
    if publishing.profile == "library":
        return (
            "The profile is library: wheels meet the last stable release of their series, and the version "
            "decides what may break. If you publish nightlies, set `profile: nightly`, and name their project "
            "as the `baseline`."
        )
    how = "If your nightlies have a project of their own, name it as the `baseline`."
    if guessed:
        said = f"The baseline is {some_of(guessed)}, a guess from the name: make sure that it is yours."
        return said if all(each.endswith(SUFFIX) for each in guessed) else f"{said} {how}"
    return f"The baseline is left unset, so each check guesses it from the wheel's name. {how}"
