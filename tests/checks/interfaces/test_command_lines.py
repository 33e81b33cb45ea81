"""A command is reported exactly when the real framework now refuses a line that it took."""

import sys

import pytest

from tests.rules.cases.commands import script
from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec


def is_accepted(source, line, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["demo", *line.split()])
    exec(source, names := {"__name__": "cli"})
    with pytest.raises(SystemExit) as stop:
        sys.exit(names["main"]())
    return not stop.value.code


def reported(old, new, folder, **keywords):
    wheels = [WheelSpec(script(it), **keywords).write(folder / n) for n, it in (("a", old), ("b", new))]
    return [each for each in findings_between(*wheels) if each.rule == "command-changed"]


def click(choice, settings=""):
    return (
        f"import click\n@click.group({settings})\ndef main(): ...\n"
        f"@main.command()\n@click.option('--tier', type=click.Choice({choice}))\ndef up(tier): ..."
    )


def typer(parameter):
    head = "import enum, typer\nclass Tier(enum.Enum):\n    LOW = 'low'\nmain = typer.Typer()"
    return f"{head}\n@main.command()\ndef other(): ...\n@main.command()\ndef up({parameter}): ..."


def argparse(more):
    head = "import argparse\ndef main():\n    p = argparse.ArgumentParser()\n    p.add_argument('verb')"
    return f"{head}\n    p.add_argument('--tier', choices=['low'], {more})\n    p.parse_args()"


ANY_CASE = "case_sensitive=False"


@pytest.mark.parametrize(
    ("old", "new", "line", "breaks"),
    [
        (click(f"['low'], {ANY_CASE}"), click("['low']"), "up --tier LOW", True),
        (click("['LOW'], False"), click("['LOW'], True"), "up --tier low", True),
        (click(f"['low'], {ANY_CASE}"), click("['low', 'LOW']"), "up --tier Low", True),
        (click("['low']"), click(f"['low'], {ANY_CASE}"), "up --tier low", False),
        (click(f"['low'], {ANY_CASE}"), click(f"['LOW'], {ANY_CASE}"), "up --tier Low", False),
        (click(f"['a'], {ANY_CASE}"), click("['a', 'A']"), "up --tier A", False),
        (click(f"['1'], {ANY_CASE}"), click("['1']"), "up --tier 1", False),
        (
            click(f"['low'], {ANY_CASE}"),
            click("['low']", "context_settings={'token_normalize_func': str.lower}"),
            "up --tier LOW",
            False,
        ),
        (
            typer(f"tier: Tier = typer.Option('low', {ANY_CASE})"),
            typer("tier: Tier = 'low'"),
            "up --tier LOW",
            True,
        ),
        (typer(f"tier: Tier = typer.Argument({ANY_CASE})"), typer("tier: Tier"), "up LOW", True),
        (argparse("type=str.lower"), argparse(""), "up --tier LOW", True),
        (argparse("type=str.lower"), argparse("type=lambda it: it.lower()"), "up --tier LOW", False),
        (typer("dryRun: bool = False"), typer("dryrun: bool = False"), "up --dryRun", True),
        (typer("N: int = 1"), typer("n: int = typer.Option(1, '--N')"), "up --N 2", False),
    ],
)
def test_the_case_of_a_word(old, new, line, breaks, tmp_path, monkeypatch):
    assert is_accepted(old, line, monkeypatch)
    assert is_accepted(new, line, monkeypatch) is not breaks

    found = reported(old, new, tmp_path)

    assert bool(found) is breaks
    assert all(f"`demo {line}` now fails" in each.message.replace("VERB", "up") for each in found)


@pytest.mark.parametrize(
    ("bounds", "breaks"),
    [
        ("<0.27", False),
        ("==0.12.*", False),
        ("~=0.12.1", False),
        ("~=0.12", True),
        ("<1", True),
        ("==0.28.0", True),
    ],
)
def test_typer_lowered_a_flag_before_0_27(bounds, breaks, tmp_path):
    old, new = typer("dryRun: bool = False"), typer("dryrun: bool = False")

    assert bool(reported(old, new, tmp_path, requires=(f"typer{bounds}",))) is breaks
