name: tests

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: make coverage
      - if: matrix.python == '3.11'
        run: make lint

  smoke:
    name: The action on real nightlies
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: A harmless change passes, whatever the job's PATH
        uses: ./ # zizmor: ignore[self-repository]
        env:
          PATH: /nowhere:/usr/bin:/bin
        with:
          candidate: skypilot-nightly==1.0.0.dev20250710
          baseline: skypilot-nightly==1.0.0.dev20250709
          comment: never
      - name: A new migration fails
        id: migration
        continue-on-error: true
        uses: ./ # zizmor: ignore[self-repository]
        with:
          candidate: skypilot-nightly==1.0.0.dev20250927
          baseline: skypilot-nightly==1.0.0.dev20250925
          comment: never
      - name: Check the outputs
        env:
          RESULT: ${{ steps.migration.outcome }} ${{ steps.migration.outputs.verdict }} ${{ steps.migration.outputs.errors }}
        run: |
          test "$RESULT" = "failure fail 1"
          grep -q migration-added wheelgate-report/report.json

  host:
    name: The host action on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-slim, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: A harmless change passes
        uses: ./actions/host # zizmor: ignore[self-repository]
        with:
          candidate: skypilot-nightly==1.0.0.dev20250710
          baseline: skypilot-nightly==1.0.0.dev20250709
          comment: never
      - name: A new migration fails
        id: migration
        continue-on-error: true
        uses: ./actions/host # zizmor: ignore[self-repository]
        with:
          candidate: skypilot-nightly==1.0.0.dev20250927
          baseline: skypilot-nightly==1.0.0.dev20250925
          comment: never
          report-dir: ${{ github.workspace }}/reports/second
      - name: Check the outputs
        env:
          RESULT: ${{ steps.migration.outcome }} ${{ steps.migration.outputs.verdict }} ${{ steps.migration.outputs.report-dir }}
        run: |
          test "$RESULT" = "failure fail reports/second"
          grep -q migration-added reports/second/report.json

  probe:
    name: The probe on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Get the wheels
        run: |
          python -m pip download --no-deps --only-binary :all: --dest wheels/compiled psutil==7.2.1
          python - <<'END'
          from pathlib import Path
          from tests.support.wheels import WheelSpec
          for side, hangs, fails in (("old", "", ""), ("new", "import time; time.sleep(600)", "1 / 0")):
              WheelSpec({"pkg/__init__.py": "", "pkg/hangs.py": hangs, "pkg/fails.py": fails}).write(Path("wheels", side))
          Path("wheels/policy.yml").write_text("probe: {timeout: 10}")
          END
      # Its wheels claim Pythons that Windows on Arm lacks.
      - name: A compiled release passes
        uses: ./actions/probe # zizmor: ignore[self-repository]
        with:
          candidate: wheels/compiled
          baseline: psutil==7.2.0
          report: compiled.json
          fail-step: true
      - name: A module that fails and one that hangs are found
        uses: ./actions/probe # zizmor: ignore[self-repository]
        with:
          candidate: wheels/new
          baseline: wheels/old
          policy: wheels/policy.yml
          report: broken.json
      - name: Check the reports
        run: |
          grep -q "Probed .psutil" compiled.json
          grep -q ZeroDivisionError broken.json
          grep -q "does not finish" broken.json

  other-systems:
    name: Processes and files on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[test]"
      - run: python -m pytest -q tests/github/test_other_systems.py tests/github/test_sources.py tests/rules/test_tables.py
