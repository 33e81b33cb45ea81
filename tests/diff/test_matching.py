import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wheelgate.diff.matching import edits_between, longest_increasing

texts = st.lists(st.sampled_from(["a", "b", "c", "", "one", "two", "three"]), max_size=60)


def applied(old, new, edits):
    lines, position = [], 0
    for edit in edits:
        assert edit.old_start >= position
        lines += old[position : edit.old_start]
        assert len(lines) == edit.new_start
        lines += new[edit.new_start : edit.new_end]
        position = edit.old_end
    return lines + old[position:]


def size(edits):
    return sum(edit.old_end - edit.old_start + edit.new_end - edit.new_start for edit in edits)


class Counted(str):
    """A line that counts the work done on it, which a clock could not do repeatably."""

    uses = 0

    def __eq__(self, other):
        Counted.uses += 1
        return str.__eq__(self, other)

    def __hash__(self):
        Counted.uses += 1
        return str.__hash__(self)


def coin_flips(length, seed):
    return random.Random(seed).choices("01", k=length)


@given(texts, texts)
def test_the_edits_turn_old_into_new(old, new):
    assert applied(old, new, edits_between(old, new)) == new


@given(texts)
def test_equal_texts_need_no_edit(text):
    assert edits_between(text, list(text)) == []


def test_scattered_changes_in_repetitive_text_stay_small():
    old = ["{", "x", "y", "}"] * 5000
    new = ["z" if number % 97 == 0 else line for number, line in enumerate(old)]
    edits = edits_between(old, new)
    assert applied(old, new, edits) == new
    assert size(edits) <= 2 * new.count("z")


def test_one_line_that_moves_through_repetitive_text_is_two_small_edits():
    body = ["a", "b"] * 2000
    assert size(edits_between(["marker", *body], [*body, "marker"])) == 2


def test_an_added_definition_starts_at_its_own_decorator():
    old = ["", "@cached", "def b():", "    pass"]
    new = ["", "@cached", "def a():", "    pass", "", "@cached", "def b():", "    pass"]
    ((_, _, start, end),) = edits_between(old, new)
    assert new[start:end] == ["@cached", "def a():", "    pass", ""]


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: (coin_flips(n, 1), coin_flips(n, 2)),
        lambda n: (["x", *["a"] * n, "y"], ["y", *["a", "a", "b"] * (n // 3), "x"]),
        lambda n: (range(n), reversed(range(n))),
        # Each anchor that is found reveals just one more.
        lambda n: (
            [x for i in range(n // 2) for x in (i + 1, i)],
            [x for i in range(n // 2) for x in (i, -1)],
        ),
    ],
    ids=["random", "periodic", "reversed", "staircase"],
)
def test_work_is_linear_on_hard_texts(shape):
    length = 20_000
    old, new = ([Counted(line) for line in side] for side in shape(length))
    Counted.uses = 0
    edits = edits_between(old, new)
    assert Counted.uses < 250 * length
    assert applied(old, new, edits) == new


def test_rising_finds_a_longest_increasing_run():
    assert longest_increasing([5, 1, 2, 9, 3, 4]) == [1, 2, 4, 5]
    assert longest_increasing([]) == []
