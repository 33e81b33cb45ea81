"""What `dependent-broken` finds in the dependents of published releases, and the time that they add.

    python -m benchmarks.dependents [LIST.txt] [PROJECT...]

A line of the list has a project, its two versions, and the dependents. The default list is `dependents.txt`.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import run_once

WHEELGATE = Path(sys.executable).with_name("wheelgate")
RUNS = 3


def check(project, old, new, dependents, runs):
    """The report, and the median seconds."""
    with tempfile.TemporaryDirectory() as folder:
        policy, report = Path(folder, "policy.yml"), Path(folder, "report.json")
        policy.write_text(json.dumps({"dependents": dependents}))
        command = [
            WHEELGATE,
            "check",
            f"{project}=={new}",
            f"--baseline={project}=={old}",
            "--policy",
            policy,
        ]
        times = [run_once([*command, "--format=json", "--output", report]).seconds for _ in range(runs + 1)]
        return json.loads(report.read_text()), statistics.median(
            times[1:] or times
        )  # The first fills the cache.


def main(only):
    listed = Path(only.pop(0)) if only and only[0].endswith(".txt") else Path(__file__).with_suffix(".txt")
    for line in listed.read_text().splitlines():
        if not (words := line.partition("#")[0].split()) or (only and words[0] not in only):
            continue
        project, old, new, *dependents = words
        (report, seconds), (_, without) = (check(project, old, new, each, RUNS) for each in (dependents, []))
        print(
            f"{project} {old} → {new}: {len(dependents)} dependents add {seconds - without:.1f} s", flush=True
        )
        for note in (each for each in report["notes"] if "ependent" in each):
            print(f"    note: {note}")
        for each in report["comparisons"][0]["findings"]:
            if each["rule"] == "dependent-broken":
                print(f"    {each['severity']}: {each['message']}", *each["details"], flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
