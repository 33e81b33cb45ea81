"""The shortcuts in parsing change no finding."""

import pytest

from tests.support.comparing import findings_between
from tests.support.published import nightly, published

pytestmark = pytest.mark.published

PAIRS = {
    "a nightly": lambda: (nightly("20250925"), nightly("20250927")),
    "tables in code": lambda: (nightly("20250709"), nightly("20250710")),
    "star imports": lambda: [
        published(f"httpx-{version}-py3-none-any.whl") for version in ("0.27.2", "0.28.0")
    ],
    "a missing import": lambda: [published(f"repowise-{v}-py3-none-any.whl") for v in ("0.3.1", "0.4.0")],
}


@pytest.mark.parametrize("wheels", PAIRS.values(), ids=PAIRS)
def test_the_plain_way_finds_the_same(wheels, monkeypatch):
    quick = findings_between(*wheels())
    plain_ways = {
        "source.find_cuts": lambda _text: [],
        "outline._HUGE_TABLE": float("inf"),
        "api.reader.skeleton_of": lambda outline: (outline, {}),
        "api.touched._has_same_outline": lambda *_: False,
        "imports.changes._may_lose_names": lambda *_: True,
        "imports.statements._blocks_that_matter": lambda source: [source.text],
        "syntax.needs._piece_hashes": lambda _source: frozenset(),
    }
    for name, plain in plain_ways.items():
        monkeypatch.setattr(f"wheelgate.analysis.{name}", plain)

    assert quick
    assert findings_between(*wheels()) == quick
