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
        "python.reader.outline_of": str,
        "python.model.outline_of": lambda text, _start: text,
        "python.syntax.needs._new_code": lambda block, _before: [block.source.text],
        "checks.api.touched._differ": lambda *_: True,
        "checks.database.schema.changes.may_use_changed_value": lambda *_: True,
    }
    for name, plain in plain_ways.items():
        monkeypatch.setattr(f"wheelgate.{name}", plain)

    assert quick
    assert findings_between(*wheels()) == quick
