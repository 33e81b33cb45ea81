"""`import-cycle` and `import-missing` against the running interpreter."""

import random
import sys

from tests.support.comparing import findings_between
from tests.support.importing import import_failures, plain_package, tangled_package
from tests.support.wheels import WheelSpec


def test_every_error_is_a_real_failure_and_most_failures_are_found(tmp_path):
    old = WheelSpec(plain_package()).write(tmp_path)
    packages = [tangled_package(random.Random(seed)) for seed in range(300)]
    wheels = [WheelSpec(files).write(tmp_path / str(seed)) for seed, files in enumerate(packages)]

    failing = [bool(each) for each in import_failures(sys.executable, wheels)]
    reported = [any(each.rule == "import-cycle" for each in findings_between(old, new)) for new in wheels]

    verdicts = list(zip(packages, failing, reported, strict=True))
    assert [files for files, fails, is_reported in verdicts if is_reported and not fails] == []
    assert 40 < sum(failing) < 240
    assert sum(reported) >= 0.7 * sum(failing)


def test_a_withdrawn_name_is_an_error_only_where_loading_takes_it(tmp_path):
    sides = [], []
    for seed in range(300):
        chance = random.Random(seed)
        files = tangled_package(chance)
        path = chance.choice(sorted(files))
        sides[0].append(WheelSpec(files).write(tmp_path / f"old{seed}"))
        files = {**files, path: files[path].replace("def f(): ...", "")}
        sides[1].append(WheelSpec(files).write(tmp_path / f"new{seed}"))

    before, after = (import_failures(sys.executable, side) for side in sides)
    verdicts = [
        (
            bool(failures),
            any(e.rule == "import-missing" and e.severity == "error" for e in findings_between(old, new)),
        )
        for old, new, earlier, failures in zip(*sides, before, after, strict=True)
        if not earlier
    ]

    assert (False, True) not in verdicts
    assert verdicts.count((True, True)) >= max(20, 0.8 * sum(fails for fails, _ in verdicts))
