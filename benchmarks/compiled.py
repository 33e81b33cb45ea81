"""Checks pairs of healthy compiled releases, and prints what the rules about binaries say of them.

Run it as `python -m benchmarks.compiled [PROJECT...]`. The pairs are in `compiled_releases.txt`. It exits 1 on
an error that the list does not mark as true.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, PyPISimple

import wheelgate

HERE = Path(__file__).parent
RULES = ("binary-mismatch", "library-missing", "module-shadowed", "metadata-invalid", "not-analysed")


def pairs(only: list[str]) -> Iterator[tuple[DistributionPackage, DistributionPackage, bool]]:
    """Each baseline and candidate, and whether errors in it are known to be true."""
    with PyPISimple(os.environ.get("PIP_INDEX_URL") or PYPI_SIMPLE_ENDPOINT) as index:
        for line in (HERE / "compiled_releases.txt").read_text().splitlines():
            if not (words := line.partition("#")[0].split()) or (only and words[0] not in only):
                continue
            packages = index.get_project_page(words[0], timeout=120).packages
            for tags in words[3:]:
                old, new = (
                    [
                        p
                        for p in packages
                        if p.version == version and fnmatch(p.filename, f"*{tags.rstrip('!')}*.whl")
                    ]
                    for version in words[1:3]
                )
                if not (old and new):
                    sys.exit(f"The index lacks a wheel for {tags} of: {line}")
                yield old[0], new[0], tags.endswith("!")


def main(only: list[str]) -> int:
    os.chdir(HERE)  # No policy file lies here, so the defaults apply.
    counts: Counter[str] = Counter()
    for old, new, is_faulty in pairs(only):
        print(f"{old.version} → {new.filename}", flush=True)
        report = wheelgate.check(*(f"{each.url}#sha256={each.digests['sha256']}" for each in (new, old)))
        counts["pairs"] += 1
        for finding in (each for each in report.findings if each.rule in RULES):
            print(f"    {finding.severity} {finding.rule}: {finding.message}")
            counts[
                "true errors" if is_faulty and finding.severity == "error" else f"{finding.severity}s"
            ] += 1
    print(", ".join(f"{counts[name]} {name}" for name in ("pairs", "true errors", "errors", "warnings")))
    return int(bool(counts["errors"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
