# For projects that outgrow one runner: each platform is checked by its own job, and the reports merge
# into one comment and one required check, `wheelgate`. Use it in place of pull-request.yml.
# Each job sees only its own wheels, so leave `platforms.complete` off in the policy.
name: wheelgate

on:
  pull_request:
    branches: ["main"]
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
    branches: ["main"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    name: Build on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          submodules: recursive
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
          # The job has no SSH key, so such addresses are fetched over HTTPS, as the checkout did.
          https="url.$GITHUB_SERVER_URL/.insteadOf"
          host="${GITHUB_SERVER_URL#*://}"
          git -C "$RUNNER_TEMP/base" -c "$https=git@$host:" -c "$https=ssh://git@$host/" submodule update --init --recursive
          python -m pip wheel --no-deps --wheel-dir dist/base "$RUNNER_TEMP/base"
      # Installs and imports the wheels. That runs their code, so it belongs in this job.
      - name: Probe
        uses: OWNER/wheelgate/actions/probe@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          report: dist/probe.json
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheels-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # A container action runs on Linux only, and reads any platform's wheels there.
  check:
    name: Check ${{ matrix.os }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read # To read labels.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: wheels-${{ matrix.os }}
          path: dist
      - name: Gate
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass # The comment then says that it is missing.
          probe-report: dist/probe.json
          comment: never
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: report-${{ matrix.os }}
          path: wheelgate-report/report.json

  wheelgate:
    name: wheelgate
    needs: check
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
      - name: Fail if a build or a check did
        if: needs.check.result != 'success'
        run: exit 1
      - if: ${{ !cancelled() }}
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: report-*
          path: wheelgate-legs
      - name: Merge
        if: ${{ !cancelled() }}
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          reports: wheelgate-legs/**/report.json # Version 3 of that action ignores `pattern`, and brings all.
          expect-reports: 3 # With fewer, the verdict is an error.
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
