"""Replays the policy over a project's published versions."""

from itertools import pairwise

from wheelgate.gate.checker import Checker, Pair
from wheelgate.model import FailOn, Report
from wheelgate.net.progress import progress_bar
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.verdict import judged
from wheelgate.sources.resolver import Resolver, SourceOptions


def run_history(
    project: str,
    policy_file: PolicyFile,
    sources: SourceOptions,
    *,
    last: int | None = None,
    first_version: str | None = None,
    last_version: str | None = None,
    fail_on: FailOn | None = None,
) -> Report:
    """One comparison for each version with the one before it, oldest first."""
    checker = Checker(policy_file.policy)
    results = []
    with Resolver(sources) as resolver:
        for batch in resolver.history(project, last, first_version, last_version):
            pairs = [Pair(old, new, "the version before it") for old, new in pairwise(batch)]
            with checker.comparing(pairs) as compared, progress_bar("Comparing", len(pairs)) as advance:
                for result in compared:
                    results.append(result)
                    advance(1)
    return judged(
        Report(
            verdict="pass",
            comparisons=tuple(results),
            fail_on=fail_on or policy_file.policy.fail_on,
            policy=policy_file.path,
            notes=checker.notes,
        )
    )
