"""Fuzzes our own readers with atheris, outside CI: python -m tests.fuzz TARGET [libFuzzer flags]

Whatever the bytes, a reader gives a result or a WheelgateError. Anything else is a finding.
"""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wheelgate"]):
    from tests.policy.test_loading import PLAIN, TOML
    from tests.rules.test_tables import CASES
    from tests.support.comparing import compared
    from tests.support.reports import finding, report, result
    from tests.support.wheels import WheelSpec
    from wheelgate import WheelgateError, check
    from wheelgate.diff.build import diff_of
    from wheelgate.policy.editing import edit_waivers
    from wheelgate.policy.loading import load_policy
    from wheelgate.policy.schema import Waiver
    from wheelgate.report.formats import FORMATS, render
    from wheelgate.report.json import render_json
    from wheelgate.report.merge import merge_files
    from wheelgate.rules.registry import all_rules

    all_rules()

SCRATCH = Path(tempfile.mkdtemp())
# Splits one input into the two sides of a comparison.
DIVIDER = b"\n=====\n"


def wheel(data):
    path = SCRATCH / WheelSpec().filename
    path.write_bytes(data)
    check(path, WheelSpec().write(SCRATCH / "old"))


def content_of(*paths):
    def target(data):
        old, new = (
            WheelSpec(
                {"pkg/__init__.py": "from .m import *", **dict.fromkeys(paths, side)}, requires_python=">=3.7"
            )
            for side in data.partition(DIVIDER)[::2]
        )
        new = new.but(files={**new.files, **{path.replace("1", "2"): new.files[path] for path in paths}})
        wheels = old.write(SCRATCH / "old"), new.write(SCRATCH / "new")
        render(check(wheels[1], wheels[0]), "markdown").encode()
        with compared(*wheels) as comparison:
            diff_of(comparison)

    return target


def policy(data):
    for path in (SCRATCH / "wheelgate.yml", SCRATCH / "pyproject.toml"):
        path.write_bytes(data)
        with suppress(WheelgateError):
            found = load_policy(str(path))
            edit_waivers(found, [Waiver(rule="size-grew", subject="a", reason="b")], found.policy.waivers[:1])


def saved_report(data):
    (SCRATCH / "report.json").write_bytes(data)
    merged = merge_files([str(SCRATCH / "report.json")])
    for format_name in FORMATS:
        render(merged, format_name).encode()


def samples_of(suffix):
    for case in CASES:
        old, new = (
            {path.split(".dist-info")[-1]: data for path, data in spec.members().items()}
            for spec in (case.old, case.new)
        )
        yield from (
            old.get(path, b"") + DIVIDER + data
            for path, data in new.items()
            if path.endswith(suffix) and data != old.get(path)
        )


TARGETS = {
    "wheel": (wheel, [WheelSpec().write(SCRATCH).read_bytes()]),
    "python": (content_of("pkg/m.py", "pkg/migrations/0001_a.py"), samples_of(".py")),
    "sql": (content_of("pkg/migrations/001_a.sql"), samples_of(".sql")),
    "metadata": (content_of(".dist-info/METADATA"), samples_of("METADATA")),
    "entry-points": (content_of(".dist-info/entry_points.txt"), samples_of("entry_points.txt")),
    "policy": (policy, [PLAIN.encode(), TOML.encode()]),
    "report": (saved_report, [render_json(report(result(finding()))).encode()]),
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    target, samples = TARGETS[sys.argv[1]]
    corpus = SCRATCH / "corpus"
    corpus.mkdir()
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample[:8000])

    def run(data):
        with suppress(WheelgateError), warnings.catch_warnings(action="ignore"):
            target(data)

    atheris.Setup([sys.argv[0], str(corpus), "-timeout=10", *sys.argv[2:]], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
