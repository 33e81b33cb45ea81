from textwrap import dedent

from tests.rules.table import fires, quiet

RULE = "command-changed"


def script(text, **others):
    modules = {f"pkg/{name}.py": content for name, content in others.items()}
    entry = "[console_scripts]\ndemo = pkg.cli:main\n"
    return {".dist-info/entry_points.txt": entry, "pkg/__init__.py": "", "pkg/cli.py": text, **modules}


def group(text="", made="@click.group()", before="", **others):
    return script(f"import click\n{dedent(before)}\n{made}\ndef main(): ...\n{dedent(text)}", **others)


def launch(*decorators, before="", **others):
    lines = "".join(
        f"@{each if '.' in each.partition('(')[0] or '(' not in each else 'click.' + each}\n"
        for each in decorators
    )
    return group(f"@main.command()\n{lines}def launch(**options): ...", before=before, **others)


def typer(parameters, before=""):
    head = "import enum, typer\nfrom typing import *\nmain = typer.Typer()\n@main.command()\ndef other(): ..."
    return script(f"{head}\n{dedent(before)}\n@main.command()\ndef launch({parameters}): ...")


def breaks(title, old, new, subject, says=(), **keywords):
    return fires(RULE, title, old, new, f"demo {subject}".strip(), says=says, **keywords)


def same(title, old, new):
    return quiet(RULE, title, old, new)


def varied(build, template, *fillings):
    return (build(template.replace("$", each)) for each in fillings)


YES = "option('--yes', '-y', is_flag=True)"
ERROR = {"rules": {RULE: "error"}}
SHARED = """
    def common(function):
        for option in reversed([$]):
            function = option(function)
        return function
"""
LAZY = """
    import importlib
    class Lazy(click.Group):
        def __init__(self, *args, table=None, **kwargs):
            super().__init__(*args, **kwargs)
            self.table = table or {}
        def list_commands(self, ctx):
            return super().list_commands(ctx) + sorted(self.table.keys())
        def get_command(self, ctx, name):
            if name in self.table:
                module, attribute = self.table[name].rsplit('.', 1)
                return getattr(importlib.import_module(module), attribute)
            return super().get_command(ctx, name)
"""
PLUGINS = """
from importlib.metadata import entry_points
for each in entry_points(group='demo'):
    main.add_command(each.load())
"""
STOP = "@main.command()\ndef stop(): ...\n"


def lazily(option):
    command = f"import click\n@click.command()\n{option}\ndef launch(**options): ..."
    return group(made="@click.group(cls=Lazy, table={'launch': 'pkg.run.launch'})", before=LAZY, run=command)


