"""`inspect.Signature.bind` is the witness: it tries every call, where the product reasons about a few."""

import inspect
import random
from itertools import combinations

import pytest

from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec
from wheelgate.python.calls.binding import TrialCall, breaking_call, spelled
from wheelgate.python.summary.file import summarise
from wheelgate.python.summary.signatures import Parameter

P = inspect.Parameter
NAMES = "abcd"
NAMED_KINDS = (P.POSITIONAL_ONLY, P.POSITIONAL_OR_KEYWORD, P.POSITIONAL_OR_KEYWORD, P.KEYWORD_ONLY)
COLLECTORS = (P("args", P.VAR_POSITIONAL), P("kwargs", P.VAR_KEYWORD))
CALLS = [
    TrialCall(count, keywords)
    for count in range(len(NAMES) + 2)
    for size in range(len(NAMES) + 2)
    for keywords in combinations([*NAMES, "other"], size)
]


def random_parameter(rng, name):
    return P(name, rng.choice(NAMED_KINDS), default=rng.choice([P.empty, 0]))


def mutated(rng, parameters):
    """One small edit, so that about half of the pairs stay compatible."""
    parameters = list(parameters)
    name = rng.choice([*NAMES, "args", "kwargs"])
    others = [each for each in parameters if each.name != name]
    if len(others) < len(parameters) and rng.random() < 0.4:
        return others
    collector = next((each for each in COLLECTORS if each.name == name), None)
    others.insert(rng.randint(0, len(others)), collector or random_parameter(rng, name))
    return others


def pairs(seed, number):
    rng = random.Random(seed)
    while number:
        old = [random_parameter(rng, name) for name in rng.sample(NAMES, rng.randint(0, 3))]
        old += [each for each in COLLECTORS if rng.random() < 0.25]
        new = old
        for _ in range(rng.randint(1, 3)):
            new = mutated(rng, new)
        try:
            yield tuple(inspect.Signature(sorted(side, key=lambda each: each.kind)) for side in (old, new))
        except ValueError:  # A required parameter follows an optional one.
            continue
        number -= 1


def landings(signature, call):
    """The parameter that receives each argument, or None if the call fails."""
    named = {name: name for name in call.keywords}
    # Some versions of `bind` mistake a keyword for a positional-only parameter of the same name.
    hidden = [
        each.replace(name=f"{each.name}_") if each.kind == P.POSITIONAL_ONLY else each
        for each in signature.parameters.values()
    ]
    try:
        bound = inspect.Signature(hidden).bind(*range(call.positional), **named)
    except TypeError:
        return None
    return {
        argument: name.rstrip("_")
        for name, value in bound.arguments.items()
        for argument in (value if name in ("args", "kwargs") else [value])
    }


def is_rebound(old, new, argument, was, now):
    """Collectors may take over an argument, and a name that callers cannot write may change."""
    if was == now or was == "kwargs":
        return False
    if now in ("args", "kwargs"):
        return was in new.parameters
    if was == "args":
        return True
    return old.parameters[was].kind != P.POSITIONAL_ONLY or was in new.parameters or now in old.parameters


def breaks(old, new, call):
    if (before := landings(old, call)) is None:
        return False
    after = landings(new, call)
    return after is None or any(is_rebound(old, new, each, before[each], after[each]) for each in before)


def facts(signature):
    return summarise(f"def f{signature}: ...".encode()).bindings[0].header.signature


@pytest.mark.parametrize("seed", range(3))
def test_a_break_is_found_exactly_when_some_call_breaks_and_its_example_is_one(seed):
    outcomes = set()
    for old, new in pairs(seed, 300):
        found = breaking_call([facts(old)], [facts(new)])
        if found:
            assert breaks(old, new, found.call), f"false alarm: {old} to {new}, {found}"
        else:
            assert not any(breaks(old, new, call) for call in CALLS), f"missed: {old} to {new}"
        outcomes.add(bool(found))
    assert outcomes == {True, False}


def test_the_rule_reports_exactly_the_functions_with_a_breaking_call(tmp_path):
    functions = {f"f{n}": pair for n, pair in enumerate(pairs(99, 200))}
    old, new = (
        WheelSpec(
            {"pkg/a.py": "".join(f"def {name}{pair[side]}:\n    pass\n" for name, pair in functions.items())}
        )
        for side in (0, 1)
    )

    found = findings_between(old.write(tmp_path / "old"), new.write(tmp_path / "new"))

    expected = {name for name, pair in functions.items() if any(breaks(*pair, call) for call in CALLS)}
    assert {(each.rule, each.subject) for each in found} == {
        ("signature-changed", f"pkg.a.{name}") for name in expected
    }


def test_a_signature_is_spelled_as_python_spells_it():
    for signature, _ in pairs(7, 100):
        assert f"({spelled(facts(signature))})" == str(signature).replace("=0", "=…")


def test_a_huge_signature_is_still_checked():
    old = tuple(Parameter(f"p{n}", "either", True) for n in range(20_000))

    assert breaking_call([old], [(*old, Parameter("last", "either", True))]) is None
    assert breaking_call([old], [old[1:]])
