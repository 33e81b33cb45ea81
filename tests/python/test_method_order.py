"""The index and the evaluator find a method where Python does."""

import random

import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.index.classes import ancestors_of
from wheelgate.python.index.index import index_of


def hierarchy(chance):
    """Classes with several bases each, as source and as Python built them."""
    lines, classes = [], {}
    while len(lines) < 9:
        name = f"C{len(lines)}"
        bases = chance.sample([f"C{n}" for n in range(len(lines))], min(chance.randint(1, 3), len(lines)))
        try:
            classes[name] = type(name, tuple(classes[base] for base in bases), {})
        except TypeError:
            continue
        lines.append(f"class {name}({', '.join(bases)}): ...")
    return "\n".join(lines), classes


@pytest.mark.parametrize("seed", range(30))
def test_the_order_is_the_interpreters(seed, tmp_path):
    text, classes = hierarchy(random.Random(seed))
    wheel = WheelSpec({"m.py": text}).write(tmp_path)

    with compared(wheel, wheel) as comparison:
        index = index_of(comparison.new)
        scope = Interpreter(index.stars).load(index.files.source("m.py"), "m.py")
        for name, real in classes.items():
            expected = [each.__name__ for each in real.__mro__[:-1]]
            assert [each.name for each in ancestors_of(index, index.lookup("m", name))] == expected
            assert [each.name for each in scope.get(name).lineage] == expected
