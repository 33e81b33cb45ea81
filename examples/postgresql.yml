# pull-request.yml, with a PostgreSQL server on which the probe rehearses the upgrade. The policy needs:
#   probe: {upgrade: {database: postgresql}}
name: wheelgate

on:
  pull_request:
    branches: ["main"]
    # The label wheelgate:allow:RULE waives a rule, so a change of labels runs the gate again.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
    branches: ["main"]

permissions: {}

# One run at a time, so that the newest has the last word in the comment.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  # Building runs the pull request's code, so it is kept apart from the token that can write.
  build:
    name: Build wheels
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    services:
      postgres:
        image: postgres:17 # zizmor: ignore[unpinned-images] Take the version that your users run.
        env:
          POSTGRES_PASSWORD: postgres
        ports: ["5432:5432"]
        options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 2s --health-retries 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Build the candidate
        run: |
          python -m pip wheel --no-deps --wheel-dir dist/candidate .
      # What the target branch already breaks is not held against this change.
      - name: Build the target branch
        continue-on-error: true # A broken branch must not block its own repair.
        env:
          BASE: ${{ github.event.merge_group.base_sha || 'HEAD^1' }}
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          python -m pip wheel --no-deps --wheel-dir dist/base "$RUNNER_TEMP/base"
      # Installs and imports the wheels. That runs their code, so it belongs in this job.
      - name: Probe
        uses: OWNER/wheelgate/actions/probe@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          database-url: postgresql://postgres:postgres@localhost:5432/postgres
          report: dist/probe.json
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheels
          path: dist
          if-no-files-found: error

  wheelgate:
    name: wheelgate
    needs: build
    if: always() # A skipped job would count as a passed check.
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # To comment, and to read labels.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Fail if the build did
        if: needs.build.result != 'success'
        run: exit 1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: wheels
          path: dist
      - name: Gate
        if: ${{ !cancelled() }} # With no wheel it reports an error, so that no old pass is left standing.
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass # The comment then says that it is missing.
          probe-report: dist/probe.json
          # To keep a pull request from loosening its own gate, read the target branch's policy:
          # policy-ref: ${{ github.base_ref || github.event.merge_group.base_sha }}
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
