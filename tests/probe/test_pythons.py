from contextlib import closing

import pytest
from packaging.tags import platform_tags

from tests.support.wheels import WheelSpec
from wheelgate.probe.pythons import claimed_ends
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache

HERE = next(platform_tags())
CLASSIFIED = tuple(f"Classifier: Programming Language :: Python :: 3.{minor}" for minor in (10, 14))


@pytest.mark.parametrize(
    ("spec", "ends"),
    [
        (WheelSpec(requires_python=">=3.9"), ["3.9", "3.12"]),
        (WheelSpec(requires_python=">=3.13"), ["3.13"]),
        (WheelSpec(requires_python=">=3.9,<3.14"), ["3.9", "3.13"]),
        (WheelSpec(requires_python=">=3.9,<4", metadata=CLASSIFIED), ["3.9", "3.14"]),
        (WheelSpec(metadata=CLASSIFIED), ["3.10", "3.14"]),
        (WheelSpec(requires_python=">=2.7", tag="py2.py3-none-any"), ["3.7", "3.12"]),
        (WheelSpec(requires_python=">=3.8", tag=f"cp310-cp310-{HERE}"), ["3.10"]),
        (WheelSpec(requires_python=">=3.8", tag=f"cp310-abi3-{HERE}"), ["3.10", "3.12"]),
        (WheelSpec(tag=f"cp313-cp313t-{HERE}"), ["3.13t"]),
        (WheelSpec(tag=f"pp310-pypy310_pp73-{HERE}"), []),
        (WheelSpec(tag="py2-none-any"), []),
    ],
)
def test_the_oldest_and_newest_claimed(spec, ends, tmp_path):
    with closing(Wheel.open(spec.write(tmp_path))) as wheel:
        assert claimed_ends(Contents(wheel, Settings(), FactCache()), lambda: {(3, 7), (3, 12)}) == ends
