# Gates a wheel in the job that builds it, without Docker: on macOS, Windows, ubuntu-slim or any other runner.
# The build runs the pull request's code, so the token cannot write, and the verdict is in the run's summary.
name: wheelgate on the host

on:
  pull_request:
    branches: ["main"]
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  wheelgate:
    name: wheelgate
    runs-on: macos-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read # To read labels.
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Build the candidate
        run: python -m pip wheel --no-deps --wheel-dir dist/candidate .
      # What the target branch already breaks is not held against this change.
      - name: Build the target branch
        continue-on-error: true # A broken branch must not block its own repair.
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          python -m pip wheel --no-deps --wheel-dir dist/base "$RUNNER_TEMP/base"
      # Installs and imports the wheels. That runs their code, so it belongs in this job.
      - name: Probe
        uses: OWNER/wheelgate/actions/probe@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          report: dist/probe.json
      - name: Gate
        uses: OWNER/wheelgate/actions/host@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass # The summary then says that it is missing.
          probe-report: dist/probe.json
          comment: never
