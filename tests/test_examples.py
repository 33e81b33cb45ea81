"""What linters cannot know about the examples. tests/rig/ runs them."""

import json

import pytest

import wheelgate
from tests.support.workflows import ACTION, EXAMPLES, OWN_WORKFLOWS, ROOT, read_yaml, steps_of
from wheelgate.policy.loading import load_policy

every_workflow = pytest.mark.parametrize("path", [*EXAMPLES, *OWN_WORKFLOWS], ids=lambda path: path.name)


@every_workflow
def test_the_action_is_given_only_inputs_that_it_has(path):
    inputs = read_yaml(ROOT / "action.yml")["inputs"]
    gates = [step for step in steps_of(read_yaml(path)) if step.get("uses") in (ACTION, "./")]

    assert gates or path.name == "publish-image.yml"
    assert {name for gate in gates for name in gate["with"]} <= set(inputs)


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
    steps = [step for path in (*EXAMPLES, *OWN_WORKFLOWS) for step in steps_of(read_yaml(path))]
    pins = {step["uses"] for step in steps if "uses" in step}

    assert len({pin.partition("@")[0] for pin in pins}) == len(pins)


def test_the_example_policy_is_valid():
    policy = load_policy(str(ROOT / "examples/wheelgate.yml")).policy

    assert policy.baseline == "mypkg-nightly"
    assert policy.rules == {"signature-changed": "error", "size-grew": "off"}


def test_our_own_policy_guards_the_public_api():
    public = load_policy(str(ROOT / ".github/own-api.yml")).policy.public

    assert sorted(public.include) == sorted(f"wheelgate.{name}" for name in wheelgate.__all__)
