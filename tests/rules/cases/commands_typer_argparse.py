from textwrap import dedent

from tests.rules.cases.commands import ERROR, breaks, group, same, script, typer, varied


def parser(*lines, made="argparse.ArgumentParser()", before="", parse="p.parse_args()"):
    body = "".join(f"    {each}\n" for each in (f"p = {made}", *lines, parse))
    return script(f"import argparse\n{dedent(before)}\ndef main():\n{body}")


def adds(*arguments, **keywords):
    return parser(*(f"p.add_argument({each})" for each in arguments), **keywords)


def subparsers(*names, made="p.add_subparsers()"):
    return parser(f"s = {made}", *(f"s.add_parser({each})" for each in names))


SUBCLASS = """
    class P(argparse.ArgumentParser):
        def __init__(self):
            super().__init__()
            self.add_argument($)
"""
SCRIPT = """#!python
import argparse
if __name__ == '__main__':
    p = argparse.ArgumentParser()
    p.add_argument($)
    p.parse_args()
"""

CASES = [
    breaks(
        "typer: an option", typer("dry_run: bool = False"), typer(""), "launch --dry-run", "`--no-dry-run`"
    ),
    breaks(
        "typer: a short flag", *varied(typer, "a: str = typer.Option('', '--a'$)", ", '-a'", ""), "launch -a"
    ),
    breaks(
        "typer: now required",
        *varied(typer, "a: Annotated[str, typer.Option()]$", " = ''", ""),
        "launch --a",
        "now required",
    ),
    breaks(
        "typer: a default lost",
        typer("a: str = ''"),
        typer("b: str = '', c: Annotated[str, typer.Option('--x')] = ''"),
        "launch --a",
    ),
    breaks(
        "typer: a new argument",
        typer(""),
        typer("ctx: typer.Context, task: str"),
        "launch",
        "now needs 1 argument",
    ),
    breaks(
        "typer: a choice",
        *(
            typer("a: Optional[T] = None", f"class T(str, enum.Enum):\n  A = 'a'\n  {e}")
            for e in ("B = 'b'", "")
        ),
        "launch --a",
    ),
    breaks(
        "typer: a group",
        *(
            typer("", f"jobs = typer.Typer()\njobs.command()(other)\nmain.add_typer(jobs, name='{e}')")
            for e in ("jobs", "job")
        ),
        "jobs",
    ),
    same(
        "typer: moved into Annotated",
        typer("a: str = typer.Option('', '-a')"),
        typer("b: Annotated[str, typer.Option('-a')] = ''"),
    ),
    breaks("argparse: an option", adds("'--a'", "'--b'"), adds("'--b'"), "--a"),
    breaks(
        "argparse: a choice",
        *varied(adds, "'mode', choices=[$]", "'x', 'y'", "'x'"),
        "",
        "`demo y` now fails",
    ),
    breaks("argparse: a flag takes a value", adds("'--a', action='store_true'"), adds("'--a'"), "--a"),
    breaks("argparse: now required", adds("'--a'"), adds("'--a', required=True"), "--a"),
    breaks("argparse: an argument is needed", adds("'a', nargs='?'"), adds("'a'"), ""),
    breaks("argparse: an alias", subparsers("'list', aliases=['ls']"), subparsers("'list'"), "ls"),
    breaks(
        "argparse: a command is needed",
        subparsers("'a'"),
        subparsers("'a'", made="p.add_subparsers(required=True)"),
        "",
    ),
    breaks(
        "argparse: a subclass",
        *(
            parser(
                made="P()",
                before=SUBCLASS.replace("$", e),
            )
            for e in ("'--a'", "'--b'")
        ),
        "--a",
    ),
    breaks(
        "argparse: a helper no longer called",
        *(
            parser(e, before="def common(p): p.add_argument_group().add_argument('--a')")
            for e in ("common(p)", "pass")
        ),
        "--a",
    ),
    breaks(
        "argparse: a parent",
        *(
            parser(
                made="argparse.ArgumentParser(parents=[base])",
                before=f"base = argparse.ArgumentParser(add_help=False)\nbase.add_argument({e})",
            )
            for e in ("'--a'", "'--b'")
        ),
        "--a",
    ),
    breaks(
        "argparse: no abbreviations",
        *(
            adds(e, made="argparse.ArgumentParser(allow_abbrev=False)")
            for e in ("'--retry'", "'--retry-all'")
        ),
        "--retry",
    ),
    breaks(
        "argparse: a script file",
        *({".data/scripts/demo": SCRIPT.replace("$", e)} for e in ("'--a'", "'--b'")),
        "--a",
    ),
    breaks(
        "argparse: unknown options are left over",
        adds("'--a'"),
        adds(parse="p.parse_known_args()"),
        "--a",
        policy=ERROR,
    ),
    same("argparse: still an abbreviation", adds("'--retry'"), adds("'--retry-all'")),
    same("argparse: choices become commands", adds("'mode', choices=['a', 'b']"), subparsers("'a'", "'b'")),
    same("argparse: commands become choices", subparsers("'a'", "'b'"), adds("'mode', choices=['a', 'b']")),
    same("argparse: handed to a third party", adds("'--a'"), parser("lib.extend(p)", before="import lib")),
    same(
        "argparse: an earlier parser takes it",
        adds("'--a'", "'--b'", "'--c'"),
        parser(
            "q = argparse.ArgumentParser()",
            "q.add_argument('--a')",
            "q.parse_known_args()",
            "p.add_argument('--b')",
            "p.add_argument('--c')",
        ),
    ),
    same("a parser that no script runs", *(group(tool=adds(e)["pkg/cli.py"]) for e in ("'--a'", "'--b'"))),
]
