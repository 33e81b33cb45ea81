"""Measures wheelgate against its targets and its peers, in one run: python -m benchmarks.speed [NAME ...]"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from benchmarks import ranges, workloads
from benchmarks.timing import measure, run_once
from tests.support.published import FOLDER, nightly, published

WHEELGATE = Path(sys.executable).with_name("wheelgate")
PEERS = ["griffe==2.4.1", "wheeldiff", "wheel", "wheel-filename<2"]
GRIFFE = """
import sys, griffe
old, new = (griffe.load(sys.argv[1], search_paths=[each], allow_inspection=False) for each in sys.argv[2:])
print(len(list(griffe.find_breaking_changes(old, new))))
"""


def show(work, measured, target, is_met):
    print(f"| {work} | {measured} | {target} | {'yes' if is_met else 'NO'} |", flush=True)


@cache
def peers():
    folder = FOLDER / "peers"
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return folder / "bin"


def check(old, new):
    return [WHEELGATE, "check", new, "--baseline", old]


def griffe(package, *wheels):
    """It takes unzipped folders. Unzipping is not counted."""
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(
                wheel.stem, [name for name in archive.namelist() if name.endswith((".py", ".pyi"))]
            )
    command = [peers() / "python", "-c", GRIFFE, package, *(wheel.stem for wheel in wheels)]
    # Its exit 1 is a crash, not a verdict.
    return ["/bin/sh", "-c", '"$@" || exit 2', "sh", *command]


def skypilot():
    return nightly("20250925"), nightly("20250927")


def nightly_check():
    ours, theirs = measure(check(*skypilot()), griffe("sky", *skypilot()), runs=11)
    ratio = theirs.seconds / ours.seconds
    measured = f"{ours}; griffe {theirs}: {ratio:.1f}× faster"
    show("`check`, nightly", measured, "8× faster, under 150 MiB", ratio >= 8 and ours.mebibytes < 150)


def nightly_diff():
    os.environ["PATH"] += f"{os.pathsep}{peers()}"  # wheeldiff runs `wheel unpack`.
    wheeldiff = [peers() / "wheeldiff", *skypilot()]
    commands = [[WHEELGATE, "diff", *skypilot()], wheeldiff]
    if not all(b"bcrypt==" in subprocess.run(each, capture_output=True).stdout for each in commands):
        raise SystemExit("a diff did not show the changed requirement")
    ours, theirs = measure(*commands, exits=(0, 2))  # wheeldiff's 2 means that they differ.
    ratio = theirs.seconds / ours.seconds
    show("`diff`, nightly", f"{ours}; wheeldiff {theirs}: {ratio:.1f}× faster", "no slower", ratio >= 1)


def start():
    flags = ["--version", "--help"]
    bare, *ours = measure([sys.executable, "-c", "pass"], *([WHEELGATE, flag] for flag in flags), runs=31)
    for flag, cost in zip(flags, ours, strict=True):
        ratio = cost.seconds / bare.seconds
        show(f"`{flag}`", f"{cost.seconds:.3f} s: {ratio:.1f}× a bare Python", "under 4×", ratio < 4)


def growth():
    sizes = {
        workloads.files: 3000,
        workloads.modules: 500,
        workloads.signatures: 10,
        workloads.star_imports: 300,
        workloads.requirements: 300,
        workloads.migrations: 300,
        workloads.loading: 300,
        workloads.interfaces: 200,
        workloads.lazy_tables: 500,
        workloads.import_cycles: 300,
    }
    for workload, size in sizes.items():
        name = workload.__name__
        pairs = [
            [
                spec.write(Path(name, str(count), side))
                for side, spec in zip("ab", workload(count), strict=True)
            ]
            for count in (size, size * 10)
        ]
        small, large = measure(*(check(*pair) for pair in pairs), runs=3)
        time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
        measured = f"{large}: {time:.1f}× the time, {memory:.1f}× the memory"
        show(f"{size:,} → {size * 10:,} {name}", measured, "12× and 10× at most", time <= 12 and memory <= 10)


def torch():
    wheels = [
        published(f"torch-{version}-cp311-cp311-manylinux_2_28_aarch64.whl") for version in ("2.8.0", "2.9.0")
    ]
    ours, theirs = measure(check(*wheels), griffe("torch", *wheels), runs=1)
    ratio = theirs.seconds / ours.seconds
    measured = f"{ours}; griffe {theirs}: {ratio:.1f}× faster"
    show("`check`, torch", measured, "4× faster, under 600 MiB", ratio >= 4 and ours.mebibytes < 600)


def remote():
    fetched = ranges.measure()
    share = fetched.bytes_fetched / fetched.wheel_bytes
    measured = f"{share:.1%} of {fetched.wheel_bytes / 1e6:.0f} MB, in {fetched.requests} requests"
    show("a large remote baseline", measured, "under 5%", share < 0.05)


def platforms():
    sets = [
        [workloads.platform_wheels(wheel, Path(f"{wheel.stem}-{count}"), count) for wheel in skypilot()]
        for count in (1, 20)
    ]
    one, twenty = measure(*(check(*pair) for pair in sets))
    ratio = twenty.seconds / one.seconds
    show("20 platform wheels", f"{twenty}: {ratio:.1f}× one", "under 4×", ratio < 4)


def history():
    versions = ["--from", "1.0.0.dev20250904", "--to", "1.0.0.dev20251021"]
    command = [
        WHEELGATE,
        "history",
        "skypilot-nightly",
        *versions,
        "--format",
        "json",
        "--output",
        "history.json",
    ]
    run_once(command)  # Fills the cache.
    (ours,) = measure(command, runs=3)
    results = json.loads(Path("history.json").read_text())["comparisons"]
    pairs = [
        [published(result[side]["filename"]) for side in ("baseline", "candidate")] for result in results
    ]
    separate = sum(run_once(check(*pair)).seconds for pair in pairs)
    ratio = ours.seconds / separate
    measured = f"{ours}; separate checks of local files {separate:.1f} s: {ratio:.2f}×"
    show(f"`history`, {len(pairs)} cached pairs", measured, "under 0.5×", ratio < 0.5)


def main():
    benchmarks = {
        each.__name__: each
        for each in (nightly_check, nightly_diff, start, growth, torch, remote, platforms, history)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"some of: {', '.join(benchmarks)}")
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    print("| work | measured | target | met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = scratch
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in names:
            benchmarks[name]()


if __name__ == "__main__":
    main()
