"""What linters cannot know about the examples. tests/rig/ runs them."""

import json
import re
from urllib.parse import urlsplit

import pytest

import wheelgate
from tests.support.workflows import (
    ACTION,
    EXAMPLES,
    HOST_ACTION,
    OWN_WORKFLOWS,
    PROBE_ACTION,
    ROOT,
    read_yaml,
    steps_of,
)
from wheelgate.policy.loading import load_policy

GATES = (ACTION, HOST_ACTION, "./", "./actions/host")
ENTERPRISE = ROOT / "examples/enterprise-server.yml"

every_workflow = pytest.mark.parametrize("path", [*EXAMPLES, *OWN_WORKFLOWS], ids=lambda path: path.name)


@every_workflow
def test_the_action_is_given_only_inputs_that_it_has(path):
    inputs = read_yaml(ROOT / "action.yml")["inputs"]
    gates = [step for step in steps_of(read_yaml(path)) if step.get("uses") in GATES]

    assert gates or path.name == "publish-image.yml"
    assert {name for gate in gates for name in gate["with"]} <= set(inputs)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_a_job_that_builds_probes_and_a_gate_reads_the_report(path):
    inputs = read_yaml(ROOT / "actions/probe/action.yml")["inputs"]
    workflow = read_yaml(path)
    read = {step["with"].get("probe-report") for step in steps_of(workflow) if step.get("uses") in GATES}
    for job in workflow["jobs"].values():
        builds = any("pip wheel" in step.get("run", "") for step in job["steps"])
        probes = [step["with"] for step in job["steps"] if step.get("uses") == PROBE_ACTION]

        assert len(probes) == builds
        for given in probes:
            assert given.keys() <= inputs.keys()
            assert given.get("report", inputs["report"]["default"]) in read


@pytest.mark.parametrize("name", ["pull-request.yml", "release-branch.yml", "matrix.yml"])
def test_the_required_check_cannot_be_skipped(name):
    (rule,) = json.loads((ROOT / "examples/ruleset.json").read_bytes())["rules"]
    (required,) = rule["parameters"]["required_status_checks"]
    jobs = read_yaml(ROOT / "examples" / name)["jobs"].values()
    (job,) = (job for job in jobs if job["name"] == required["context"])

    assert job["if"] == "always()"
    assert (f"needs.{job['needs']}.result != 'success'", "exit 1") in [
        (step.get("if"), step.get("run")) for step in job["steps"]
    ]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_no_example_builds_with_a_token_that_can_write(path):
    for job in read_yaml(path)["jobs"].values():
        builds = any("pip wheel" in step.get("run", "") for step in job["steps"])
        assert not (builds and "write" in job["permissions"].values())


def test_a_third_party_action_has_one_pin_everywhere():
    paths = {*EXAMPLES, *OWN_WORKFLOWS} - {ENTERPRISE}
    steps = [step for path in paths for step in steps_of(read_yaml(path))]
    pins = {step["uses"] for step in steps if "uses" in step}

    assert len({pin.partition("@")[0] for pin in pins}) == len(pins)


def test_the_example_for_an_enterprise_server_differs_only_in_its_artifact_actions():
    def without_pins(path):
        return re.sub(r"(?<=-artifact@).*", "", path.read_text().partition("\nname:")[2])

    assert without_pins(ENTERPRISE) == without_pins(ROOT / "examples/pull-request.yml")
    assert set(re.findall(r"-artifact@\w+ # v(\d+)", ENTERPRISE.read_text())) == {"3"}


def test_the_example_with_postgresql_adds_only_the_server_and_its_address():
    workflow = read_yaml(ROOT / "examples/postgresql.yml")
    server = workflow["jobs"]["build"].pop("services")["postgres"]
    (probe,) = (step for step in steps_of(workflow) if step.get("uses") == PROBE_ACTION)
    address = urlsplit(probe["with"].pop("database-url"))

    assert address.password == server["env"]["POSTGRES_PASSWORD"]
    assert server["ports"] == [f"{address.port}:5432"]
    assert workflow == read_yaml(ROOT / "examples/pull-request.yml")


def test_the_example_policy_is_valid():
    policy = load_policy(str(ROOT / "examples/wheelgate.yml")).policy

    assert policy.baseline == "mypkg-nightly"
    assert policy.rules == {"signature-changed": "error", "size-grew": "off"}


def test_our_own_policy_guards_the_public_api():
    public = load_policy(str(ROOT / ".github/own-api.yml")).policy.public

    assert sorted(public.include) == sorted(f"wheelgate.{name}" for name in wheelgate.__all__)
