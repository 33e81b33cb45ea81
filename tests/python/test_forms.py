"""Each sample stands under the oldest Python that compiles it. Those from 3.1 to 3.5 follow the changelogs."""

import sys

import pytest

from wheelgate.python.parsing import parse
from wheelgate.python.summary.file import summarise
from wheelgate.wheel.contents import UnreadableError

SAMPLES = {
    (2, 7): [
        "print('a')",
        "from __future__ import print_function\nprint('a', end='')",
        "f(a, *b, **c)",
        "f(*b, c=1)",
        "def f(a, b=(1,), *c, **d): pass",
        "def f(a,): pass",
        "f(lambda *a: 1, 2)",
        "with a as b, c as d: pass",
        "with (a) as b, (c): pass",
        "with (\n  a\n) as b: pass",
        "with a as (b, c): pass",
        "with (a, b): pass",
        "with a(')') as b, (c) as d: pass",
        "@a.b.c(d)\ndef f(): pass",
        "try: pass\nexcept (A, B): pass",
        "x = br'a', 0xFF, 1e5, True, '1_0'",
        "for a in b:\n  try: pass\n  finally:\n    for c in d: continue",
        "match = type = lazy = 1",
    ],
    (3, 0): [
        "def f(*, a): pass",
        "def f(a: int): pass",
        "def f() -> int: pass",
        "def f():\n  a = 1\n  def g(): nonlocal a",
        "a, *b = c",
        "class C(metaclass=M): pass",
        "raise A from b",
        "print('a', end='')",
    ],
    (3, 3): ["def f(): yield from a", "x = rb'a'"],
    (3, 5): [
        "a @ b",
        "async def f(): await a",
        "[*a, b]",
        "{**a}",
        "f(*a, b)",
        "f(**a, b=1)",
        "x[(*a, b)]",
        "x = *a, b",
        "def f(): return (*a, b)",
        "def f(): return ((a), *b)",
        "for x in (*a, *b): pass",
    ],
    (3, 6): [
        "f'{a}'",
        "f'a={a!r}'",
        "f'a={a} {{a=}}'",
        "f'{a:{b}=}'",
        "f'{a==b}'",
        "f'{a[\"b\"]}' f\"{a['b']}\"",
        "f'''{a['b']}\n{c\n}'''",
        "f'\\n{a:#x}\\t{\"#\"}'",
        "f'{a:\\n>3}'",
        "f'{f\"{a}\"}'",
        "f'{a:=5}'",
        "(f'{a}'  # it's fine\n f'{b[\"c\"]}')",
        "x: int = (1, 2)",
        "1_000",
        "0x_FF",
        "def f(*a,): pass",
        "def f(*, a=1,): pass",
        "def f(\n  **a,  # why\n): pass",
        "async def f(): yield",
        "async def f(): [a async for a in b]",
    ],
    (3, 7): ["from __future__ import annotations"],
    (3, 8): [
        "(a := 1)",
        "x[(a := 1)]",
        "x[(a := 1\n  # why\n)]",
        "{(a := 1), 2}",
        "[a := 1, 2]",
        "def f(a, /): pass",
        "lambda a, /: 1",
        "f'{a=}'",
        "f'é { a.b(\"c\") = !s:>3}'",
        "def f(): return *a, b",
        "def f(): return (a), *b",
        "def f(): yield a, *b",
        "x: tuple = 1, 2",
        "for a in b:\n  try: pass\n  finally: continue",
    ],
    (3, 9): [
        "@a[0].b\ndef f(): pass",
        "@a().b\nclass C: pass",
        "with (a as b): pass",
        "with (\n  a,  # as (\n  c as d,\n): pass",
        "for x in *a, *b: pass",
        "x += *a, b",
        "{a := 1, 2}",
        "{a := b for b in c}",
    ],
    (3, 10): ["match a:\n  case -1: pass", "x[a := 1]", "x[b, a := 1]"],
    (3, 11): [
        "try: pass\nexcept* A: pass",
        "x[*a]",
        "x['é', *a]",
        "def f(*a: *T): pass",
        "async def f(): [[a async for a in b] for b in c]",
    ],
    (3, 12): [
        "type A = int",
        "def f[T](): pass",
        "class C[*T]: pass",
        "f'{a['b']}'",
        "f'{\"\\n\".join(a)}'",
        "f'{a\n}'",
        "f'''{a  # why\n}'''",
        "f'{a:{b['c']}}'",
        "f'{f'{a}'}'",
        "f'{\"it's\"}'",
    ],
    (3, 13): ["def f[T = int](): pass"],
    (3, 14): ["t'{a}'", "try: pass\nexcept A, B: pass"],
    (3, 15): ["lazy import a", "[*a for a in b]", "{**a for a in b}", "match a:\n  case +1: pass"],
}


@pytest.mark.parametrize(("since", "text"), [(since, text) for since in SAMPLES for text in SAMPLES[since]])
def test_a_form_is_dated_or_else_unreadable(since, text):
    if since > sys.version_info:
        with pytest.raises(UnreadableError):
            parse(text)
    else:
        form = summarise(text.encode()).syntax
        assert (form.since if form else (2, 7)) == since


def test_the_first_use_of_the_newest_form_is_named():
    text = "f'{a}'\nx = [\n  (a := 1),\n]\n(b := 2)\n"

    assert summarise(text.encode()).syntax == ((3, 8), "an assignment expression (`:=`)", 3)
