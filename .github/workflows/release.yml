# Builds and tries the packages of each platform, and keeps them as artifacts. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs a C library as new as that of the system that built it.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup default 1.95.0
      - if: runner.os == 'Windows'
        run: cargo test --locked --lib windows
      - run: python scripts/packaging/package.py
      - run: python scripts/packaging/test_install.py wheel npm vsix skill
      - uses: actions/upload-artifact@v5
        with:
          name: resect-${{ matrix.runner }}
          path: dist/
          if-no-files-found: error
