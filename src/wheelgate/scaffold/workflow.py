"""A project's first workflow: examples/pull-request.yml, fitted to the project."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from wheelgate.plaintext import some_of
from wheelgate.redaction import looks_like_token
from wheelgate.scaffold.action_reference import PLACEHOLDER
from wheelgate.scaffold.checkout import GitCheckout
from wheelgate.scaffold.drafts import Draft, render
from wheelgate.scaffold.gitlab_pipeline import CI_FILE, GITLAB_PATH, Pipeline, find_pipeline
from wheelgate.scaffold.layout import Matrix
from wheelgate.scaffold.project_metadata import ProjectMetadata

WORKFLOW_PATH = ".github/workflows/wheelgate.yml"

# In order of preference.
_PYTHONS = ("3.13", "3.14", "3.15", "3.12", "3.11", "3.10", "3.9")
_JOINS = {
    "merge request": "It joins your merge request pipelines, in the stage `{stage}`.",
    "branch": "It joins your branch pipelines, in the stage `{stage}`. Those have no labels, so approve a change "
    "with `wheelgate waive`.",
    "either": "Your jobs could not all be worked out, so it is in the stage `{stage}`. There it joins whichever "
    "pipeline they run in, and starts none.",
    "new": f"{CI_FILE} has no jobs yet, so it sets up merge request pipelines, which your later jobs will join.",
}
_COMPILING_BACKENDS = frozenset({"maturin", "mesonpy", "scikit_build_core"})


def existing_workflow(repository: GitCheckout) -> Path | None:
    """One of our name, or any that already runs wheelgate."""
    root = repository.root
    if repository.forge == "gitlab":
        if os.path.lexists(root / GITLAB_PATH):
            return root / GITLAB_PATH
        main = root / CI_FILE
        return main if main.is_file() and b"wheelgate check" in main.read_bytes() else None
    ours = root / WORKFLOW_PATH
    for path in (ours, ours.with_suffix(".yaml")):
        if os.path.lexists(path):
            return path
    for path in sorted(ours.parent.glob("*.y*ml")):
        if path.is_file() and re.search(
            rb"(?m)^[ -]*uses:.*/wheelgate(?:/actions/host)?[@:]", path.read_bytes()
        ):
            return path
    return None


class Build(NamedTuple):
    """What is built, and from which folder of the repository. Only a uv workspace has `members`."""

    folder: Path
    metadata: ProjectMetadata
    members: list[ProjectMetadata]
    matrix: Matrix | None


def draft_workflow(
    build: Build, repository: GitCheckout, policy: Path, action: str, index_url: str | None
) -> Draft:
    root, metadata = repository.root, build.metadata
    index = urlsplit(index_url or "")
    secrets = index_secrets(index_url)
    subfolder = "" if build.folder == root else "/" + build.folder.relative_to(root).as_posix()
    repository_name, _, ref = action.partition("@")
    owner_and_name = "/".join(repository_name.split("/")[:2])
    allowed_pythons = (each for each in _PYTHONS if f"{each}.99" in metadata.pythons)
    pipeline = find_pipeline(root) if repository.forge == "gitlab" else None
    text = render(
        "gitlab.yml.jinja" if pipeline else "workflow.yml.jinja",
        path=GITLAB_PATH,
        pipeline=pipeline,
        branch=re.sub(r"([+!])", r"\\\1", repository.default_branch),
        submodules=repository.has_submodules,
        # In a workspace, uv finds the Python that each member needs.
        python=_PYTHONS[0] if build.members else next(allowed_pythons, _PYTHONS[0]),
        tool="cibuildwheel uv" if build.matrix else "uv" if build.members else None,
        build=partial(_commands, build, subfolder),
        matrix=build.matrix,
        is_enterprise=repository.forge == "enterprise",
        action=action,
        probe_action=f"{owner_and_name}/actions/probe@{ref}",
        source=f"git+https://github.com/{owner_and_name}@{ref}",
        is_pinned=re.fullmatch(r"[0-9a-f]{40}", ref),
        policy=policy.relative_to(root).as_posix() if subfolder else None,
        index_url=index._replace(netloc=index.netloc.rpartition("@")[2]).geturl(),
        index_secrets=secrets,
    )
    return Draft(text, list(_notes(build, repository, pipeline, action, secrets)))


def index_secrets(index_url: str | None) -> list[str]:
    """The secrets that stand for the parts of the address that must not be written down."""
    index = urlsplit(index_url or "")
    if index.query or any(map(looks_like_token, index.path.split("/"))):
        return ["INDEX_URL"]
    return ["INDEX_USERNAME", "INDEX_PASSWORD"] if "@" in index.netloc else []


def _commands(build: Build, subfolder: str, output: str, tree: str) -> list[str]:
    """`tree` is the root of a checkout, as the shell needs it."""
    source = shlex.quote(f".{subfolder}") if tree == "." else tree + (subfolder and shlex.quote(subfolder))
    if build.matrix:
        # cibuildwheel copies the working folder into its containers, so the sources must be in it.
        here = (
            f'python -m cibuildwheel --output-dir "$GITHUB_WORKSPACE/{output}" {shlex.quote(f".{subfolder}")}'
        )
        return [here] if tree == "." else [f"cd {tree}", here]
    if build.members:
        script = "\n" + render("build_members.py.jinja")
        return [f"python -c {shlex.quote(script)} {source} {output}"]
    return [f"python -m pip wheel --no-deps --wheel-dir {output} {source}"]


def _notes(
    build: Build, repository: GitCheckout, pipeline: Pipeline | None, action: str, secrets: list[str]
) -> Iterator[str]:
    if pipeline:
        yield f"This looks like a GitLab repository (else use --forge). Include {GITLAB_PATH} in {CI_FILE}."
        yield _JOINS[pipeline.kind].format(stage=pipeline.stage)
        if pipeline.left_out:
            names = some_of([f"`{each}`" for each in pipeline.left_out])
            yield f"Those alone decide a merge, and leave out {names}. Add `workflow:rules` to bring them in."
    else:
        yield f"It gates pull requests into {repository.default_branch}. Make `wheelgate` a required check."
    if repository.forge == "enterprise":
        yield (
            "The remote is not on github.com, so it uses version 3 of the artifact actions, as GitHub Enterprise "
            "Server needs. They fail on github.com: for that, use --forge github. Set `runs-on` to your runners."
        )
    if action == PLACEHOLDER:
        yield f"Replace {PLACEHOLDER} in it, in each place that has OWNER, with where you take wheelgate from."
    if not build.metadata.has_build_file:
        yield "There is no pyproject.toml or setup.py here, so adjust its two build steps."
    if build.matrix:
        yield f"cibuildwheel runs on {some_of(build.matrix.runners, 6)}. Add any others that you release for."
    elif build.members:
        names = some_of([each.name or "?" for each in build.members])
        yield f"It builds the workspace's {names}, and any member that you add, unless it is `Private ::`."
    elif build.metadata.backend in _COMPILING_BACKENDS:
        yield f"{build.metadata.backend} builds a wheel per platform, and it checks the one for Linux."
    if secrets and repository.forge == "gitlab":
        yield "Set the masked CI variable PIP_INDEX_URL to the index's address, with its credentials."
    elif secrets:
        yield f"Set {some_of(secrets)} among the repository's secrets, for Actions and for Dependabot."
