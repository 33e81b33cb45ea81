"""Counts the known breaking changes in `api_known_breaks.txt` that a finding names.

Run it as `python -m benchmarks.api_known_breaks [PROJECT...]`. A row without two wheels is left out.
"""

import os
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, PyPISimple

import wheelgate

HERE = Path(__file__).parent


@cache
def packages_of(project: str) -> list[DistributionPackage]:
    with PyPISimple(os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT) as index:
        return index.get_project_page(project, timeout=120).packages


def wheel_url(project: str, version: str) -> str | None:
    """Most are too old to have a wheel for today's Python, so any will do: a pure one, or else one for Linux."""
    wheels = [
        each for each in packages_of(project) if each.package_type == "wheel" and each.version == version
    ]
    wheels.sort(
        key=lambda each: (
            "-any" in each.filename,
            "linux" in each.filename,
            "x86_64" in each.filename,
            "cp38" in each.filename,
        )
    )
    return f"{wheels[-1].url}#sha256={wheels[-1].digests['sha256']}" if wheels else None


@cache
def findings(project: str, baseline: str, candidate: str) -> tuple[wheelgate.Finding, ...] | None:
    old, new = wheel_url(project, baseline), wheel_url(project, candidate)
    return wheelgate.check(new, old).findings if old and new else None


def main(only: list[str]) -> None:
    os.chdir(HERE)  # No policy file lies here, so the defaults apply.
    outcomes: Counter[str] = Counter()
    for line in (HERE / "api_known_breaks.txt").read_text().splitlines():
        if line.startswith("#") or (only and line.split()[0] not in only):
            continue
        project, baseline, candidate, subject, *words = line.split()
        found = findings(project, baseline, candidate)
        naming = [
            each
            for each in found or ()
            if re.search(subject, each.subject)
            and all(word in " ".join([each.message, *each.details]) for word in words)
        ]
        outcome = "no wheels" if found is None else naming[0].severity if naming else "missed"
        outcomes[outcome] += 1
        print(f"{outcome:9} {line}", *(each.message[:150] for each in naming[:1]), sep="  | ", flush=True)
    compared = outcomes.total() - outcomes["no wheels"]
    print(
        f"{compared - outcomes['missed']} of {compared} named, {outcomes['notice']} of them only by a notice"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