CASES = [
    breaks(
        "an option",
        launch(YES, "argument('task')"),
        launch("argument('task')"),
        "launch --yes",
        "`demo launch TASK --yes` now fails",
    ),
    breaks("an error by policy", launch(YES), launch(), "launch --yes", severity="error", policy=ERROR),
    breaks("a short flag", launch(YES), launch("option('--yes', is_flag=True)"), "launch -y"),
    breaks(
        "half of a switch",
        launch("option('--a/--no-a')"),
        launch("option('--a', is_flag=True)"),
        "launch --no-a",
    ),
    breaks(
        "a flag takes a value",
        launch(YES),
        launch("option('--yes', '-y')"),
        "launch --yes",
        "now needs a value",
    ),
    breaks(
        "a value no longer",
        launch("option('--yes')"),
        launch(YES),
        "launch --yes",
        "`demo launch --yes VALUE`",
    ),
    breaks(
        "now required",
        launch("option('--a')"),
        launch("option('--a', required=True)"),
        "launch --a",
        "`demo launch` now fails",
    ),
    breaks("new and required", launch(), launch("option('--a', required=True)"), "launch --a"),
    breaks(
        "a choice",
        *varied(launch, "option('--a', type=click.Choice([$]))", "'x', 'y'", "'x'"),
        "launch --a",
        "`demo launch --a y`",
    ),
    breaks(
        "text to integer",
        launch("option('--a')"),
        launch("option('--a', type=int)"),
        "launch --a",
        "only integers",
    ),
    breaks("one more argument", launch(), launch("argument('task')"), "launch", "now needs 1 argument"),
    breaks(
        "fewer arguments",
        launch("argument('a', nargs=-1)"),
        launch("argument('a', required=False)"),
        "launch",
        "`demo launch ARG ARG`",
    ),
    breaks(
        "swapped arguments",
        launch("argument('a')", "argument('b')"),
        launch("argument('b')", "argument('a')"),
        "launch",
        "`A B` → `B A`",
    ),
    breaks(
        "a renamed command",
        launch(),
        group("@main.command('start')\ndef launch(): ..."),
        "launch",
        "`demo launch` now fails",
    ),
    breaks("an alias", group(STOP + "main.add_command(stop, 'halt')"), group(STOP), "halt", "The alias"),
    breaks(
        "a group needs a command",
        group(STOP, "@click.group(invoke_without_command=True)"),
        group(STOP),
        "",
        "needs a subcommand",
    ),
    breaks(
        "-h",
        group(STOP, "@click.group(context_settings={'help_option_names': ['-h', '--help']})"),
        group(STOP),
        "-h",
    ),
    breaks(
        "a shared decorator",
        *(launch("common", before=SHARED.replace("$", e)) for e in (f"click.{YES}", "")),
        "launch --yes",
    ),
    breaks(
        "a list in another module",
        *(
            launch(
                "flags.YES", before="from pkg import flags", flags=f"import click\nYES = click.option({e})"
            )
            for e in ("'--yes'", "'--ok'")
        ),
        "launch --yes",
    ),
    breaks(
        "a constant in another module",
        *(launch("option(c.NAME)", before="from pkg import c", c=f"NAME = {e}") for e in ("'--a'", "'--b'")),
        "launch --a",
    ),
    breaks(
        "an enum's member",
        *(
            launch(
                "option('--a', type=click.Choice([e.value for e in T]))",
                before="from pkg.t import T",
                t=f"import enum\nclass T(enum.Enum):\n  A = 'a'\n  {e}",
            )
            for e in ("B = 'b'", "")
        ),
        "launch --a",
    ),
    breaks(
        "commands made in a loop",
        *varied(group, "for name in [$]:\n    @main.command(name)\n    def run(): ...", "'a', 'b'", "'a'"),
        "b",
    ),
    breaks("a lazy group", lazily(f"@click.{YES}"), lazily(""), "launch --yes"),
    breaks(
        "a module that registers itself",
        *(group("from pkg import more", more=f"from pkg.cli import main\n{e}") for e in (STOP, "")),
        "stop",
    ),
    breaks(
        "a module no longer imported",
        *(group(e, more=f"from pkg.cli import main\n{STOP}") for e in ("from pkg import more", "")),
        "stop",
    ),
    breaks("beside plugins", group(STOP + PLUGINS), group(PLUGINS), "stop"),
    breaks(
        "beside a third party's decorator",
        *(launch("log.verbosity()", *e, before="import log") for e in ([YES], [])),
        "launch --yes",
    ),
    same("an option added", launch(), launch(YES)),
    same("an option with a default", launch(), launch("option('--a', required=True, default=1)")),
    same("a renamed argument", launch("argument('a')"), launch("argument('b')")),
    same("a renamed function", launch(), group("@main.command('launch')\ndef start(): ...")),
    same(
        "the name that older clicks give",
        group("@main.command()\ndef run_cmd(): ..."),
        group("@main.command('run-cmd')\ndef run(): ..."),
    ),
    same(
        "choices in any case",
        launch("option('--a', type=click.Choice(['X']))"),
        launch("option('--a', type=click.Choice(['x'], case_sensitive=False))"),
    ),
    same(
        "choices from elsewhere",
        launch("option('--a', type=click.Choice(['x']))"),
        launch("option('--a', type=click.Choice(lib.names()))", before="import lib"),
    ),
    same("moved into a decorator", launch(YES), launch("common", before=SHARED.replace("$", f"click.{YES}"))),
    same("moved into a third party's decorator", launch(YES), launch("lib.confirm()", before="import lib")),
    same("moved into a lazy group", launch(YES), lazily(f"@click.{YES}")),
    same("moved into plugins", group(STOP), group(PLUGINS)),
    same(
        "moved to a framework that we do not know", launch(), script("import fire\ndef main(): fire.Fire()")
    ),
    same("moved to typer", launch("option('--size', type=int)"), typer("size: int = 1")),
    breaks(
        "unknown options are let through",
        launch(YES),
        group("@main.command(context_settings=dict(ignore_unknown_options=True))\ndef launch(): ..."),
        "launch --yes",
        severity="notice",
    ),
]
