"""How often each profile blocks healthy stable releases of well-known projects.

Run it as `python -m benchmarks.healthy_releases [LIST.txt] [PROJECT...]`. The default list is
`healthy_releases.txt`. It exits 1 if `library` blocks a release that the list has no label for.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import get_args

from wheelgate.engine.checker import Checker
from wheelgate.model import Finding
from wheelgate.policy.loading import PolicyFile
from wheelgate.settings import Profile
from wheelgate.sources.found import Pair
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver

HERE = Path(__file__).parent


def errors_in(pair: Pair, profile: Profile) -> list[Finding]:
    checker = Checker(PolicyFile().under(profile))
    return [each for each in next(checker.compare_all([pair])).findings if each.severity == "error"]


def main(only: list[str]) -> int:
    counts: Counter[str] = Counter()
    pairs = Path(only.pop(0)) if only and only[0].endswith(".txt") else HERE / "healthy_releases.txt"
    for line in pairs.read_text().splitlines():
        if not (words := line.partition("#")[0].split()) or (only and words[0] not in only):
            continue
        project, old, new, label = [*words, "unlabelled"][:4]
        counts["releases"] += 1
        with SourceResolver(SourceOptions()) as resolver:
            pair = Pair(*resolver.pair(f"{project}=={old}", f"{project}=={new}"), "as listed")
            errors = {profile: errors_in(pair, profile) for profile in get_args(Profile)}
        counts.update(f"blocked by {profile}" for profile in errors if errors[profile])
        if errors["library"]:
            counts[f"blocked by library, {label}"] += 1
            print(project, old, new, label, flush=True)
            for finding in errors["library"]:
                print(f"    {finding.rule}: {finding.message}", *finding.details[:3])
    print(*(f"{count} {name}" for name, count in sorted(counts.items())), sep="\n")
    return int(bool(counts["blocked by library, unlabelled"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
