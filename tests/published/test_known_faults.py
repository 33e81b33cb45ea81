import zipfile
from pathlib import Path

import pytest
import yaml

import wheelgate
from tests.support.published import nightly, published
from tests.support.wheels import write_zip
from wheelgate.globs import matches
from wheelgate.model import SEVERITIES

pytestmark = pytest.mark.published

CASES = yaml.safe_load(Path(__file__).with_name("known_faults.yml").read_text())
REVISION_009 = "sky/schemas/db/global_user_state/009_last_activity_and_launched_at.py"


def is_about(finding, entry):
    rule, subject = entry.split()
    patterns = ["**"] if subject == "*" else [subject, f"{subject}.**", f"{subject}/**"]
    return matches(finding.rule, rule) and any(matches(finding.subject, pattern) for pattern in patterns)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_known_fault(case):
    report = wheelgate.check(published(case["new"]), published(case["old"]))

    wanted = case.get("finds", [])
    assert [entry for entry in wanted if not any(is_about(each, entry) for each in report.findings)] == []
    others = [
        f for f in report.findings if not any(is_about(f, e) for e in wanted + case.get("may-find", []))
    ]
    assert [f for f in others if any(is_about(f, entry) for entry in case.get("never", []))] == []
    assert [f for f in others if SEVERITIES.index(f.severity) < SEVERITIES.index(case["others"])] == []
    assert report.verdict == case.get("verdict", report.verdict)


@pytest.mark.parametrize(
    ("old", "new", "errors"),
    [
        (
            "20250513",
            "20250514",
            ["module-removed sky.utils.context", "module-removed sky.utils.context_utils"],
        ),
        ("20250709", "20250710", []),
        ("20250904", "20250906", []),
        ("20250925", "20250927", [f"migration-added {REVISION_009}"]),
        ("20251019", "20251021", []),
        ("20250909", "20250910", ["dependency-unpinned asyncpg", "dependency-unpinned ray"]),
        ("20251016", "20251017", []),
    ],
)
def test_the_errors_of_a_nightly_and_nothing_else(old, new, errors):
    report = wheelgate.check(nightly(new), nightly(old))

    assert [f"{each.rule} {each.subject}" for each in report.findings if each.severity == "error"] == errors


def test_an_import_hook_that_was_there_before_excuses_no_removal(tmp_path):
    old, gone = nightly("20261009"), "sky/client/sdk_async.py"
    with zipfile.ZipFile(old) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name != gone}
    members["sky/__init__.py"] = members["sky/__init__.py"].replace(b"20261009", b"20261010")

    report = wheelgate.check(write_zip(tmp_path / old.name, members), old)

    removed = [(each.subject, each.severity) for each in report.findings if each.rule == "module-removed"]
    assert removed == [("sky.client.sdk_async", "error")]


@pytest.mark.parametrize(
    ("old", "new", "rule", "subjects"),
    [
        ("optuna-2.10.1-py3", "optuna-3.0.0-py3", "migration-destructive", ["v3.0.0.c", "v3.0.0.d"]),
        ("wiki-0.2.5-py2.py3", "wiki-0.3-py2.py3", "schema-changed", []),
        (
            "django_oauth_toolkit-3.3.0-py3",
            "django_oauth_toolkit-3.4.0-py3",
            "migration-destructive",
            ["0015", "0016", "0018", "0019"],
        ),
    ],
)
def test_harmless_database_steps_are_no_finding(old, new, rule, subjects):
    report = wheelgate.check(published(f"{new}-none-any.whl"), published(f"{old}-none-any.whl"))

    found = [each for each in report.findings if each.rule == rule]
    assert [Path(each.subject).stem.partition("_")[0] for each in found] == subjects
    assert all(each.severity == "warning" for each in found)


@pytest.mark.parametrize(
    ("old", "new", "dependent", "broken"),
    [
        (
            "werkzeug-2.3.7",
            "werkzeug-3.0.0",
            "Flask-2.2.2",
            {"url_parse": "testing.py:10", "url_quote": "app.py:30"},
        ),
        ("click-8.0.4", "click-8.1.0", "black-22.1.0", {"_unicodefun": "black/__init__.py:"}),
        ("click-8.0.4", "click-8.1.0", "black-22.3.0", {}),
        ("httpx-0.27.2", "httpx-0.28.0", "openai-1.55.0", {"Client": "openai/cli/_cli.py:179"}),
    ],
)
def test_known_breaks_of_dependents(old, new, dependent, broken):
    old, new, dependent = (published(f"{each}-py3-none-any.whl") for each in (old, new, dependent))
    Path("wheelgate.yml").write_text(yaml.safe_dump({"profile": "library", "dependents": [str(dependent)]}))

    found = [each for each in wheelgate.check(new, old).findings if each.rule == "dependent-broken"]

    assert [(each.subject.rpartition(".")[2], each.severity) for each in found] == [
        (it, "error") for it in broken
    ]
    assert all(place in each.message for place, each in zip(broken.values(), found, strict=True))


def test_a_watched_protocol_version():
    Path("wheelgate.yml").write_text("watch: [{constant: sky.server.constants.API_VERSION}]")

    report = wheelgate.check(nightly("20251021"), nightly("20251019"))

    messages = [each.message for each in report.findings if each.rule == "watched-changed"]
    assert messages == ["`sky.server.constants.API_VERSION` went 20 → 21."]
