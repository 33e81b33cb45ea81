name: wheelgate probe
description: Install and import the wheels that this job built, and save a report for the gate's input probe-report. It runs their code, so use it only in a job that holds no token that can write.

inputs:
  candidate:
    description: The wheels and sdists to probe, one source a line.
    default: dist
  baseline:
    description: The source to compare with. Give the gate the same one. Defaults to the policy's baseline, else the profile's.
    default: ""
  base:
    description: The wheels built from the target branch. A finding that they show too is inherited, and does not block.
    default: ""
  if-no-base:
    description: What to do when base names no wheel, as after a failed build (fail or pass). With pass, the probe goes on without it.
    default: fail
  before:
    description: Take a baseline and dependencies that were published before this date.
    default: ""
  python:
    description: The Pythons to probe on, separated by spaces. Defaults to the policy's probe.pythons, else the oldest and newest that each wheel claims.
    default: ""
  index-url:
    description: The package index. Defaults to PIP_INDEX_URL, else PyPI.
    default: ""
  index-username:
    description: The user name for a private index.
    default: ""
  index-password:
    description: The password for a private index. It should allow nothing but reading.
    default: ""
  database-url:
    description: A PostgreSQL server to rehearse the upgrade on, if the policy's probe.upgrade.database is postgresql. Only databases that the probe creates are used. Defaults to WHEELGATE_DATABASE_URL, else a server that it starts.
    default: ""
  policy:
    description: The policy file. Defaults to .github/wheelgate.yml, wheelgate.yml or [tool.wheelgate] in pyproject.toml.
    default: ""
  profile:
    description: How the project releases (nightly or library). Defaults to the policy's, else nightly.
    default: ""
  if-no-baseline:
    description: What to do when there is nothing to compare with (fail or pass). Defaults to the policy's, else fail.
    default: ""
  report:
    description: The JSON report to write. Upload it with the wheels, and name it in the gate's input probe-report.
    default: wheelgate-probe.json
  fail-step:
    description: With true, this step fails unless the verdict is pass. By default that is left to the gate, which also knows the labels.
    default: "false"

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.probe.outputs.report }}
  verdict:
    description: pass, fail, or error if the probe could not be made.
    value: ${{ steps.probe.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: probe
      shell: bash
      env:
        INPUT_ALL: ${{ toJSON(inputs) }}
      run: source "$GITHUB_ACTION_PATH/../host/run.sh"
