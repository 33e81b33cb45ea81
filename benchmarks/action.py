"""Times each action from the step's start to its verdict, with cold caches.

Run `python -m benchmarks.action [ROUNDS [OLD_DAY NEW_DAY]]` as root, after `bash .ci/install-rig`. The
candidate is a local nightly, and the baseline comes from the index. The container's time leaves out pulling
its base image.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.rig.commands import run
from tests.rig.image import PARTS, Container, Images
from tests.rig.runner import copy_action
from tests.support.published import nightly


def container(images, folder, baseline):
    def step():
        images.build()
        built = Container(images)
        options = [f"--volume={folder}:/github/workspace", "--workingdir=/github/workspace"]
        built.run(*built.entry_point, options=[*options, f"--env=INPUT_BASELINE={baseline}"], expect=None)

    return step


def host(folder, baseline, *, has_uv):
    """On the container's Python, so that both run the same check."""
    copy_action(folder / "action")
    programs = [PARTS / "image-python/bin", "/usr/bin", "/bin"]
    if has_uv:
        (folder / "bin").mkdir()
        (folder / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
        programs.insert(0, folder / "bin")
    variables = {
        "PATH": os.pathsep.join(map(str, programs)),
        "GITHUB_ACTION_PATH": str(folder / "action/actions/host"),
        "GITHUB_OUTPUT": str(folder / "outputs"),
        "RUNNER_TEMP": str(folder / "temp"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "INPUT_BASELINE": baseline,
    }
    return partial(
        run, "bash", "action/actions/host/run.sh", cwd=folder, env=os.environ | variables, expect=None
    )


def timed(prepare, old, new):
    """Seconds on the clock, and of processor time."""
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "dist").mkdir()
        shutil.copy(nightly(new), Path(name) / "dist")
        step = prepare(Path(name), f"skypilot-nightly==1.0.0.dev{old}")
        before = os.times()
        step()
        _, _, user, system, elapsed = (end - start for start, end in zip(before, os.times(), strict=True))
        assert json.loads((Path(name) / "wheelgate-report/report.json").read_bytes())["verdict"] != "error"
    return elapsed, user + system


def main(rounds=3, old=20250925, new=20250927):
    with tempfile.TemporaryDirectory() as folder:
        images = Images(folder)
        images.make_base()
        ways = {
            "container": partial(container, images),
            "host": partial(host, has_uv=False),
            "host, with uv on PATH": partial(host, has_uv=True),
        }
        # They take turns, so that a busy spell falls on all alike.
        runs = [[timed(prepare, old, new) for prepare in ways.values()] for _ in range(rounds)]
    medians = [
        [statistics.median(column) for column in zip(*each, strict=True)] for each in zip(*runs, strict=True)
    ]
    for name, (elapsed, cpu) in zip(ways, medians, strict=True):
        print(f"{name}: {elapsed:.1f} s ({medians[0][0] / elapsed:.1f}x), {cpu:.1f} s of CPU time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
