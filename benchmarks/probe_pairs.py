"""Probes published releases against earlier ones, and lists the findings. It runs their code.

    python -m benchmarks.probe_pairs [--plugins] [PROJECT ...]

Needs Python 3.10 and 3.13, installed or downloadable by uv. `--plugins` takes Django apps and plugins instead,
each on its default Pythons. An error is false unless its command to reproduce fails with the candidate and
works with the baseline.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PAIRS = Path(__file__).with_suffix(".txt")
PLUGINS = PAIRS.with_name("probe_plugins.txt")
PYTHONS = ["--python=3.10", "--python=3.13"]


def probe(project, old, new, flags, **settings):
    with tempfile.TemporaryDirectory() as folder:
        # A busy machine must not pass for a hang.
        Path(folder, "wheelgate.yml").write_text(json.dumps({"probe": {"timeout": 300, **settings}}))
        words = ["probe", f"{project}=={new}", f"--baseline={project}=={old}", "--format=json", *flags]
        ran = subprocess.run([sys.executable, "-m", "wheelgate", *words], cwd=folder, capture_output=True)
    return json.loads(ran.stdout)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--plugins", action="store_true")
    parser.add_argument("projects", nargs="*")
    arguments, totals = parser.parse_args(), Counter()
    lines = (PLUGINS if arguments.plugins else PAIRS).read_text().splitlines()
    for project, old, new in (line.split() for line in lines if line[0] != "#"):
        if arguments.projects and project not in arguments.projects:
            continue
        report = probe(project, old, new, [] if arguments.plugins else PYTHONS)
        for tried in (each["probe"] for each in report["comparisons"] if each["probe"]):
            totals["modules imported"] += tried["imported"]
            for each in tried["skipped"]:
                # Only the reason of a module that was tried opens with code.
                totals[f"modules {'that failed' if each['reason'][0] == '`' else each['reason']}"] += len(
                    each["modules"]
                )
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
