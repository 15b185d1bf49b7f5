name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # On Debian, since Ubuntu offers Chromium only as a snap. The init process reaps the tests' orphans.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
      # For the Python that Home Assistant needs, Node for Windows, and actionlint.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
