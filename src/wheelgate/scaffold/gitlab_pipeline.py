"""Which pipeline decides a GitLab project's merges, so that the job joins that one and starts no other.

A merge request pipeline that held only our job would decide the merge in place of the project's tests.
"""

import re
from functools import reduce
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from wheelgate.decoding import decode
from wheelgate.sources.pyproject import table_at

CI_FILE = ".gitlab-ci.yml"
GITLAB_PATH = ".gitlab/wheelgate.yml"

# Ordered, so that `min` is "and" and `max` is "or".
_NO, _MAYBE, _YES = range(3)
_GLOBAL_KEYS = ("default", "include", "spec", "variables", "workflow", "cache", "image")
# In a merge request pipeline. An ellipsis is some value that is not empty.
_VARIABLES = {
    "CI_PIPELINE_SOURCE": "merge_request_event",
    **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_TAG"), ""),
    **dict.fromkeys(("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_DEFAULT_BRANCH"), "…"),
}
_TEST = re.compile(r"""\$(\w+)(?:\s*([=!])=\s*(?:"([^"]*)"|'([^']*)'|\$(\w+)))?""")


class Pipeline(NamedTuple):
    """With `either`, the job is in `.post`, where GitLab runs it only beside others. `new` has no jobs yet."""

    kind: Literal["merge request", "branch", "either", "new"]
    stage: str
    # The jobs that the project's own merge request pipelines lack for want of rules.
    left_out: tuple[str, ...] = ()


_EITHER = Pipeline("either", ".post")


class _Loader(yaml.SafeLoader):
    """A tag such as `!reference` reads as its name, and so as something that cannot be worked out."""


_Loader.add_multi_constructor("!", lambda _, suffix, __: suffix)


def find_pipeline(root: Path) -> Pipeline:
    try:
        return _pipeline_in(_merged(root, root / CI_FILE) if (root / CI_FILE).exists() else {})
    except (OSError, ValueError, IndexError, RecursionError, yaml.YAMLError):
        return _EITHER


def _pipeline_in(config: dict[Any, Any]) -> Pipeline:
    stages = [each for each in _listed(config.get("stages", "test")) if each not in (".pre", ".post")]
    if not stages or not all(isinstance(each, str) and "$" not in each for each in stages):
        return _EITHER
    stage = "test" if "test" in stages else stages[0]
    workflow = table_at(config, "workflow").get("rules")
    names = (it for it in config if isinstance(config[it], dict) and it not in _GLOBAL_KEYS)
    jobs = {str(name): _extended(config, name) for name in names if not str(name).startswith(".")}
    jobs = {name: each for name, each in jobs.items() if each.get("stage") not in (".pre", ".post")}
    if not jobs and not workflow:
        return Pipeline("new", stage)
    has_jobs = max((_joins(each, has_workflow=bool(workflow)) for each in jobs.values()), default=_YES)
    exists = min(has_jobs, _allow(workflow) if workflow else _YES)
    if exists == _MAYBE and jobs:
        return _EITHER
    if exists == _NO:
        return Pipeline("branch", stage)
    plain = (name for name, each in jobs.items() if not each.keys() & {"rules", "only", "except"})
    return Pipeline("merge request", stage, () if workflow else tuple(plain))


def _merged(root: Path, path: Path) -> dict[Any, Any]:
    """With the files that it includes. Raises ValueError if one lies elsewhere, or has conditions."""
    documents = list(filter(None, yaml.load_all(decode(path.read_bytes()), _Loader)))
    own = documents[-1] if documents and isinstance(documents[-1], dict) else {}
    layers = []
    for each in _listed(own.get("include", [])):
        local = each.get("local") if isinstance(each, dict) and len(each) == 1 else each
        if str(local).lstrip("/") != GITLAB_PATH:
            if not (found := isinstance(local, str) and sorted(root.glob(local.lstrip("/")))):
                raise ValueError(each)
            layers += [_merged(root, included) for included in found]
    return reduce(_overridden, [*layers, own])


def _extended(config: dict[Any, Any], name: str) -> dict[Any, Any]:
    job = table_at(config, name)
    return reduce(_overridden, [*(_extended(config, str(it)) for it in _listed(job.get("extends", []))), job])


def _overridden(old: Any, new: Any) -> Any:
    """GitLab merges mappings at any depth, and replaces all else."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _overridden(old.get(key), value) for key, value in new.items()}


def _joins(job: dict[Any, Any], *, has_workflow: bool) -> int:
    """Whether the job is in every merge request pipeline."""
    if job.get("rules"):
        return _allow(job["rules"])
    if "only" in job or "except" in job:
        is_plain = "except" not in job and isinstance(job["only"], list)
        is_named = "merge_requests" in str(job.get("only"))
        return (_YES if is_named else _NO) if is_plain else _MAYBE if is_named or has_workflow else _NO
    return _YES if has_workflow else _NO


def _allow(rules: object) -> int:
    """The first rule that matches decides."""
    outcomes = set()
    for rule in _listed(rules):
        if not isinstance(rule, dict):
            return _MAYBE
        matches = _holds(str(rule["if"])) if "if" in rule else _YES
        if matches != _NO:
            outcomes.add(_NO if rule.get("when") == "never" else _YES)
        if matches == _YES and not rule.keys() & {"changes", "exists"}:
            break
    else:
        outcomes.add(_NO)
    return outcomes.pop() if len(outcomes) == 1 else _MAYBE


def _holds(expression: str) -> int:
    if "(" in expression:
        return _MAYBE
    return max(min(map(_passes, each.split("&&"))) for each in expression.split("||"))


def _passes(test: str) -> int:
    if not (found := _TEST.fullmatch(test.strip())) or (value := _VARIABLES.get(found[1])) is None:
        return _MAYBE
    if not found[2]:
        return _YES if value else _NO
    other = _VARIABLES.get(found[5]) if found[5] else found[3] or found[4]
    if not other or value == "…":
        return _MAYBE
    return _YES if (value == other) == (found[2] == "=") else _NO


def _listed(value: object) -> list[Any]:
    """An anchor may put one list inside another."""
    return [it for each in value for it in _listed(each)] if isinstance(value, list) else [value]
