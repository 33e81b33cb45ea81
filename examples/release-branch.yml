# Gates branches named like release/1.4, which the nightly has left behind. Replace mypkg with your project.
#
# The gate against the last release needs waivers that the nightly has long absorbed. So prune them, on any branch, with:
#   wheelgate waive dist/*.whl --prune --keep-unreleased
name: wheelgate for releases

on:
  pull_request:
    branches: ["release/*"]
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
    branches: ["release/*"]
  push:
    branches: ["release/*"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    name: Build wheels
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      series: ${{ steps.branch.outputs.series }}
      cut: ${{ steps.branch.outputs.cut }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - name: Find the series, and when its branch was cut
        id: branch
        env:
          BRANCH: ${{ github.base_ref || github.event.merge_group.base_ref || github.ref }}
          TRUNK: origin/${{ github.event.repository.default_branch }}
        run: |
          fork_point=$(git merge-base HEAD "$TRUNK")
          echo "series=${BRANCH##*/}" >> "$GITHUB_OUTPUT"
          echo "cut=$(git log -1 --format=%cI "$fork_point")" >> "$GITHUB_OUTPUT"
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Build the candidate
        run: |
          python -m pip wheel --no-deps --wheel-dir dist/candidate .
      # What the target branch already breaks is not held against this change.
      - name: Build the target branch
        if: github.event_name != 'push'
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
          baseline: mypkg<=${{ steps.branch.outputs.series }}.9999 # The newest of this series, else of an earlier one.
          if-no-baseline: pass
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
      - name: Gate against the newest release of this series
        id: series
        if: ${{ !cancelled() }} # With no wheel it reports an error, so that no old pass is left standing.
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          baseline: mypkg~=${{ needs.build.outputs.series }}.0
          if-no-baseline: pass # Until the series has a release, the next two steps stand in.
          probe-report: dist/probe.json
          comment: on-failure
          comment-key: series
          report-dir: wheelgate-report/series
      - name: Gate against the last nightly before the branch was cut
        if: steps.series.outputs.baseline-version == ''
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          baseline: mypkg-nightly
          before: ${{ needs.build.outputs.cut }}
          comment-key: nightly
          report-dir: wheelgate-report/nightly
      # That nightly already holds every break made since the last release, which is what users upgrade from.
      - name: Gate against the last stable release
        if: ${{ !cancelled() && steps.series.outcome == 'success' && steps.series.outputs.baseline-version == '' }}
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: dist/candidate/*.whl
          base: dist/base
          if-no-base: pass
          baseline: stable:mypkg<${{ needs.build.outputs.series }}
          probe-report: dist/probe.json
          comment-key: stable
          report-dir: wheelgate-report/stable
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
