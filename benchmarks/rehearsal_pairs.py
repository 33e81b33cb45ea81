"""Rehearses the upgrades of published Django apps with no configuration. It runs their code.

    python -m benchmarks.rehearsal_pairs [--pairs FILE] [--database postgresql] [PROJECT ...]

Each pair is probed on its default Pythons, with the dependencies of its day.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.probe_pairs import probe

RULES = ("upgrade-failed", "schema-drift", "old-version-broken")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--pairs", type=Path, default=Path(__file__).with_suffix(".txt"))
    parser.add_argument("--database")
    parser.add_argument("projects", nargs="*")
    arguments, totals = parser.parse_args(), Counter()
    policy = {"upgrade": {"database": arguments.database}} if arguments.database else {}
    lines = arguments.pairs.read_text().splitlines()
    for project, old, new, day in (line.split() for line in lines if line[0] != "#"):
        if arguments.projects and project not in arguments.projects:
            continue
        report = probe(project, old, new, [f"--before={day}"], **policy)
        print(project, old, new, report["error"] or "")
        totals["pairs"] += 1
        for result in report["comparisons"]:
            for each in result["probe"]["rehearsals"]:
                totals["pairs rehearsed"] += 1
                totals["tables with rows"] += len(each["filled"])
                totals["tables without"] += len(each["empty"])
            for each in (finding for finding in result["findings"] if finding["rule"] in RULES):
                totals[f"{each['rule']} as {each['severity']}"] += 1
                print(f"  {each['severity']} {each['rule']}", each["message"], *each["details"], sep="\n    ")
        print(*(f"  {note}" for note in report["notes"] if "ehears" in note), sep="\n", flush=True)
    print(*(f"{number} {what}" for what, number in sorted(totals.items())), sep="\n")


if __name__ == "__main__":
    main()
