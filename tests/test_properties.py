"""What must hold for any wheel. The wheels are assembled from the rule tables' own fixtures."""

import ast
import tempfile
import textwrap
import warnings
import zipfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import wheelgate
from tests.rules.test_tables import CASES
from tests.support.comparing import findings_between
from tests.support.wheels import write_zip
from wheelgate.report.json import load_report, render_json

quick = settings(max_examples=80)
SMALL = [
    case for case in CASES if sum(map(len, [*case.old.files.values(), *case.new.files.values()])) < 20_000
]


@st.composite
def pairs(draw):
    """The files and requirements of a few cases together, so that rules meet each other's fixtures."""
    first, *others = draw(st.lists(st.sampled_from(SMALL), min_size=1, max_size=3))

    def mixed(side):
        specs = [getattr(case, side) for case in (*others, first)]
        files = {path: content for spec in specs for path, content in spec.files.items()}
        # Two fixtures may put the same installed path in different places.
        files = {path: content for path, content in files.items() if not path.startswith(".data/p")}
        return specs[-1].but(files=files, requires=tuple(line for spec in specs for line in spec.requires))

    return mixed("old"), mixed("new")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    root = tmp_path_factory.mktemp("properties")
    return lambda: Path(tempfile.mkdtemp(dir=root))


def reformatted(path, content):
    if not path.endswith(".py") or not isinstance(content, str):
        return content
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text := textwrap.dedent(content))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return content
    return (text + "\n\n# A comment.\n").replace("\n", "\r\n").encode()


@quick
@given(pairs())
def test_a_wheel_against_itself_is_clean(scratch, pair):
    wheel = pair[1].write(scratch())

    assert findings_between(wheel, wheel) == []


@quick
@given(pairs(), st.randoms(use_true_random=False))
def test_order_and_compression_change_nothing(scratch, pair, random):
    def shuffled(spec):
        spec = spec.but(requires=tuple(random.sample(spec.requires, len(spec.requires))))
        members = list(spec.members().items())
        random.shuffle(members)
        return write_zip(scratch() / spec.filename, dict(members), zipfile.ZIP_STORED)

    assert findings_between(*map(shuffled, pair)) == findings_between(
        *(spec.write(scratch()) for spec in pair)
    )


@quick
@given(pairs())
def test_formatting_changes_nothing(scratch, pair):
    old, new = pair
    assume(not new.tampered)  # A RECORD that is spelled out holds for one layout only.
    restyled = new.but(files={path: reformatted(path, content) for path, content in new.files.items()})

    plain, other = (findings_between(old.write(scratch()), spec.write(scratch())) for spec in (new, restyled))

    assert [(f.rule, f.subject, f.severity) for f in other] == [
        (f.rule, f.subject, f.severity) for f in plain
    ]


@quick
@given(pairs())
def test_the_version_is_not_in_the_fingerprint(scratch, pair):
    old, new = pair

    first, second = (
        findings_between(old.write(scratch()), new.but(version=version).write(scratch())) for version in "23"
    )

    assert [each.fingerprint for each in first] == [each.fingerprint for each in second]


@quick
@given(pairs())
def test_a_report_survives_json(scratch, pair):
    old, new = (spec.write(scratch()) for spec in pair)
    report, saved = wheelgate.check(new, old), scratch() / "report.json"

    saved.write_text(render_json(report))

    assert load_report(saved) == report
