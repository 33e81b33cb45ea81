name: wheelgate on the host
description: The wheelgate action without Docker, for Linux, macOS and Windows runners. It leaves the job's Python alone.

inputs:
  candidate:
    description: The wheels to check, one source a line. A source is a file, folder, glob, URL or requirement, or starts with `github-release:` or `github-artifact:`.
    default: dist/*.whl
  baseline:
    description: The source to compare with. Defaults to the policy's baseline, else the last nightly, or a library's last release.
    default: ""
  base:
    description: The wheels built from the target branch. A finding that they show too is inherited, and does not block.
    default: ""
  if-no-base:
    description: What to do when base names no wheel, as after a failed build (fail or pass). With pass, the check goes on without it and says so.
    default: fail
  before:
    description: Take a baseline that was published before this date.
    default: ""
  index-url:
    description: The package index. Defaults to PIP_INDEX_URL, else PyPI.
    default: ""
  index-username:
    description: The user name for a private index.
    default: ""
  index-password:
    description: The password or token for a private index.
    default: ""
  policy:
    description: The policy file. Defaults to .github/wheelgate.yml, wheelgate.yml or [tool.wheelgate] in pyproject.toml.
    default: ""
  policy-ref:
    description: Read the policy from this branch, tag or commit, so that a pull request cannot loosen its own gate.
    default: ""
  # These three have no default here, since an input wins over the policy.
  profile:
    description: How the project releases (nightly or library). Defaults to the policy's, else nightly.
    default: ""
  fail-on:
    description: The least severity that fails (error, warning or never). Defaults to the policy's, else error.
    default: ""
  if-no-baseline:
    description: What to do when there is nothing to compare with (fail or pass). Defaults to the policy's, else fail.
    default: ""
  comment:
    description: When to comment on the pull request (always, on-failure or never).
    default: always
  comment-key:
    description: Keeps this gate's comment apart from those of other gates on the same pull request.
    default: ""
  pr-number:
    description: The pull request to comment on and read labels from. Defaults to the one that the event belongs to.
    default: ""
  github-token:
    description: The token for comments, labels, policy-ref and sources on GitHub.
    default: ${{ github.token }}
  reports:
    description: Merge these saved JSON reports instead of checking wheels, one file, folder or glob a line.
    default: ""
  expect-reports:
    description: How many reports must arrive. With fewer, the verdict is error.
    default: ""
  probe-report:
    description: Join the findings of actions/probe on the same wheels, one JSON file, folder or glob a line.
    default: ""
  report-dir:
    description: The folder for report.json, report.md, report.html and report.sarif.
    default: wheelgate-report

outputs:
  verdict:
    description: pass, fail, or error if the check could not be made.
    value: ${{ steps.gate.outputs.verdict }}
  errors:
    description: The number of errors that are neither waived nor inherited.
    value: ${{ steps.gate.outputs.errors }}
  warnings:
    description: The number of warnings that are neither waived nor inherited.
    value: ${{ steps.gate.outputs.warnings }}
  baseline-version:
    description: The baseline's version. Several are separated by spaces; empty if there was none.
    value: ${{ steps.gate.outputs.baseline-version }}
  report-dir:
    description: The folder that holds the report files, relative to the workspace.
    value: ${{ steps.gate.outputs.report-dir }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      # With underscores, since a shell may drop a variable that has a hyphen in its name.
      env:
        INPUT_CANDIDATE: ${{ inputs.candidate }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_IF_NO_BASE: ${{ inputs.if-no-base }}
        INPUT_BEFORE: ${{ inputs.before }}
        INPUT_INDEX_URL: ${{ inputs.index-url }}
        INPUT_INDEX_USERNAME: ${{ inputs.index-username }}
        INPUT_INDEX_PASSWORD: ${{ inputs.index-password }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_POLICY_REF: ${{ inputs.policy-ref }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_IF_NO_BASELINE: ${{ inputs.if-no-baseline }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_PR_NUMBER: ${{ inputs.pr-number }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_EXPECT_REPORTS: ${{ inputs.expect-reports }}
        INPUT_PROBE_REPORT: ${{ inputs.probe-report }}
        INPUT_REPORT_DIR: ${{ inputs.report-dir }}
      run: source "$GITHUB_ACTION_PATH/run.sh"
