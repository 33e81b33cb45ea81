"""Commands that get to their group in roundabout ways."""

from tests.rules.cases.commands import PLUGINS, STOP, YES, breaks, group, same, script
from tests.rules.cases.commands_typer_argparse import adds, parser, subparsers

HELPER = "def subcommand(function):\n    return main.command()(function)\nfrom pkg import more"
DISCOVERY = """
    import importlib, pkgutil
    from pkg import plugins
    for found in pkgutil.iter_modules(plugins.__path__):
        main.add_command(importlib.import_module(f'pkg.plugins.{found.name}').command, found.name)
"""
PIPED = "class Piped(click.Group):\n    def get_command(self, ctx, name): ..."
OWN = """
    class Own(click.Group):
        def __init__(self, **settings):
            super().__init__(**settings)
            self.params = [*self.params, click.Option([$])]
"""
ALIASED = """
    class Aliased(click.Group):
        aliases = {$}
        def get_command(self, ctx, name):
            return super().get_command(ctx, self.aliases.get(name, name))
"""
KINDS = "KINDS = {'x': 1}\ndef kind(f):\n    KINDS[f.__name__] = f\n@kind\ndef y(): ..."
SINGLE = "import typer\nmain = typer.Typer()\n@main.command()\ndef greet(name: str): ...\n"
REGISTRY = "for each in registry.COMMANDS: s.add_parser(each.__name__)"


def helped(text):
    return group(HELPER, more=f"from pkg.cli import subcommand\n{text}")


def discovered(*decorators):
    command = "import click\n@click.command()\n{}\ndef command(**options): ..."
    plugins = {f"pkg/plugins/p{number}.py": command.format(each) for number, each in enumerate(decorators)}
    return group(DISCOVERY) | {"pkg/plugins/__init__.py": ""} | plugins


def piped(name):
    return group(f"@main.command({name!r})\ndef run(): ...", "@click.group(cls=Piped)", PIPED)


CASES = [
    breaks(
        "a branch by class",
        *(
            parser(f"if isinstance({e}(), A): p.add_argument('--a')", before="class A: ...\nclass B: ...")
            for e in "AB"
        ),
        "--a",
    ),
    breaks(
        "an alias in a table",
        *(group(STOP, "@click.group(cls=Aliased)", ALIASED.replace("$", e)) for e in ("'halt': 'stop'", "")),
        "halt",
    ),
    same(
        "an alias for the old name",
        group(STOP.replace("stop", "halt")),
        group(STOP, "@click.group(cls=Aliased)", ALIASED.replace("$", "'halt': 'stop'")),
    ),
    breaks(
        "a table of dataclasses",
        *(
            parser(
                "for o in [Flag($)]: p.add_argument(o.name)".replace("$", e),
                before="@dataclass\nclass Flag:\n  name: str",
            )
            for e in ("'--a'", "name='--b'")
        ),
        "--a",
    ),
    same(
        "choices from a registry",
        adds("'--a', choices=['x', 'y']"),
        adds("'--a', choices=list(r.KINDS)", before="from pkg import r") | {"pkg/r.py": KINDS},
    ),
    same(
        "declared in either branch",
        adds("'a'"),
        parser("if lib.on: p.add_argument('a')", "else: p.add_argument('a', nargs='+')", before="import lib"),
    ),
    breaks("typer: a second command", *(script(SINGLE + e) for e in ("", STOP)), "", "`demo NAME` now fails"),
    same("moved into a plugin of its own", group(STOP + PLUGINS), group(PLUGINS, extra="NAME = 'stop'")),
    breaks("named elsewhere as before", *(group(f"{e}{PLUGINS}STATE = 'stop'") for e in (STOP, "")), "stop"),
    breaks("the wheel's own decorator", helped("@subcommand\ndef stop(): ..."), helped(""), "stop"),
    same("moved under the wheel's own decorator", group(STOP), helped("@subcommand\ndef stop(): ...")),
    breaks("an option of a discovered module", discovered(f"@click.{YES}"), discovered(""), "p0 --yes"),
    breaks("a discovered module", discovered("", ""), discovered(""), "p1"),
    breaks(
        "imported by a package",
        *(
            group("import pkg.sub")
            | {"pkg/sub/__init__.py": each, "pkg/sub/more.py": f"from pkg.cli import main\n{STOP}"}
            for each in ("from . import more", "")
        ),
        "stop",
    ),
    breaks(
        "a subclass sets its parameters",
        *(group(made="@click.group(cls=Own)", before=OWN.replace("$", e)) for e in ("'--a'", "'--b'")),
        "--a",
    ),
    breaks("an alias in a name", piped("list | ls"), piped("list"), "ls"),
    same("an alias added to a name", piped("list"), piped("list | ls")),
    same(
        "moved into a registry",
        subparsers("'stop'"),
        parser("s = p.add_subparsers()", REGISTRY, before="from pkg import registry")
        | {"pkg/registry.py": "COMMANDS = []"},
    ),
]
