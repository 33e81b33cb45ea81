"""What we read of an application must be what its framework builds from the same source."""

import sys
import types
from textwrap import dedent

import pytest

from tests.checks.interfaces import oracle
from tests.checks.interfaces.facts import read_commands, read_routes
from tests.rules.cases.commands import script
from tests.support.comparing import compared
from tests.support.wheels import WheelSpec

CLICK = """
    import copy, enum, functools
    import click

    class Tier(enum.Enum):
        LOW = 'low'
        HIGH = 'high'

    class Aliased(click.Group):
        def command(self, *args, aliases=(), **kwargs):
            def register(function):
                made = super(Aliased, self).command(*args, **kwargs)(function)
                for alias in aliases:
                    self.add_command(made, alias)
                return made
            return register

    def logged(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper

    def completion():
        return {'shell_complete': print} if click.__name__ else {}

    needed = functools.partial(click.option, required=True)
    SHARED = [click.option('--tier', type=click.Choice([each.value for each in Tier])), needed('-n', '--name')]

    def shared(function):
        return functools.reduce(lambda result, option: option(result), SHARED, function)

    @click.group(cls=Aliased)
    @click.version_option('1', '-V')
    def main(): ...

    @main.command(aliases=['up'])
    @click.argument('task', **completion())
    @click.argument('rest', nargs=-1)
    @logged
    @shared
    @click.option('--spot/--no-spot', '-s/-S')
    @click.option('-v', count=True)
    @click.option('--fast', 'speed', flag_value='fast')
    @click.confirmation_option()
    def launch_now(**options): ...

    @main.group
    def jobs(): ...

    for verb in ('pause', 'resume'):
        jobs.add_command(click.Command(verb, params=[click.Option([f'--{verb}-all'], is_flag=True)]))
    main.add_command(copy.copy(jobs), 'job')
"""
TYPER = """
    import enum
    from pathlib import Path
    from typing import Annotated, Optional
    import typer

    class Tier(str, enum.Enum):
        LOW = 'low'
        HIGH = 'high'

    Yes = Annotated[bool, typer.Option('--yes', '-y')]
    main, jobs, extra = typer.Typer(), typer.Typer(name='jobs'), typer.Typer()

    @main.callback()
    def start(ctx: typer.Context, verbose: int = typer.Option(0, '-v', count=True)): ...

    @main.command()
    def launch_now(task: Path, rest: Optional[list[str]] = typer.Argument(None), yes: Yes = False): ...

    @jobs.command('ls')
    def listing(name: Annotated[str, typer.Option()], tier: 'Tier' = Tier.LOW, dry_run: bool = False): ...

    @extra.command()
    def merged(size: int = typer.Option(..., '--size'), keep: bool = typer.Option(True, '--keep/--drop')): ...

    main.add_typer(jobs)
    main.add_typer(jobs, name='job')
    main.add_typer(extra)
"""
ARGPARSE = """
    import argparse

    class Parser(argparse.ArgumentParser):
        def __init__(self, **settings):
            argparse.ArgumentParser.__init__(self, **settings)
            self.add_argument('--debug', action='store_true')

    class Launch:
        name = 'launch'
        def register(self, commands):
            parser = commands.add_parser(self.name, aliases=['up'], parents=[COMMON])
            parser.add_argument('task')
            parser.add_argument('rest', nargs=argparse.REMAINDER)
            self.more(parser.add_mutually_exclusive_group())
        def more(self, group):
            group.add_argument('--spot', action=argparse.BooleanOptionalAction)

    class Stop(Launch):
        name = 'stop'
        def register(self, commands):
            commands.add_parser(self.name).add_argument('-n', '--name', required=True)

    COMMON = argparse.ArgumentParser(add_help=False)
    for flag, settings in {'--tier': {'choices': ('low', 'high')}, '-v': dict(action='count')}.items():
        COMMON.add_argument(flag, **settings)

    def build():
        parser = Parser()
        commands = parser.add_subparsers()
        for kind in (Launch, Stop):
            kind().register(commands)
        return parser

    def main():
        build().parse_args()
"""
FASTAPI = """
    import dataclasses, os
    from typing import Annotated, Generic, Optional, TypeVar
    import fastapi
    from fastapi import APIRouter, Body, Cookie, Depends, Header, Query
    from pydantic import BaseModel, ConfigDict, Field, computed_field
    from pydantic.alias_generators import to_camel
    from typing_extensions import NotRequired, TypedDict

    Item = TypeVar('Item')

    class Labels(TypedDict):
        team: str
        note: NotRequired[str]

    @dataclasses.dataclass
    class Disk:
        size: int
        tier: str = 'low'

    class Base(BaseModel):
        model_config = ConfigDict(alias_generator=to_camel)
        user_name: str

    class Task(Base):
        disks: list[Disk] = Field(default_factory=list)
        labels: Annotated[Labels, Field(alias='tags')]
        parent: Optional['Task'] = None

    class Status(BaseModel):
        state: str = Field(serialization_alias='phase')
        secret: str = Field(exclude=True)
        @computed_field
        @property
        def age(self) -> int: ...

    class Page(BaseModel, Generic[Item]):
        items: list[Item]

    class Paging:
        def __init__(self, limit: int = 10, start: int = Query(alias='from')): ...

    def user(x_token: Annotated[str, Header()], session: Optional[str] = Cookie(None)): ...

    jobs = APIRouter(prefix='/jobs', dependencies=[Depends(user)])

    @jobs.post('/{name}', response_model=Status)
    def launch(name: str, task: Task, request: fastapi.Request, dry: bool = False): ...

    @jobs.get('')
    async def listing(paging: Annotated[Paging, Depends()], tags: list[str] = Query([])) -> Page[Status]: ...

    def move(disk: Disk, force: bool = Body(False)): ...

    def create(version='v1'):
        app = fastapi.FastAPI()
        app.include_router(jobs, prefix=os.environ.get('WHEELGATE_TEST_PREFIX', '/api') + f'/{version}')
        app.add_api_route('/move', move, methods=['PUT'])
        return app
"""
FLASK = """
    from flask import Blueprint, Flask
    from flask.views import MethodView

    jobs, logs = Blueprint('jobs', __name__, url_prefix='/jobs/'), Blueprint('logs', __name__, url_prefix='/l')

    @jobs.route('/<int:number>', methods=['GET', 'delete'])
    @jobs.post('launch')
    def job(number=0): ...

    @logs.get('/')
    def tail(): ...

    class Users(MethodView):
        def get(self): ...
        def put(self): ...

    def create():
        app = Flask(__name__)
        jobs.register_blueprint(logs, url_prefix='/logs')
        app.register_blueprint(jobs)
        app.add_url_rule('/users', view_func=Users.as_view('users'))
        return app
"""


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """The module as Python runs it, and the wheel that holds it."""

    def load(source):
        monkeypatch.setitem(sys.modules, "application", module := types.ModuleType("application"))
        exec(dedent(source), vars(module))
        return module, WheelSpec(script(source)).write(tmp_path)

    return load


@pytest.mark.parametrize(
    ("source", "name"),
    [(CLICK, "main"), (TYPER, "main"), (ARGPARSE, "build")],
    ids=["click", "typer", "argparse"],
)
def test_commands_are_those_that_the_framework_builds(source, name, loaded):
    module, wheel = loaded(source)

    with compared(wheel, wheel) as comparison:
        assert read_commands(comparison.new, "demo") == oracle.command_facts("demo", getattr(module, name))


@pytest.mark.parametrize("source", [FASTAPI, FLASK], ids=["fastapi", "flask"])
def test_routes_are_those_that_the_framework_serves(source, loaded):
    module, wheel = loaded(source)

    with compared(wheel, wheel) as comparison:
        assert read_routes(comparison.new) == oracle.route_facts(module.create)
