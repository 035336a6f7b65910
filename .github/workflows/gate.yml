# The CI gate: docs/ci.md.
name: gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: echo "CCACHE_DIR=$PWD/.ccache" >> "$GITHUB_ENV"
      - uses: actions/cache@v5
        with:
          path: .ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: ./dev build
      - run: build/tilefuzz run sweeps/gate.json --out runs/gate
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('runs/gate/report.md') != '' }}
        run: cat runs/gate/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: gate
          path: runs/gate
