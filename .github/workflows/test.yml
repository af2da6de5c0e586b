name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      # The tests install their other programs with it. Chrome comes with the runner.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Starting a process takes many times longer on Windows.
      - run: scripts/test -timeout 80m ./...
        env:
          FULL_MATRIX: 1
      - if: ${{ !cancelled() && runner.os == 'Linux' && matrix.node == 24 }}
        run: scripts/lint
