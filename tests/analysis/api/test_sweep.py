from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.analysis.api.sweep import Sweep


def test_each_file_is_handed_out_once_and_by_the_time_it_is_asked_for(tmp_path):
    files = {f"pkg/m{n}.py": f"word{n}_ = 1" for n in range(100)}
    wheel = WheelSpec(files | {"tests/test_a.py": "word0_", "pkg/a.txt": "word0_"}).write(tmp_path)

    with compared(wheel, wheel) as comparison:
        sweep = Sweep(comparison.new, comparison.new.paths)
        handed = sweep.more_for("word0_")
        assert handed == [("pkg/m0.py", "pkg.m0")]
        for n in range(100):
            handed += sweep.more_for(f"word{n}_")
            assert (f"pkg/m{n}.py", f"pkg.m{n}") in handed

    assert sorted(path for path, _ in handed) == sorted(files)
