# Compares any two sources on demand. The verdict is in the run's summary.
name: wheelgate on demand

on:
  workflow_dispatch:
    inputs:
      candidate:
        description: What to check, such as mypkg-nightly==1.5.0.dev20260102, a URL or github-release:OWNER/REPO@TAG
        type: string
        required: true
      baseline:
        description: What to compare it with; the last nightly if empty
        type: string
      pr-number:
        description: A pull request to comment on
        type: string

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ inputs.pr-number || github.run_id }}

jobs:
  compare:
    name: Compare
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # For github-artifact: sources.
      contents: read
      pull-requests: write # To comment, if pr-number is given.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Gate
        uses: OWNER/wheelgate@v0 # zizmor: ignore[unpinned-uses]
        with:
          candidate: ${{ inputs.candidate }}
          baseline: ${{ inputs.baseline }}
          pr-number: ${{ inputs.pr-number }}
          comment-key: on-demand # Leaves the required check's comment alone.
      - name: Keep the HTML report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheelgate-report
          path: wheelgate-report
