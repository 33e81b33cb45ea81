"""Runs generated migrations on tables with rows, and counts wheelgate's verdicts against what happened.

    python -m benchmarks.migration_hazards [--first SEED] [--count N]

Needs Debian's PostgreSQL, which .ci/install-rig installs. Exits 1 if any verdict is wrong.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.checks.database.real_runs import judged
from tests.checks.database.trials import generated
from tests.support.postgres import postgres


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300, help="migrations for each tool and database")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    tally: Counter[tuple[str, ...]] = Counter()
    with tempfile.TemporaryDirectory() as folder, postgres() as server:
        for name, url, tools in (
            ("PostgreSQL", server, ("django", "alembic", "sql")),
            ("SQLite", f"sqlite:///{folder}/db", ("django", "alembic")),
        ):
            trials = [generated(tool, seed) for tool in tools for seed in seeds]
            for trial, verdict, outcome, fault in judged(trials, url, Path(folder, name)):
                tally[name, outcome.harm or "harmless", verdict, fault and "WRONG"] += 1
                if fault:
                    print(f"{name}: {fault}\n{trial.shipped}\n{trial.new}\n")
    for row, number in sorted(tally.items()):
        print(f"{number:5}", *row, sep="  ")
    return int(any(row[-1] for row in tally))


if __name__ == "__main__":
    sys.exit(main())
