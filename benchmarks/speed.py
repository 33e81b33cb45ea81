"""Measures wheelgate against its targets and its peers, in one run: python -m benchmarks.speed [NAME ...]"""

import argparse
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
# The commit of the last release, which must be in this clone.
RELEASED = "ce25f3b7a6ba53b2b228d2e888f49150dda0e7b7"
ROOT = Path(__file__).parents[1]
PEERS = ["griffe==2.4.1", "wheeldiff", "wheel", "wheel-filename<2"]
GRIFFE = """
import sys, griffe
old, new = (griffe.load(sys.argv[1], search_paths=[each], allow_inspection=False) for each in sys.argv[2:])
print(len(list(griffe.find_breaking_changes(old, new))))
"""


READ_ALL = """
import ast, gc, sys, zipfile
from concurrent.futures import ProcessPoolExecutor
gc.disable()
def read(content):
    try:
        return sum(1 for _ in ast.walk(ast.parse(content)))
    except SyntaxError:
        return 0
zips = map(zipfile.ZipFile, sys.argv[1:])
contents = {each.read(name) for each in zips for name in each.namelist() if name.endswith((".py", ".pyi"))}
with ProcessPoolExecutor() as pool:
    print(sum(pool.map(read, contents, chunksize=16)))
"""
INDEX_ALL = """
import gc, sys
from pathlib import Path
from wheelgate.python.index.index import index_of
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
gc.set_threshold(700_000, 20, 20)
comparison = Comparison(*(Wheel.open(Path(each)) for each in sys.argv[1:]), Settings())
for index in map(index_of, (comparison.new, comparison.old)):
    print(len(index.files.summaries))
    print(len([index.lookup(module, name) for module in index.modules for name in index.namespace(module).names]))
"""


def show(work, measured, target, is_met):
    print(f"| {work} | {measured} | {target} | {'yes' if is_met else 'NO'} |", flush=True)


@cache
def peers():
    folder = FOLDER / "peers"
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return folder / "bin"


@cache
def released():
    """The start of a command that runs the last release, with the same dependencies."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASED, "src"], capture_output=True, check=True)
    subprocess.run(["tar", "x"], input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "src"], check=True)
    return ["env", f"PYTHONPATH={Path('src').resolve()}"]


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


def torch_wheels():
    return [published(f"torch-{each}-cp311-cp311-manylinux_2_28_aarch64.whl") for each in ("2.8.0", "2.9.0")]


def index():
    """The summaries and a look-up of every name, with no rule, beside the least that reading everything costs."""
    for name, wheels in (("nightly", skypilot()), ("torch", torch_wheels())):
        ours, floor = measure(
            *([sys.executable, "-c", code, *wheels] for code in (INDEX_ALL, READ_ALL)), runs=1
        )
        print(f"| both indexes, {name} | {ours}; `ast.parse` and `ast.walk` alone {floor} | | |", flush=True)


def nightly_check():
    ours, theirs = measure(check(*skypilot()), griffe("sky", *skypilot()), runs=11)
    ratio = theirs.seconds / ours.seconds
    measured = f"{ours}; griffe {theirs}: {ratio:.1f}× faster"
    show("`check`, nightly", measured, "4× faster, under 150 MiB", ratio >= 4 and ours.mebibytes < 150)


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
    wheels = torch_wheels()
    ours, theirs = measure(check(*wheels), griffe("torch", *wheels), runs=1)
    ratio = theirs.seconds / ours.seconds
    measured = f"{ours}; griffe {theirs}: {ratio:.1f}× faster"
    show("`check`, torch", measured, "4× faster, under 600 MiB", ratio >= 4 and ours.mebibytes < 600)


def transformers():
    command = check(*(published(f"transformers-{each}-py3-none-any.whl") for each in ("5.26.0", "5.27.0")))
    ours, before = measure(command, [*released(), *command], runs=1)
    ratio = before.seconds / ours.seconds
    show(
        "`check`, transformers",
        f"{ours}; last release {before}: {ratio:.1f}× faster",
        "3× faster",
        ratio >= 3,
    )


def remote():
    fetched = ranges.measure()
    share = fetched.bytes_fetched / fetched.wheel_bytes
    measured = f"{share:.1%} of {fetched.wheel_bytes / 1e6:.0f} MB, in {fetched.requests} requests"
    show("a large remote baseline", measured, "under 5%", share < 0.05)


def no_slower(work, command, runs):
    ours, before = measure(command, [*released(), *command], runs=runs)
    show(work, f"{ours}; last release {before}", "no slower", ours.seconds <= before.seconds)


def platforms():
    folders = [workloads.platform_wheels(wheel, Path(wheel.stem + "-20"), 20) for wheel in skypilot()]
    no_slower("20 platform wheels", check(*folders), runs=5)


def history():
    versions = ["--from", "1.0.0.dev20250904", "--to", "1.0.0.dev20251021"]
    command = [WHEELGATE, "history", "skypilot-nightly", *versions]
    run_once(command)  # Fills the cache.
    no_slower("`history`, 34 cached pairs", command, runs=1)


def main():
    every = (
        index,
        nightly_check,
        nightly_diff,
        start,
        growth,
        torch,
        transformers,
        remote,
        platforms,
        history,
    )
    benchmarks = {each.__name__: each for each in every}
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
