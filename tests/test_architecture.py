"""The rule that the architecture page shows works as it is printed."""

import re
from pathlib import Path
from textwrap import dedent

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.engine.runner import run_rules
from wheelgate.rules import registry

PAGE = Path(__file__).parents[1] / "docs/reference/architecture.md"


def test_the_example_rule_finds_a_class_that_is_sealed(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_RULES", declared := [])
    exec(dedent(re.search(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))[1]), {})
    sealed = "from typing import final as last\n@last\nclass A: ...\n@last\nclass _B: ..."
    old, new = (
        WheelSpec({"m.py": text}).write(tmp_path / side)
        for side, text in (("old", "class A: ...\nclass _B: ..."), ("new", sealed))
    )

    with compared(old, new) as comparison:
        found = run_rules(comparison, {}, declared)

    assert [(each.rule, each.subject, each.line) for each in found] == [("class-sealed", "m.A", 3)]
