import pytest

from tests.support.diffing import numbered
from wheelgate.diff.hunks import hunks_between
from wheelgate.diff.reading import lines_of

SOURCE = '''\
import os  # 1

class Store(Base):
    limit = 3  # 2

    async def load(
        self,  # 3
    ) -> None:
        text = """
def not_a_definition():  # 4
"""
# A comment in the margin.
        def inner():
            return 5  # 5
        return 6  # 6

    def save(self):  # 7
        pass

def main():
    run()  # 8

main()  # 9
'''


def hunks(old, new, path="pkg/a.py"):
    return hunks_between(path, lines_of(old.encode()), lines_of(new.encode()))


@pytest.mark.parametrize(
    ("marker", "scope"),
    [
        (1, ""),
        (2, "class Store(Base):"),
        (3, "class Store: async def load("),
        (4, "class Store: async def load("),
        (5, "class Store: async def load: def inner():"),
        (6, "class Store: async def load("),
        (7, "class Store(Base):"),
        (8, "def main():"),
        (9, ""),
    ],
)
def test_a_hunk_names_the_definitions_around_its_change(marker, scope):
    (hunk,) = hunks(SOURCE, SOURCE.replace(f"# {marker}", "# changed"))
    assert hunk.scope == scope


def test_a_removed_line_takes_its_scope_from_the_old_text():
    (hunk,) = hunks("def f():\n    a()\n    b()\nx = 1\n", "def f():\n    a()\nx = 1\n")
    assert hunk.scope == "def f():"


def test_other_files_are_scoped_by_the_last_line_in_the_margin():
    old = "int main(void)\n{\n    return 0;\n}\n"
    assert hunks(old, old.replace("0", "1"), "main.c")[0].scope == "int main(void)"


def test_near_changes_share_a_hunk_and_far_ones_do_not():
    old = numbered("x", 40)
    new = old.replace("= 5\n", "= five\n").replace("= 12\n", "= twelve\n").replace("x_20 = 20\n", "")
    assert [hunk.header for hunk in hunks(old, new)] == ["@@ -3,14 +3,14 @@", "@@ -18,7 +18,6 @@"]


def test_lines_carry_their_numbers_on_each_side():
    (hunk,) = hunks("a\nb\n", "a\nc\nd")
    assert list(hunk.lines()) == [(" ", 1, 1, "a"), ("-", 2, 0, "b"), ("+", 0, 2, "c"), ("+", 0, 3, "d")]
    assert hunk.unterminated == (3,)


def test_only_a_line_feed_ends_a_line():
    assert lines_of("a\rb\x0c\u2028c\r\nd".encode()) == ["a\rb\x0c\u2028c\r\n", "d"]
