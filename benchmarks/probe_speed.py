"""Times `wheelgate probe` with a warm uv cache, on the running Python, with the newest and oldest dependencies.

    python -m benchmarks.probe_speed [RUNS]

It runs the code of published wheels. Processor time includes every process that the probe starts.
"""

import os
import statistics
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.timing import run_once

NIGHTLY = ["skypilot-nightly==1.0.0.dev20251021", "--baseline=skypilot-nightly==1.0.0.dev20251019"]
WORKLOADS = {
    "rich 14.0.0": ["rich==14.0.0", "--baseline=rich==13.9.4"],
    "the nightly pair, with today's dependencies": NIGHTLY,
    "the nightly pair, with those of its day": [*NIGHTLY, "--before=2025-10-22"],
}
DJANGO = {
    "django-axes 8.1.0": ["django-axes==8.1.0", "--baseline=django-axes==8.0.0"],
    "django-oauth-toolkit 3.0.1": ["django-oauth-toolkit==3.0.1", "--baseline=django-oauth-toolkit==2.4.0"],
    "wagtail-localize 1.9": ["wagtail-localize==1.9", "--baseline=wagtail-localize==1.8.3"],
}
UPGRADES = {"no rehearsal": "off", "SQLite": "{database: sqlite}", "PostgreSQL": "{database: postgresql}"}


def workloads(folder):
    yield from WORKLOADS.items()
    for (name, words), (label, upgrade) in product(DJANGO.items(), UPGRADES.items()):
        (policy := Path(folder, "policy.yml")).write_text(f"probe: {{upgrade: {upgrade}}}")
        yield f"{name}, {label}", [*words, f"--policy={policy}"]


def processor_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main(folder):
    runs = int(sys.argv[1]) if sys.argv[1:] else 3
    for name, words in workloads(folder):
        command = [
            sys.executable,
            "-m",
            "wheelgate",
            "probe",
            *words,
            "--python={}.{}".format(*sys.version_info),
        ]
        run_once(command)  # Warms the caches.
        start = processor_seconds()
        wall = statistics.median(run_once(command).seconds for _ in range(runs))
        print(
            f"{name}: {wall:.1f} s, and {(processor_seconds() - start) / runs:.1f} s of processor time",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
