import ast

import pytest

from wheelgate.python.summary.conditions import Guards
from wheelgate.python.versions.environments import ENVIRONMENTS, LINUX, WINDOWS

MACHINES = [((3, 9), LINUX), ((3, 12), LINUX), ((3, 12), WINDOWS)]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("sys.version_info >= (3, 10)", "FTT"),
        ("sys.version_info > (3, 9)", "TTT"),
        ("sys.version_info[:2] > (3, 9)", "FTT"),
        ("(3, 8) <= version_info < (3, 10)", "TFF"),
        ("sys.version_info.major == 3 and sys.version_info.minor in {9, 10}", "TFF"),
        ("sys.hexversion >= 0x030A0000", "FTT"),
        ("sys.platform.startswith(('win', 'cygwin'))", "FFT"),
        ("'linux' not in sys.platform", "FFT"),
        ("platform.system().lower() == 'windows'", "FFT"),
        ("_os.name != 'nt'", "TTF"),
        ("not (OLD or WINDOWS)", "FTF"),
        ("EITHER", "TFT"),
        ("OLD and unknown", "?FF"),
        ("OLD or unknown", "T??"),
        ("TWICE", "???"),
        ("sys.version_info > '3'", "???"),
        ("sys.version_info[9]", "???"),
        ("t.TYPE_CHECKING", "FFF"),
    ],
)
def test_outcome(test, expected):
    conditions = Guards()
    flags = "OLD = sys.version_info < (3, 10); WINDOWS = os.name == 'nt'; EITHER = OLD or WINDOWS\n"
    flags += "TWICE = 1; TWICE = 0"
    for flag in ast.parse(flags).body:
        conditions.assign(flag.targets[0].id, flag.value)

    true, false = conditions.outcome(ast.parse(test, mode="eval").body)

    bits = [1 << ENVIRONMENTS.index(machine) for machine in MACHINES]
    assert "".join("T" if true & bit else "F" if false & bit else "?" for bit in bits) == expected
