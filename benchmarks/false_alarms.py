"""Checks adjacent patch releases of well-known projects, and counts the errors and warnings that are true.

Run it as `python -m benchmarks.false_alarms [PROJECT...]`. The releases are in `false_alarms_releases.txt`
and the labels in `false_alarms_labels.csv`. It exits 1 if a finding has no label, an error is false, or
under 95% of the warnings are true. A finding with no label is printed as a row to read, label and add.
"""

import csv
import os
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, PyPISimple

import wheelgate

HERE = Path(__file__).parent
TRUE_WARNINGS_NEEDED = 0.95
# The same wheels on every machine: those for CPython 3.11 on x86-64 Linux.
PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(28, 4, -1)] + ["manylinux2014_x86_64"]
TAGS = [*cpython_tags((3, 11), ["cp311"], PLATFORMS), *compatible_tags((3, 11), "cp311", PLATFORMS)]


def releases(only: list[str]) -> Iterator[tuple[str, list[str]]]:
    for line in (HERE / "false_alarms_releases.txt").read_text().splitlines():
        if (words := line.partition("#")[0].split()) and (not only or words[0] in only):
            yield words[0], words[1:]


def labels() -> dict[tuple[str, ...], str]:
    with (HERE / "false_alarms_labels.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return {(row["project"], row["candidate"], row["rule"], row["subject"]): row["label"] for row in rows}


def wheel_url(packages: list[DistributionPackage], version: str) -> str:
    wheels = [each for each in packages if each.package_type == "wheel" and each.version == version]
    by_tag = {tag: each for each in wheels for tag in parse_wheel_filename(each.filename)[3]}
    best = next((by_tag[tag] for tag in TAGS if tag in by_tag), None)
    if best is None:
        sys.exit(f"The index has no suitable wheel of {packages[0].project} {version}.")
    return f"{best.url}#sha256={best.digests['sha256']}"


def findings(project: str, versions: list[str]) -> Iterator[tuple[str, wheelgate.Finding]]:
    with PyPISimple(os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT) as index:
        packages = index.get_project_page(project, timeout=120).packages
    for baseline, candidate in pairwise(versions):
        print(f"{project} {baseline} → {candidate}", file=sys.stderr)
        report = wheelgate.check(wheel_url(packages, candidate), wheel_url(packages, baseline))
        yield from ((candidate, each) for each in report.findings if each.severity != "notice")


def main(only: list[str]) -> int:
    os.chdir(HERE)  # No policy file lies here, so the defaults apply.
    known, chosen = labels(), list(releases(only))
    counts: Counter[tuple[str, str]] = Counter()
    by_rule: Counter[tuple[str, str, str]] = Counter()
    for project, versions in chosen:
        for candidate, finding in findings(project, versions):
            key = (project, candidate, finding.rule, finding.subject)
            label = known.get(key, "unlabelled")
            counts[finding.severity, label] += 1
            by_rule[finding.severity, finding.rule, label] += 1
            if key not in known:
                csv.writer(sys.stdout, lineterminator="\n").writerow([*key, label, finding.message])

    print(f"{len(chosen)} projects, {sum(len(versions) - 1 for _, versions in chosen)} pairs")
    for (severity, rule, label), number in sorted(by_rule.items()):
        print(f"{number:4} {label} {severity:8} {rule}")
    true, false = counts["warning", "true"], counts["warning", "false"]
    print(f"errors: {counts['error', 'true']} true, {counts['error', 'false']} false")
    print(f"warnings: {true} true, {false} false")
    unlabelled = counts["error", "unlabelled"] + counts["warning", "unlabelled"]
    return int(bool(unlabelled or counts["error", "false"]) or true < TRUE_WARNINGS_NEEDED * (true + false))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
