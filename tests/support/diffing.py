"""Diffs two wheels built from their files."""

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.diff.build import diff_of

MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>&amp;{{7*7}}<!--"


def built(folder, old, new):
    """The paths of two wheels, at versions 1.0 and 1.1. Each is given as its files, or as a WheelSpec."""
    specs = [side if isinstance(side, WheelSpec) else WheelSpec(files=side) for side in (old, new)]
    return specs[0].write(folder / "old"), specs[1].but(version="1.1").write(folder / "new")


def diffed(folder, old, new, globs=()):
    with compared(*built(folder, old, new)) as comparison:
        return diff_of(comparison, globs)


def files_of(diff):
    """By path, without METADATA and RECORD, which change with every version."""
    return {file.path: file for file in diff.files if not file.path.startswith(".dist-info/")}


def changed_lines(file):
    return [line.sign + line.text for hunk in file.hunks for line in hunk.lines() if line.sign != " "]


def numbered(word, lines=20):
    return "".join(f"{word}_{number} = {number}\n" for number in range(lines))


def minified(*statements):
    return ";".join([*(f"var v{number}={number}" for number in range(100)), *statements])
