"""Probes published releases against earlier ones, and lists the findings. It runs their code.

    python -m benchmarks.probe_pairs [PROJECT ...]

Needs Python 3.10 and 3.13, installed or downloadable by uv. An error is false unless its command to reproduce
fails with the candidate and works with the baseline.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PAIRS = Path(__file__).with_suffix(".txt")
# A busy machine must not pass for a hang.
POLICY = "probe: {pythons: ['3.10', '3.13'], timeout: 300}"


def probe(project, old, new):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wheelgate.yml").write_text(POLICY)
        words = ["probe", f"{project}=={new}", f"--baseline={project}=={old}", "--format=json"]
        ran = subprocess.run([sys.executable, "-m", "wheelgate", *words], cwd=folder, capture_output=True)
    return json.loads(ran.stdout)


def main():
    totals = Counter()
    for project, old, new in (line.split() for line in PAIRS.read_text().splitlines() if line[0] != "#"):
        if sys.argv[1:] and project not in sys.argv[1:]:
            continue
        report = probe(project, old, new)
        totals[f"pairs with verdict {report['verdict']}"] += 1
        print(project, old, new, report["verdict"], report["error"] or "")
        for finding in (each for result in report["comparisons"] for each in result["findings"]):
            totals[f"{finding['severity']}s"] += 1
            print(
                f"  {finding['severity']} {finding['rule']}",
                finding["message"],
                *finding["details"],
                sep="\n    ",
            )
        print(*(f"  note: {note}" for note in report["notes"]), sep="\n", flush=True)
    print(*(f"{number} {what}" for what, number in sorted(totals.items())), sep="\n")


if __name__ == "__main__":
    main()
