name: CI
on: [push, pull_request]
permissions: {contents: read}

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt && rustup default stable
      - run: .ci/run
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with: {paths: fixtures/demo, fail-on: never, sarif-file: demo.sarif}
      - run: grep -q cidr-dhcp-overlap demo.sarif
