# Comments on pull requests from forks, whose own run has a read-only token. Goes with pull-request.yml.
# It checks nothing out and runs nothing from the fork. The action validates the saved report, renders
# it anew, and comments only on the pull request whose head the run checked.
name: wheelgate comment

on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [wheelgate]
    types: [completed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    name: Comment
    # A run that waits for a maintainer's approval ends as `action_required`, and has no report yet.
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.conclusion != 'cancelled'
      && github.event.workflow_run.conclusion != 'action_required'
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # To download the other run's report.
      contents: read # To read the target branch's policy.
      pull-requests: write # To comment, and to read labels.
    steps:
      # On GitHub Enterprise Server, run this in its place, with GH_ENTERPRISE_TOKEN, GH_HOST and GH_REPO set:
      #   gh run download RUN_ID --name wheelgate-report --dir untrusted
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # If there is no report, the comment says so.
        with:
          name: wheelgate-report
          path: untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Comment
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          reports: untrusted/report.json
          expect-reports: 1
