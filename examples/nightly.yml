# Gates tonight's build against last night's. Give the job that publishes it `needs: nightly`.
name: nightly

on:
  schedule:
    - cron: "17 3 * * *"

permissions: {}

concurrency:
  group: ${{ github.workflow }}

jobs:
  nightly:
    name: Build and gate
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read # A merged pull request's labels waive the findings that it had.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Build the candidate
        run: python -m pip wheel --no-deps --wheel-dir dist .
      - name: Probe
        uses: OWNER/wheelgate/actions/probe@v0 # zizmor: ignore[unpinned-uses]
        with:
          if-no-baseline: pass # Give it the gate's `baseline` too. It has no token, so download one that needs it.
      - name: Gate
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          probe-report: wheelgate-probe.json
          if-no-baseline: pass # For the first night. Remove it afterwards.
          # For nightlies that are not on an index, one of these (the second needs `actions: read`):
          # baseline: github-release:${{ github.repository }}@nightly
          # baseline: github-artifact:${{ github.repository }}/nightly.yml/wheels
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheels
          path: dist
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
