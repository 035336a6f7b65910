# The nightly run, in four shards: docs/ci.md.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - run: ./dev package
      - uses: actions/upload-artifact@v6
        with:
          name: package
          path: build/*.deb

  shard:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: package
          path: package
      - run: apt-get update -qq && apt-get install -y -qq ./package/*.deb
      # The run's id is a seed that all shards share. A finding, status 1, is for the merge to report.
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          tilefuzz run sweeps/nightly.json --seed "$GITHUB_RUN_ID" --shard "$SHARD/$SHARDS" \
            --out "runs/shard-$SHARD" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: runs/shard-${{ matrix.shard }}
          overwrite: true

  merge:
    needs: [build, shard]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v7
      - run: apt-get update -qq && apt-get install -y -qq ./package/*.deb
      - run: tilefuzz merge shard-* --out nightly
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('nightly/report.md') != '' }}
        run: cat nightly/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: nightly
          overwrite: true
