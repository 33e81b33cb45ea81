"""A project's first policy."""

import os
from collections.abc import Iterator
from pathlib import Path

from wheelgate.errors import PolicyError
from wheelgate.plaintext import some_of
from wheelgate.policy.document import policy_text, read_toml
from wheelgate.policy.loading import POLICY_PATHS, is_toml, read_from_disk, read_policy
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.pinning import BOUNDS, choose_pin
from wheelgate.scaffold.publishing import Publishing, on_index
from wheelgate.scaffold.source_tree import SourceTree, read_source_tree
from wheelgate.scaffold.workflow import Build
from wheelgate.settings import Pin
from wheelgate.sources.same_project import SUFFIX

COMPLETE_FAILS = (
    "With `platforms.complete`, a check of fewer wheels than a release has, as of `build:.`, fails."
)
_MAX_WATCHED = 20
_INTERFACES = {
    "command-changed": "commands",
    "route-changed": "routes",
    "protobuf-changed": "protobuf messages",
}


def existing_policy(folder: Path) -> Path | None:
    """Valid or not, since a second one beside it would be refused."""
    for path in (folder / place for place in POLICY_PATHS):
        if not is_toml(path.name):
            if os.path.lexists(path):
                return path
        elif (content := read_from_disk(str(path))) and read_toml(policy_text(content, path.name), path.name):
            return path
    return None


def expects_whole_release(policy: Path) -> bool:
    try:
        return read_policy(str(policy)).policy.platforms.complete
    except PolicyError:
        return False


def draft_policy(build: Build, root: Path, publishing: Publishing, *, is_complete: bool) -> Draft:
    """`is_complete` says that the workflow builds every wheel of a release."""
    projects = build.members or [build.metadata]
    tree = read_source_tree(build.folder, projects, publishing)
    is_nightly = publishing.profile == "nightly"
    guessed = {name: each.project for name, each in publishing.found.items() if is_nightly}
    pin, why_pin = choose_pin(projects, publishing)
    notes = [_on_baseline(publishing, list(guessed.values())), *publishing.notes, why_pin]
    if is_complete:
        notes.append(f"The workflow builds every wheel of the last release. {COMPLETE_FAILS}")
    elif build.matrix:
        notes.append(
            "`platforms.complete` is off: turn it on if the workflow builds every wheel of a release."
        )
    text = render(
        "policy.yml.jinja",
        name=(projects[0].name or "mypkg").removesuffix(SUFFIX),
        profile=publishing.profile,
        baselines={name: on_index(project, build.folder, root) for name, project in guessed.items()},
        is_workspace=bool(build.members),
        may_lack_baseline=publishing.may_lack_baseline,
        pin=pin,
        has_matrix=bool(build.matrix),
        is_complete=is_complete,
        migrations=tree.migrations,
        needs_commands=bool(tree.migration_tools - {"django"}),
        interface_rules=tree.interface_rules,
        constants=tree.constants[:_MAX_WATCHED],
    )
    return Draft(text, [*notes, "It guards:", *(f"  {line}" for line in _guarded(tree, pin, is_nightly))])


def _guarded(tree: SourceTree, pin: Pin, is_nightly: bool) -> Iterator[str]:
    yield f"the public API of {some_of(tree.packages) or 'the wheel'}, and its files, extras and entry points"
    yield f"requirements: a new or changed one needs {BOUNDS[pin]}, and none may lose its cap"
    if tree.migrations:
        consequence = "needs approval" if is_nightly else "is a warning, and an error in a patch release"
        yield f"migrations in {some_of(tree.migrations)}: each new one {consequence}"
    if tree.migration_tools - {"django"}:
        yield "the upgrade itself, once you fill in the commands under `probe.upgrade`"
    elif tree.migration_tools:
        yield "the upgrade itself, which `probe` rehearses on generated rows"
    if tree.interface_rules:
        yield f"{some_of([_INTERFACES[rule] for rule in tree.interface_rules])}: a break is an error"
    if watched := tree.constants[:_MAX_WATCHED]:
        rest = f" (of {len(tree.constants):,} found)" if watched != tree.constants else ""
        yield f"changes of {some_of(watched, 4)}{rest}: each is a warning"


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
