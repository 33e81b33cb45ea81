"""What is said besides findings, and how much is read to say it."""

import pytest

from tests.rules.cases import commands, protobuf, routes
from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.engine.runner import notes_on, release_notes_on, run_rules


@pytest.fixture
def pair(tmp_path):
    return lambda old, new: compared(
        WheelSpec(old).write(tmp_path / "a"), WheelSpec(new).write(tmp_path / "b")
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (commands.group(commands.STOP), commands.group(commands.PLUGINS), "still has `demo stop`"),
        (commands.launch(commands.YES), commands.launch("lib.ask()", before="import lib"), "`lib.ask()`"),
        (commands.launch(), commands.script("import fire\ndef main(): fire.Fire()"), "no longer seen to run"),
        (
            commands.launch(),
            commands.group("def f(n): [f(n) for _ in range(99) for _ in range(99)]\nf(1)"),
            "too long",
        ),
        (routes.app(routes.STOP), routes.app(routes.PLUGINS), "still has `POST /stop`"),
        (routes.app(routes.PLUGINS), routes.app(routes.STOP + routes.PLUGINS), "Read only in part"),
        (protobuf.generated(protobuf.service()), {"pkg/a_pb2.py": "DESCRIPTOR = load()"}, "still has `p.S`"),
    ],
)
def test_what_cannot_be_read_is_said_and_not_called_gone(old, new, words, pair):
    with pair(old, new) as comparison:
        rules = {each.rule for each in run_rules(comparison, {})}
        assert words in " ".join(each.text for each in notes_on(comparison))
    assert rules.isdisjoint({"command-changed", "route-changed", "protobuf-changed"})


def test_additions_are_release_notes(pair):
    old = commands.launch() | routes.app("")
    new = commands.launch(commands.YES) | routes.app(routes.STOP)
    new["pkg/cli.py"] += "\n" + commands.STOP + "main.add_command(launch, 'up')"

    with pair(old, new) as comparison:
        added = [(e.area, e.text) for e in release_notes_on(comparison) if e.area in ("Commands", "Routes")]

    assert added == [
        ("Commands", "The option `demo launch --yes`"),
        ("Commands", "The command `demo stop`"),
        ("Commands", "The command `demo up`"),
        ("Routes", "The route `POST /stop`"),
    ]


def test_routes_that_share_a_model_share_a_cause(pair):
    more = "@app.post('/start')\ndef start(body: Body): ..."
    old, new = (routes.takes("body: Body", routes.model(*fields) + more) for fields in ([], ["a: int"]))

    with pair(old, new) as comparison:
        causes = [each.cause for each in run_rules(comparison, {}) if each.rule == "route-changed"]

    assert causes == ["`Body.a` is new and required."] * 2


def test_a_finding_points_at_the_command_and_not_at_its_wrapper(pair):
    wrapper = "import functools\ndef logged(f):\n    return functools.wraps(f)(lambda: f())"
    sides = (
        commands.launch(*options, "log.logged", before="from pkg import log", log=wrapper)
        for options in ([commands.YES], [])
    )

    with pair(*sides) as comparison:
        paths = [each.path for each in run_rules(comparison, {}) if each.rule == "command-changed"]

    assert paths == ["pkg/cli.py"]
