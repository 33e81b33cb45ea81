"""Replays the policy over a project's published versions."""

from itertools import pairwise

from wheelgate.engine.checker import Checker
from wheelgate.model import FailOn, Report
from wheelgate.net.progress import progress_bar
from wheelgate.policy.loading import PolicyFile
from wheelgate.policy.verdict import judged
from wheelgate.report.masking import without_secrets
from wheelgate.settings import Profile
from wheelgate.sources.found import Pair
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver


def run_history(
    project: str,
    policy_file: PolicyFile,
    sources: SourceOptions,
    *,
    last: int | None = None,
    first_version: str | None = None,
    last_version: str | None = None,
    fail_on: FailOn | None = None,
    profile: Profile | None = None,
) -> Report:
    """One comparison for each version with the one before it, oldest first."""
    policy = policy_file.under(profile)
    checker = Checker(policy)
    results = []
    with SourceResolver(sources, policy.profile) as resolver:
        checker.fetch_dependents(resolver)
        for batch in resolver.history(project, last, first_version, last_version):
            pairs = [Pair(old, new, "the version before it") for old, new in pairwise(batch)]
            with progress_bar("Comparing", len(pairs)) as advance:
                for result in checker.compare_all(pairs):
                    results.append(result)
                    advance(1)
    report = judged(
        Report(
            verdict="pass",
            comparisons=tuple(results),
            fail_on=fail_on or policy.fail_on,
            policy=policy_file.path,
            notes=checker.notes,
        )
    )
    return without_secrets(report)
