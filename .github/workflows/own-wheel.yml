# Gates this project's wheel against the target branch's, since it has no nightly.
name: own wheel

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  wheelgate:
    name: wheelgate
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # To comment, and to read labels.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Build both wheels
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          python -m pip wheel --no-deps --wheel-dir dist/candidate .
          python -m pip wheel --no-deps --wheel-dir dist/base "$RUNNER_TEMP/base"
      - name: Gate
        uses: ./ # zizmor: ignore[self-repository]
        with:
          candidate: dist/candidate
          baseline: dist/base
          policy: .github/own-api.yml
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
